// A mask is a keyed hash of a value, as long as the value, so that it is the same in a record and in a log.
import { createHmac, hash } from 'node:crypto';

/** Consonants only, so that a mask spells no word and holds no number. */
const LOWER = 'bcdfghjklmnpqrstvwxz';
const UPPER = LOWER.toUpperCase();
const BOTH = LOWER + UPPER;
const MAX_LETTERS = 12;
const MIN_LENGTH = 5;
/** Longer masks say what they are, once that leaves this many letters. */
const ENOUGH_LETTERS = 7;
const WORD = 'masked-';
const DOMAINS = ['@masked.invalid', '@x.invalid', '@x.xx'];
const EMAIL = /^[^\s@]{1,200}@[^\s@.]+\.[^\s@]+$/;
const DATE = /^\d{4}-\d\d-\d\d(T[\d:.]+)?(Z|[+-]\d\d:\d\d)?$/;
const MAX_REMEMBERED = 20_000;
const MAX_REMEMBERED_LENGTH = 256;

const LETTERS = `[${LOWER}][${UPPER}][${BOTH}]{1,${MAX_LETTERS - 2}}`;
const ANY_MASK = new RegExp(
  [
    `(?:~|%7[Ee]|\\\\u007[Ee])(?:${WORD})?${LETTERS}-*(?:[~@]|%7[Ee]|%40|\\\\u00)`,
    String.raw`(?:@|%40)masked\.invalid`,
    String.raw`(?<![\w-])0001-(?:0[1-9]|1[0-2])-(?:1\d|2[0-8])(?!\d)`,
    String.raw`(?<![\w-])-99900\d{4}(?!\d)`,
  ].join('|'),
);

const LONG_MASK = new RegExp(`~${WORD}${LETTERS}|~${LETTERS}-*@(?:masked|x)\\.`);

/** The first mask in a text, of any sandbox. Source code can resemble a short one by chance, hence `onlyLong`. */
export function findMask(text: string, onlyLong = false): string | undefined {
  return (onlyLong ? LONG_MASK : ANY_MASK).exec(text)?.[0];
}

/** A small letter and then a capital: no word or abbreviation between tildes looks like that. */
function lettersOf(digest: string, length: number): string {
  let letters = '';
  for (let index = 0; index < Math.min(length, MAX_LETTERS); index++) {
    const alphabet = index === 0 ? LOWER : index === 1 ? UPPER : BOTH;
    letters += alphabet[digest.charCodeAt(index) % alphabet.length];
  }
  return letters.padEnd(length, '-');
}

/** Values are byte strings, with one character for each byte. Masks are ASCII that no format needs to escape. */
export class Masks {
  readonly #key: string;
  readonly #known = new Map<string, string>();

  constructor(key: Buffer) {
    this.#key = createHmac('sha256', key).update('customer data masks').digest('base64');
  }

  /** One call costs a fifth of an HMAC. Length extension needs the whole digest, which no mask shows. */
  #digest(value: string): string {
    return hash('sha256', this.#key + value, 'binary');
  }

  /** A day in the year 1, followed by the value's own time or zone. */
  #date(value: string): string {
    const digest = this.#digest(value.slice(0, 10));
    const month = String(1 + (digest.charCodeAt(0) % 12)).padStart(2, '0');
    return `0001-${month}-${10 + (digest.charCodeAt(1) % 19)}${value.slice(10)}`;
  }

  #make(value: string): string {
    if (DATE.test(value)) return this.#date(value);
    if (EMAIL.test(value)) {
      const domain = DOMAINS.find(({ length }) => value.length - length > ENOUGH_LETTERS) ?? '@x.xx';
      const room = value.length - domain.length - 1;
      if (room >= 3) return `~${lettersOf(this.#digest(value.toLowerCase()), room)}${domain}`;
    }
    const room = Math.max(value.length, MIN_LENGTH) - 2;
    const word = room - WORD.length >= ENOUGH_LETTERS ? WORD : '';
    return `~${word}${lettersOf(this.#digest(value), room - word.length)}~`;
  }

  /** As long as the value, but five characters at least. An email address or an ISO date stays one. */
  text(value: string): string {
    if (value.length > MAX_REMEMBERED_LENGTH) return this.#make(value);
    let mask = this.#known.get(value);
    if (mask === undefined) {
      if (this.#known.size >= MAX_REMEMBERED) this.#known.clear();
      // A copy, since a slice of a string keeps the whole of it in memory.
      this.#known.set(Buffer.from(value, 'latin1').toString('latin1'), (mask = this.#make(value)));
    }
    return mask;
  }

  /** A negative number that fits 32 bits. */
  number(value: string): string {
    const digest = this.#digest(value);
    const digits = (digest.charCodeAt(0) * 256 + digest.charCodeAt(1)) % 10_000;
    return `-99900${String(digits).padStart(4, '0')}`;
  }
}
