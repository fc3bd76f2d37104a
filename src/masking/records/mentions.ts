import type { Finding } from '../job.js';

/** Bytes outside ASCII count as letters. */
const WORD = /[\w\x80-\xff]+/g;
const LETTER = /[\w\x80-\xff]/;
const MIN_LENGTH = 3;
/** More values than this with one first word are a column of generated data, which no sentence repeats. */
const MAX_PER_WORD = 50;

/** The personal values of a document, to be found again in its notes and messages. */
export class Mentions {
  /** Each value with the offset of its first word, which is 1 in `+44 7700`. */
  readonly #byFirstWord = new Map<string, Map<string, number>>();

  constructor(values: readonly string[]) {
    for (const value of values) {
      const first = /[\w\x80-\xff]+/.exec(value);
      if (!first || value.length < MIN_LENGTH) continue;
      const same = this.#byFirstWord.get(first[0]) ?? new Map<string, number>();
      if (same.size < MAX_PER_WORD) this.#byFirstWord.set(first[0], same.set(value, first.index));
    }
  }

  find(text: string, found: Finding[]): void {
    for (const { 0: word, index } of text.matchAll(WORD)) {
      for (const [value, offset] of this.#byFirstWord.get(word) ?? []) {
        const start = index - offset;
        const end = start + value.length;
        if (start >= 0 && text.startsWith(value, start) && !LETTER.test(text[end] ?? ''))
          found.push({ start, end, value });
      }
    }
  }
}
