// Values that a label gives away, as in the JSON, XML, forms and cookies that code writes to a log.
import { type FieldKind, NOBODY } from '../../catalog/customer-data/fields.js';
import { type Field, type Fields, fitsKind, isContact } from '../fields.js';
import type { Finding } from '../job.js';
import { unescapeAny } from './escapes.js';

/** As in `key:`, `key=`, `<key>`, and a sentence's `postal code '…'`. */
const SEPARATORS = [':', '=', '>', " '", ' "'];
/** What stands before a separator, with any escaping of its quotes. */
const LABEL = /(?<=([A-Za-z][\w-]{0,80})(?:\\{0,3}["']|&quot;)? ?)/y;
const WORDS_BEFORE = /(?<=((?:[A-Za-z]{1,12} ){1,2}))/y;
const SESSION_COOKIE = /^(dw(securetoken|anonymous|customer|ac)_|cc-(nx|at)([-_]|$))/;
const OPENING = /(?:(?<==)>)?[ \t]{0,8}\[?(\\{0,3}["']|&quot;)?/y;
/** From the end of a quoted item of a list to the start of the next. */
const NEXT_ITEM = /(\\{0,3}["']|&quot;), ?\1/y;
const OBJECT_KEY = /(?<=([A-Za-z][\w-]{0,60})\\{0,3}["']? ?[:=] ?\[?)/y;
/** As in `customer=Pat Berg`, where the label could as well stand before a number. */
const FULL_NAME = /\w+\\{0,3}["']?[:= ] ?\\{0,3}["']?[A-Z\xc3-\xd5][^\s,"]{1,40} [A-Z\xc3-\xd5]/y;
const CONTACT = String.raw`\b(?:e-?mail|phone)(?:_?address|_?number)?\\{0,3}["']? ?[:=]`;
/** A `name` is a person's if an email address or a phone number stands in the same object. */
const BESIDE_CONTACT = new RegExp(String.raw`(?<=${CONTACT}[^{}\n]{0,100})|[^{}\n]{0,100}${CONTACT}`, 'iy');
const MAX_OBJECT_LENGTH = 400;
/** These have a pattern of their own, or are personal only with what a record has around them. */
const NOT_BY_LABEL: FieldKind[] = ['ip', 'prose', 'identifier', 'message', 'externalLogin'];

const WORD = String.raw`(?:[^\s,;&|"'<>()[\]{}\\:]|:(?![:\s])|(?<=\w)'(?=\w))`;
/** A further word belongs to the value unless it is the next label. */
const further = (first: string): string =>
  String.raw`(?: (?=${first})(?![\w.-]{1,60}(?:=|:(?!:)))${WORD}{1,80})`;
const UNQUOTED = {
  word: new RegExp(`${WORD}{1,200}`, 'y'),
  token: new RegExp(`${WORD}{1,4000}`, 'y'),
  name: new RegExp(
    `${WORD}{1,200}${further(String.raw`[A-Z\d\x80-\xff]|(?:van|von|der?|la|d[aiu]) `)}{0,5}`,
    'y',
  ),
  line: new RegExp(`${WORD}{1,400}${further('.')}{0,12}`, 'y'),
  digits: /(?:%2[0B89]|[\d+(])(?:(?:%2[0B89]|[\d ()+./*Xx-]){0,30}\d)?(?!\w)/y,
};
const SHAPES: Partial<Record<FieldKind, RegExp>> = {
  name: UNQUOTED.name,
  detail: UNQUOTED.name,
  place: UNQUOTED.name,
  account: UNQUOTED.name,
  street: UNQUOTED.line,
  giftMessage: UNQUOTED.line,
  phone: UNQUOTED.digits,
  secret: UNQUOTED.token,
};
const QUOTED: Record<string, RegExp> = {
  '"': /(?:[^"\\\n]|\\.){0,4000}/y,
  "'": /(?:[^'\\\n]|\\.|'(?=\w)){0,4000}/y,
  '&quot;': /(?:[^&\n]|&(?!quot;)){0,4000}/y,
};
const QUOTED_WITH_ESCAPES = /(?:[^\\\n"]|\\+[^\\"'\n]){0,4000}/y;
const ELEMENT_TEXT = /(?:<!\[CDATA\[[^\]\n]{0,4000}\]\]>|[^<\r\n]{1,400})(?=<\/)/y;

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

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

/** A colon also stands in sentences, such as "Invalid password: too short". There a value must look the part. */
function looksThePart({ kind, team }: Field, value: string): boolean {
  if (team) return true;
  if (kind === 'secret' || kind === 'account' || kind === 'birthday') return /\d/.test(value);
  if (kind === 'login' || kind === 'staff') return /^[a-z][\w.-]*[\d._]\w/.test(value);
  return /^([a-z]{2,3} ){0,2}[A-Z\d+(\x80-\xff]/.test(value) && !/Exception|Error/.test(value);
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

interface Labelled {
  start: number;
  raw: string;
}

function quotedValues(text: string, start: number, quote: string, isList: boolean): Labelled[] {
  const values: Labelled[] = [];
  for (let at = start; ;) {
    const raw = matchAt(QUOTED[quote] ?? QUOTED_WITH_ESCAPES, text, at)?.[0] ?? '';
    values.push({ start: at, raw });
    if (!isList || !matchAt(NEXT_ITEM, text, at + raw.length)) return values;
    at = NEXT_ITEM.lastIndex;
  }
}

/** The value after a label's last character, or the values of a list there. */
function valuesAfter(text: string, at: number, field: Field): Labelled[] {
  const separator = text[at - 1];
  if (separator === '>') return [{ start: at, raw: matchAt(ELEMENT_TEXT, text, at)?.[0] ?? '' }];
  const [opening = '', quote] = matchAt(OPENING, text, at) ?? [];
  const start = at + opening.length;
  if (quote)
    return quotedValues(text, start, quote, opening.includes('[')).filter(
      ({ raw }) => separator !== ' ' || looksThePart(field, raw),
    );
  const shape = (field.kind && SHAPES[field.kind]) ?? (field.team ? UNQUOTED.name : UNQUOTED.word);
  const raw = matchAt(shape, text, start)?.[0].replace(/\.$/, '') ?? '';
  const isSentence = opening.startsWith(' ') && separator === ':';
  // An empty value is followed by the next label, and a file's name by the number of a line.
  const isNone = (opening.startsWith(' ') && /^[\w.-]+=[^=]/.test(raw)) || text[start - 1] === '[';
  return (isSentence && !looksThePart(field, raw)) || isNone ? [] : [{ start, raw }];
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
