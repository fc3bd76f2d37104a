// What a run remembers of its own uploads, so that it need not fetch them back.
import { rmSync, statSync } from 'node:fs';
import { FEW, type States, listAround } from '../dav/reader.js';
import { type FileBody, type Remote, isContent } from '../model.js';

const MAX_ARCHIVES = 8;
const JUST_NOW_MS = 1000;

export interface Upload extends FileBody {
  hash: string;
  /** Whether nothing had its name before, so that deleting it again is no change. */
  isNew: boolean;
  unpackedAt?: number;
}

export class FileMemory {
  readonly #archives = new Map<string, Upload>();
  readonly #files = new Map<string, { hash: string; stamp?: string }>();
  /** The hash of each entry of the last large archive, by the hash of its compressed bytes. */
  unpacked = new Map<string, string>();
  #listings: Promise<unknown> = Promise.resolve();

  readonly #temporaryFiles: string[] = [];

  constructor(private readonly newFile: () => string) {}

  /** A name for a private file, which goes with the run at the latest. */
  temporaryFile = (): string => {
    const file = this.newFile();
    this.#temporaryFiles.push(file);
    return file;
  };

  close(): void {
    for (const file of this.#temporaryFiles) rmSync(file, { force: true });
  }

  archive(url: string): Upload | undefined {
    return this.#archives.get(url);
  }

  noteUnpacked(url: string): void {
    const archive = this.#archives.get(url);
    if (archive) archive.unpackedAt = performance.now();
  }

  /** An archive that the server has only just unpacked is taken to be still there, which saves a deploy a request. */
  justUnpacked(url: string): Upload | undefined {
    const archive = this.#archives.get(url);
    return performance.now() - (archive?.unpackedAt ?? -Infinity) < JUST_NOW_MS ? archive : undefined;
  }

  /** Keeps an uploaded archive beyond the end of its request. */
  holdArchive(url: string, upload: Omit<Upload, 'size'>): void {
    const size = statSync(upload.file, { throwIfNoEntry: false })?.size;
    this.forget([url]);
    if (size !== undefined) this.#archives.set(url, { ...upload, size });
    this.forget([...this.#archives.keys()].slice(0, -MAX_ARCHIVES));
  }

  /** Notes many files that were just written. Their stamps are listed while the client goes on. */
  learn(remote: Remote, states: States): void {
    const files = [...states].flatMap(([url, hash]) =>
      isContent(hash) ? { url, hash, stamp: undefined as string | undefined } : [],
    );
    if (files.length <= FEW) return;
    for (const file of files) this.#files.set(file.url, file);
    const stamping = listAround(remote, [...states.keys()]).then((listing) => {
      for (const file of files) file.stamp = listing.get(file.url)?.stamp;
    });
    this.#listings = Promise.allSettled([this.#listings, stamping]);
  }

  async recall(url: string, stamp: string): Promise<string | undefined> {
    await this.#listings;
    const file = this.#files.get(url);
    return file?.stamp === stamp ? file.hash : undefined;
  }

  /** Without addresses, it forgets everything. */
  forget(urls: readonly string[] = [...this.#archives.keys(), ...this.#files.keys()]): void {
    for (const url of urls) {
      const archive = this.#archives.get(url);
      if (archive) rmSync(archive.file, { force: true });
      this.#archives.delete(url);
      this.#files.delete(url);
    }
  }
}
