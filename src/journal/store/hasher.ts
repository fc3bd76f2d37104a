// Gives a content its name. For a small content, that is its SHA-256.
//
// SHA-256 is slower than the proxy, so the rest of a large content is first reduced to its GMAC, which is many times
// quicker. Only someone who knows the key can make two contents with one GMAC, and the SHA-256 gives no key away.
import { type CipherGCM, createCipheriv, createHash } from 'node:crypto';
import { MIB } from '../../base/host/files.js';

export const SMALL_BYTES = MIB;

export class Hasher {
  size = 0;
  readonly #start = createHash('sha256');
  #rest: CipherGCM | undefined;
  #hash: string | undefined;

  /** `key` gives 32 secret bytes. It is called only for a large content. */
  constructor(private readonly key: () => Buffer) {}

  update(chunk: Buffer): this {
    const room = Math.max(SMALL_BYTES - this.size, 0);
    this.size += chunk.length;
    if (room > 0) this.#start.update(chunk.subarray(0, room));
    if (chunk.length > room) {
      this.#rest ??= createCipheriv('aes-256-gcm', this.key(), Buffer.alloc(12));
      this.#rest.setAAD(chunk.subarray(room));
    }
    return this;
  }

  /** Nothing can be added afterwards. */
  digest(): string {
    if (this.#hash) return this.#hash;
    if (this.#rest) {
      this.#rest.final();
      this.#start.update(this.#rest.getAuthTag());
    }
    return (this.#hash = this.#start.digest('hex'));
  }
}
