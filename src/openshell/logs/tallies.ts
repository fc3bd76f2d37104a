import { hash } from 'node:crypto';

const FIRST_CAPACITY = 1024;

/** A count for each text, in about 20 bytes whatever its length: only 64 bits of its hash are kept. */
export class Tallies {
  /** A table with open addressing, in which 0 marks a free slot. */
  #hashes = new BigUint64Array(FIRST_CAPACITY);
  #counts = new Uint32Array(FIRST_CAPACITY);
  #used = 0;

  get isEmpty(): boolean {
    return this.#used === 0;
  }

  add(text: string): void {
    if (this.#used > this.#hashes.length * 0.8) this.#grow();
    this.#add(hashOf(text), 1);
  }

  /** Counts the text down by one, unless it is at zero. */
  take(text: string): boolean {
    const slot = this.#slotOf(hashOf(text));
    const count = this.#counts[slot];
    if (count) this.#counts[slot] = count - 1;
    return Boolean(count);
  }

  #slotOf(key: bigint): number {
    const { length } = this.#hashes;
    let slot = Number(key >> 32n) % length;
    while (this.#hashes[slot] && this.#hashes[slot] !== key) slot = (slot + 1) % length;
    return slot;
  }

  #add(key: bigint, count: number): void {
    const slot = this.#slotOf(key);
    if (!this.#hashes[slot]) this.#used += 1;
    this.#hashes[slot] = key;
    this.#counts[slot] = (this.#counts[slot] ?? 0) + count;
  }

  #grow(): void {
    const [hashes, counts] = [this.#hashes, this.#counts];
    this.#hashes = new BigUint64Array(hashes.length * 2);
    this.#counts = new Uint32Array(hashes.length * 2);
    this.#used = 0;
    for (const [slot, count] of counts.entries()) if (count > 0) this.#add(hashes[slot] ?? 0n, count);
  }
}

function hashOf(text: string): bigint {
  return BigInt(`0x${hash('sha256', text).slice(0, 16)}`) || 1n;
}
