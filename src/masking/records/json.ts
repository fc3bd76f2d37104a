import { createScanner } from 'jsonc-parser/lib/esm/main.js';
import { type Chunks, type Job, Unmaskable } from '../job.js';
import { JSON_ESCAPES, unescape } from '../text/escapes.js';
import { Rewriter } from './rewriter.js';

/** What may come next. `first…` also admits the bracket that ends an empty array or object. */
type Expected = 'value' | 'firstValue' | 'key' | 'firstKey' | 'colon' | 'comma';

const invalid = (): Unmaskable => new Unmaskable('it is not valid JSON');

/** Follows the tokens of one JSON document, or of one on each line. An array's items go by the array's key. */
class Reader {
  readonly #open: { isArray: boolean; key: string }[] = [];
  #expected: Expected = 'value';
  #key = 'data';

  constructor(private readonly rewriter: Rewriter) {}

  get isComplete(): boolean {
    return this.#open.length === 0;
  }

  /** Reads the whole tokens of a text that starts at `offset`, and gives their length. */
  read(text: string, offset: number, isEnd: boolean): number {
    const scanner = createScanner(text, false);
    for (let start = 0, end; start < text.length; start = end) {
      scanner.scan();
      end = scanner.getPosition();
      if (end === text.length && !isEnd) return start;
      if (scanner.getTokenError()) throw invalid();
      const first = text.charAt(start);
      if (first === '"') this.#string(text.slice(start + 1, end - 1), offset + start + 1);
      else if (first > ' ') this.#other(end === start + 1 ? first : text.slice(start, end), offset + start);
      else if (text.slice(start, end).trim() !== '') throw invalid();
    }
    return text.length;
  }

  #string(raw: string, start: number): void {
    if (this.#expected === 'key' || this.#expected === 'firstKey') {
      this.#key = unescape(raw, JSON_ESCAPES);
      this.#expected = 'colon';
      // A map can be keyed by email address.
      if (raw.includes('@')) this.rewriter.value('id', start, raw);
      return;
    }
    this.#require('value', 'firstValue');
    this.rewriter.value(this.#key, start, raw);
    this.#afterValue();
  }

  #other(token: string, start: number): void {
    const isArray = token === '[' || token === ']';
    if (token === ':') {
      this.#require('colon');
      this.#expected = 'value';
    } else if (token === ',') {
      this.#require('comma');
      this.#expected = this.#open.at(-1)?.isArray ? 'value' : 'key';
    } else if (token === '{' || token === '[') {
      this.#require('value', 'firstValue');
      this.#open.push({ isArray, key: this.#key });
      if (!isArray) this.rewriter.open(this.#key);
      this.#expected = isArray ? 'firstValue' : 'firstKey';
    } else if (token === '}' || token === ']') {
      this.#require('comma', isArray ? 'firstValue' : 'firstKey');
      const closed = this.#open.pop();
      if (closed?.isArray !== isArray) throw invalid();
      this.#key = closed.key;
      if (!isArray) this.rewriter.close(start + 1);
      this.#afterValue();
    } else {
      this.#require('value', 'firstValue');
      if (/^-?\d/.test(token)) this.rewriter.value(this.#key, start, token, true);
      else if (token !== 'true' && token !== 'false' && token !== 'null') throw invalid();
      this.#afterValue();
    }
  }

  #require(one: Expected, other?: Expected): void {
    if (this.#expected !== one && this.#expected !== other) throw invalid();
  }

  #afterValue(): void {
    this.#expected = this.isComplete ? 'value' : 'comma';
  }
}

export async function* maskJson(chunks: Chunks, job: Job): AsyncGenerator<Buffer> {
  const rewriter = new Rewriter(job, JSON_ESCAPES);
  const reader = new Reader(rewriter);
  let unread = '';
  let offset = 0;
  let worthReading = 0;
  for await (const chunk of chunks) {
    const text = chunk.toString('latin1');
    rewriter.append(text);
    unread += text;
    // A token that a chunk cuts is scanned again, but only once there is twice as much, so a long one costs little.
    if (unread.length < worthReading) continue;
    const length = reader.read(unread, offset, false);
    unread = unread.slice(length);
    offset += length;
    worthReading = 2 * unread.length;
    yield rewriter.take(false);
  }
  reader.read(unread, offset, true);
  if (!reader.isComplete) throw invalid();
  yield rewriter.take(true);
}
