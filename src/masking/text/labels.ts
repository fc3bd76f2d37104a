// Values that a label gives away, as in the JSON, XML, forms and cookies that code writes to a log.
import { type FieldKind, NOBODY } from '../../catalog/customer-data/fields.js';
import { type Field, type Fields, fitsKind, isContact } from '../fields.js';
import type { Finding } from '../job.js';
import { unescapeAny } from './escapes.js';
import { matchAt, valuesAfter } from './label-values.js';

/** As in `key:`, `key=`, `<key>`, and a sentence's `postal code '…'`. */
const SEPARATORS = [':', '=', '>', " '", ' "'];
/** What stands before a separator, with any escaping of its quotes. */
const LABEL = /(?<=([A-Za-z][\w-]{0,80})(?:\\{0,3}["']|&quot;)? ?)/y;
const WORDS_BEFORE = /(?<=((?:[A-Za-z]{1,12} ){1,2}))/y;
const SESSION_COOKIE = /^(dw(securetoken|anonymous|customer|ac)_|cc-(nx|at)([-_]|$))/;
const OBJECT_KEY = /(?<=([A-Za-z][\w-]{0,60})\\{0,3}["']? ?[:=] ?\[?)/y;
/** As in `customer=Pat Berg`, where the label could as well stand before a number. */
const FULL_NAME = /\w+\\{0,3}["']?[:= ] ?\\{0,3}["']?[A-Z\xc3-\xd5][^\s,"]{1,40} [A-Z\xc3-\xd5]/y;
const CONTACT = String.raw`\b(?:e-?mail|phone)(?:_?address|_?number)?\\{0,3}["']? ?[:=]`;
/** A `name` is a person's if an email address or a phone number stands in the same object. */
const BESIDE_CONTACT = new RegExp(String.raw`(?<=${CONTACT}[^{}\n]{0,100})|[^{}\n]{0,100}${CONTACT}`, 'iy');
const MAX_OBJECT_LENGTH = 400;
/** These have a pattern of their own, or are personal only with what a record has around them. */
const NOT_BY_LABEL: FieldKind[] = ['ip', 'prose', 'identifier', 'message', 'externalLogin'];

function isDigit(text: string, at: number): boolean {
  const code = text.charCodeAt(at);
  return code >= 0x30 && code <= 0x39;
}

/** A label can have several words, as `First Name:` and `Date of birth:` do. */
function fieldAt(text: string, keyStart: number, key: string, fields: Fields): Field {
  if (SESSION_COOKIE.test(key)) return fields.of('sessionId');
  // In a SLAS token this is the id of a guest, and not the `gc-id` of a gift certificate.
  if (key === 'gcid') return fields.of('customerId');
  const field = fields.of(key);
  // As in `"phone": {"number": …}`.
  const owner = field.id === 'number' && openObject(text, keyStart);
  if (owner && fields.of(`${owner} number`).kind) return fields.of(`${owner} number`);
  if (text[keyStart - 1] !== ' ' || !/^(name|id|number|code|address|birth)$/.test(field.id)) return field;
  const longer = fields.of(`${matchAt(WORDS_BEFORE, text, keyStart)?.[1] ?? ''}${key}`);
  return longer.kind ? longer : field;
}

/** The key of the JSON object or Java map that is open at this offset. */
function openObject(text: string, at: number): string {
  const before = text.slice(Math.max(0, at - MAX_OBJECT_LENGTH), at);
  const brace = before.includes('{') ? before.lastIndexOf('{') : -1;
  if (brace === -1 || before.includes('}', brace) || before.includes('\n', brace)) return '';
  return matchAt(OBJECT_KEY, text, at - before.length + brace)?.[1] ?? '';
}

function isPersonalLabel(field: Field, text: string, keyStart: number, fields: Fields): boolean {
  if (field.team) return field.team === 'mask';
  const { kind } = field;
  if (!kind || NOT_BY_LABEL.includes(kind)) return false;
  if (kind !== 'detail' && !isContact(kind)) return true;
  const around = fields.of(openObject(text, keyStart)).subject;
  if (kind !== 'detail') return around !== 'store' && !field.isOfStore;
  if (field.subject === 'person') return matchAt(FULL_NAME, text, keyStart) !== null;
  return around
    ? around === 'person'
    : field.id === 'name' && matchAt(BESIDE_CONTACT, text, keyStart) !== null;
}

function isPersonalValue(field: Field, value: string): boolean {
  const { kind, team } = field;
  if (team) return true;
  // Their own patterns find these, and know better where they end.
  if (kind === 'email') return /^[^\s@]+@[^\s@.]*$/.test(value);
  if (kind === 'street' && /^([\d.:]+$|\w+:\/\/|\S+@)/.test(value)) return false;
  if (NOBODY.test(value) && kind !== 'secret') return false;
  // The platform cuts a session id to ten characters, which open nothing and tie the lines of a visit together.
  if (field.id.endsWith('sessionid') && value.length <= 10) return false;
  return fitsKind(field, value);
}

/** Adds the value after the separator at this offset if its label is personal, and gives where to search on. */
function findAfter(text: string, at: number, fields: Fields, found: Finding[]): number {
  // Most colons in a log stand in a time.
  if (isDigit(text, at - 1) && isDigit(text, at - 2) && text[at] === ':') return at + 1;
  const key = matchAt(LABEL, text, at)?.[1];
  if (!key) return at + 1;
  const keyStart = text.lastIndexOf(key, at - key.length);
  const field = fieldAt(text, keyStart, key, fields);
  if (!isPersonalLabel(field, text, keyStart, fields)) return at + 1;
  let next = at + 1;
  for (const { start, raw } of valuesAfter(text, at + 1, field)) {
    const isForm =
      text[at] === '=' && field.kind !== 'secret' && field.kind !== 'phone' && !/@|%40/.test(raw);
    const value = unescapeAny(isForm ? raw.replaceAll('+', ' ') : raw);
    if (value.trim() === '' || !isPersonalValue(field, value)) continue;
    next = start + raw.length;
    found.push({ start, end: next, value });
  }
  return next;
}

/** Adds the values with a personal label to `found`. */
export function findLabelled(text: string, fields: Fields, found: Finding[]): void {
  for (const separator of SEPARATORS) {
    let at = text.indexOf(separator);
    while (at !== -1) at = text.indexOf(separator, findAfter(text, at, fields, found));
  }
}
