// The contents of files and documents, by their hash, each kept once.
//
// A writer puts small contents one after the other into its own pack, so that a deploy waits for the disk once and
// not once per file. A large content gets a pack to itself. The writer's index says where each lies.
// Packs are encrypted with a key from another folder, as a file on the instance can hold a configured secret.
import { type Cipher, createCipheriv, createHmac, randomBytes } from 'node:crypto';
import { createReadStream, existsSync, readFileSync, rmSync, writeFileSync, statSync } from 'node:fs';
import { appendFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { Failure } from '../../base/errors.js';
import { writeAtomic } from '../../base/host/files.js';
import { entriesOf } from '../../base/host/paths.js';
import { sha256 } from '../../base/host/records.js';
import { privateFolder } from '../../base/host/state.js';
import { type JournalFiles, appendLines, syncToDisk, wholeLines } from './files.js';
import { Hasher, SMALL_BYTES } from './hasher.js';

export type Source = Buffer | AsyncIterable<Buffer>;

export interface Location {
  hash: string;
  pack: string;
  offset: number;
  size: number;
}

const newName = (): string => randomBytes(8).toString('hex');

/** Call it under the journal's lock. */
export function ensureKey(files: JournalFiles): void {
  if (existsSync(files.key)) return;
  // Without their key, earlier contents are lost, and must not pass for kept ones.
  rmSync(files.contents, { recursive: true, force: true });
  privateFolder(dirname(files.key));
  writeAtomic(files.key, `${randomBytes(32).toString('hex')}\n`, 0o600);
  for (const path of [files.key, dirname(files.key)]) syncToDisk(path);
}

export class Contents {
  readonly locations = new Map<string, Location>();
  readonly #name = newName();
  #unsaved: Location[] = [];
  #key: Buffer | undefined;

  constructor(private readonly files: JournalFiles) {
    const indexes = existsSync(files.key)
      ? entriesOf(files.contents).filter(({ name }) => name.endsWith('.index'))
      : [];
    for (const line of indexes.flatMap(({ name }) => wholeLines(join(files.contents, name)))) {
      const location = JSON.parse(line) as Location;
      this.locations.set(location.hash, location);
    }
  }

  get indexName(): string {
    return `${this.#name}.index`;
  }

  has(hash: string): boolean {
    return this.locations.has(hash);
  }

  /** Where the key is lost, so are the contents. With a made-up key, no large file passes for one of them. */
  hasher(): Hasher {
    return new Hasher(() => {
      const key = this.#key || existsSync(this.files.key) ? this.#readKey() : randomBytes(32);
      return createHmac('sha256', key).update('hash').digest();
    });
  }

  /** Gives the hash that `add` would give, and keeps nothing. */
  async hashOf(source: Source): Promise<string> {
    const hasher = this.hasher();
    for await (const chunk of Buffer.isBuffer(source) ? [source] : source) hasher.update(chunk);
    return hasher.digest();
  }

  /** Gives the content's hash. It is safe from a crash only after `save`. */
  async add(source: Source): Promise<string> {
    if (Buffer.isBuffer(source)) return this.#addSmall(source);
    const pack = `${newName()}.pack`;
    const [hash, cipher] = [this.hasher(), this.#cipher(pack, 0)];
    const held: Buffer[] = [];
    const spill = (): Promise<void> =>
      appendFile(this.#path(pack), cipher.update(Buffer.concat(held.splice(0))), { mode: 0o600 });
    try {
      for await (const chunk of source) {
        held.push(chunk);
        const isFull = (hash.size % SMALL_BYTES) + chunk.length >= SMALL_BYTES;
        hash.update(chunk);
        if (isFull) await spill();
      }
      if (hash.size < SMALL_BYTES) return this.#addSmall(Buffer.concat(held));
      await spill();
    } catch (error) {
      rmSync(this.#path(pack), { force: true });
      throw error;
    }
    const location = { hash: hash.digest(), pack, offset: 0, size: hash.size };
    if (this.has(location.hash)) rmSync(this.#path(pack));
    else this.list(location);
    return location.hash;
  }

  /** Puts a content that lies in a pack into this writer's index. */
  list(location: Location): void {
    this.locations.set(location.hash, location);
    this.#unsaved.push(location);
  }

  /** Waits until all that was added is on the disk. */
  save(): void {
    if (this.#unsaved.length === 0) return;
    for (const pack of new Set(this.#unsaved.map((location) => location.pack))) syncToDisk(this.#path(pack));
    syncToDisk(this.files.contents);
    appendLines(this.#path(this.indexName), this.#unsaved);
    this.#unsaved = [];
  }

  /** The stream fails at its end if the content is not the one that was kept. */
  stream(hash: string): Readable {
    return Readable.from(this.#chunks(hash), { objectMode: false });
  }

  read(hash: string): Promise<Buffer> {
    return buffer(this.#chunks(hash));
  }

  async *#chunks(wanted: string): AsyncGenerator<Buffer> {
    const { pack = '', offset = 0, size = 0 } = this.locations.get(wanted) ?? {};
    const hash = this.hasher();
    if (size > 0) {
      const cipher = this.#cipher(pack, offset);
      for await (const encrypted of createReadStream(this.#path(pack), {
        start: offset,
        end: offset + size - 1,
      })) {
        const chunk = cipher.update(encrypted as Buffer);
        hash.update(chunk);
        yield chunk;
      }
    }
    if (hash.digest() !== wanted) throw new Failure(`A content in ${this.files.contents} is damaged.`);
  }

  #addSmall(content: Buffer): string {
    const hash = this.hasher().update(content).digest();
    if (this.has(hash)) return hash;
    const pack = `${this.#name}.pack`;
    // The pack's own size counts, since a write that failed may have left a part.
    const offset = statSync(this.#path(pack), { throwIfNoEntry: false })?.size ?? 0;
    writeFileSync(this.#path(pack), this.#cipher(pack, offset).update(content), { flag: 'a', mode: 0o600 });
    this.list({ hash, pack, offset, size: content.length });
    return hash;
  }

  #path(name: string): string {
    return join(this.files.contents, name);
  }

  #readKey(): Buffer {
    return (this.#key ??= Buffer.from(readFileSync(this.files.key, 'utf8').trim(), 'hex'));
  }

  /** In counter mode, decrypting is the same as encrypting. */
  #cipher(pack: string, offset: number): Cipher {
    return createCipheriv(
      'aes-256-ctr',
      this.#readKey(),
      Buffer.from(sha256(`${pack} ${offset}`).slice(0, 32), 'hex'),
    );
  }
}
