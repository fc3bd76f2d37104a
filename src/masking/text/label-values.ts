// Where the value after a label starts and ends, in a text that has no grammar to say so.
import type { FieldKind } from '../../catalog/customer-data/fields.js';
import type { Field } from '../fields.js';

const OPENING = /(?:(?<==)>)?[ \t]{0,8}\[?(\\{0,3}["']|&quot;)?/y;
/** From the end of a quoted item of a list to the start of the next. */
const NEXT_ITEM = /(\\{0,3}["']|&quot;), ?\1/y;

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

export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** A colon also stands in sentences, such as "Invalid password: too short". There a value must look the part. */
function looksThePart({ kind, team }: Field, value: string): boolean {
  if (team) return true;
  if (kind === 'secret' || kind === 'account' || kind === 'birthday') return /\d/.test(value);
  if (kind === 'login' || kind === 'staff') return /^[a-z][\w.-]*[\d._]\w/.test(value);
  return /^([a-z]{2,3} ){0,2}[A-Z\d+(\x80-\xff]/.test(value) && !/Exception|Error/.test(value);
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
export function valuesAfter(text: string, at: number, field: Field): Labelled[] {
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
