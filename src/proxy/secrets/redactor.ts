import { Transform } from 'node:stream';
import { MIN_SECRET_BYTES } from '../../base/redaction.js';

const MAX_LEARNED = 64;
/** A chunk that ends in this much of a secret waits for the next. With less, live streams would stall. */
const HOLD_FROM_BYTES = 4;
const STAR = 0x2a;

/** How many of the last bytes of `data` could be the start of `secret`. */
function overlap(data: Buffer, secret: Buffer): number {
  const start = secret.subarray(0, HOLD_FROM_BYTES);
  for (
    let at = data.indexOf(start, Math.max(0, data.length - secret.length + 1));
    at !== -1;
    at = data.indexOf(start, at + 1)
  ) {
    if (data.compare(secret, 0, data.length - at, at) === 0) return data.length - at;
  }
  return 0;
}

/** Overwrites secrets with as many stars, as servers do repeat them: OCAPI names the token that it rejects. */
export class Redactor {
  /** How many occurrences were overwritten. */
  hits = 0;
  readonly #fixed: Buffer[];
  readonly #learned = new Map<string, Buffer>();
  /** The learned and the fixed ones. */
  #secrets: Buffer[] = [];
  #shortest = Infinity;

  constructor(secrets: readonly string[]) {
    this.#fixed = [...new Set(secrets)]
      .map((text) => Buffer.from(text))
      .filter(({ length }) => length >= MIN_SECRET_BYTES);
    this.#collect();
  }

  /** Adds a value that was just sent or issued. The one unused for longest makes room. */
  learn(secret: string): void {
    const bytes = this.#learned.get(secret) ?? Buffer.from(secret);
    if (bytes.length < MIN_SECRET_BYTES) return;
    const wasKnown = this.#learned.delete(secret);
    this.#learned.set(secret, bytes);
    if (wasKnown) return;
    if (this.#learned.size > MAX_LEARNED) this.#learned.delete(this.#learned.keys().next().value ?? '');
    this.#collect();
  }

  #collect(): void {
    this.#secrets = [...this.#learned.values(), ...this.#fixed];
    this.#shortest = Math.min(...this.#secrets.map(({ length }) => length));
  }

  /** Gives `data` itself if it holds no secret. */
  bytes(data: Buffer): Buffer {
    if (data.length < this.#shortest) return data;
    let clean = data;
    for (const secret of this.#secrets) {
      for (let at = data.indexOf(secret); at !== -1; at = data.indexOf(secret, at + 1)) {
        if (clean === data) clean = Buffer.from(data);
        clean.fill(STAR, at, at + secret.length);
        this.hits += 1;
      }
    }
    return clean;
  }

  /** Node gives a header's value with one character for each byte. */
  header(value: string): string {
    return value.length < this.#shortest
      ? value
      : this.bytes(Buffer.from(value, 'latin1')).toString('latin1');
  }

  text(text: string): string {
    return this.bytes(Buffer.from(text)).toString();
  }

  /** Also finds a secret that is split between chunks. */
  stream(): Transform {
    let tail: Buffer = Buffer.alloc(0);
    let held = 0;
    return new Transform({
      transform: (chunk: Buffer, _, done) => {
        const data = this.bytes(tail.length > 0 ? Buffer.concat([tail, chunk]) : chunk);
        const from = tail.length - held;
        const pending = Math.max(0, ...this.#secrets.map((secret) => overlap(data, secret)));
        held = Math.min(pending, data.length - from);
        tail = data.subarray(Math.max(0, data.length - Math.max(pending, HOLD_FROM_BYTES - 1)));
        done(null, data.subarray(from, data.length - held));
      },
      flush: (done) => done(null, tail.subarray(tail.length - held)),
    });
  }
}
