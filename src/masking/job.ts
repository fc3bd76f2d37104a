import type { Fields } from './fields.js';
import type { Masks } from './masks.js';

/** What masks the documents of one sandbox. */
export interface Masker {
  masks: Masks;
  fields: Fields;
}

/** The masking of one document. */
export interface Job extends Masker {
  /**
   * `all` masks whatever is personal. `staff` masks only logins and email addresses, in a document about something
   * else. `named` masks only the fields that the team names, which the other two include.
   */
  scope: 'all' | 'staff' | 'named';
  /** The name of the outermost record, such as `customers`, where the document itself may not give one. */
  root: string;
  /** How many values were masked so far. */
  count: number;
}

/** A personal value in a text. `value` is what stands there, with its escapes resolved. */
export interface Finding {
  start: number;
  end: number;
  value: string;
}

/** Its message ends the sentence "The answer cannot be masked: …", and holds nothing of the document. */
export class Unmaskable extends Error {}

export type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;
