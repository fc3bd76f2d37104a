// Card numbers, phone numbers and IPv4 addresses. One pass finds the runs of digits, and only those are looked at.
import type { Finding } from '../job.js';
import { unescapeAny } from './escapes.js';

/** What a run holds. `groups` counts its stretches of digits. */
interface Run {
  digits: number;
  groups: number;
  dots: number;
  hasPlus: boolean;
}

interface Shape {
  /** Whether the pattern is worth trying. Most runs are ids, dates and amounts, for which none is. */
  suits: (run: Run) => boolean;
  pattern: RegExp;
  /** `before` is the text that leads up to the value. */
  accepts: (value: string, before: string) => boolean;
}

/** The time and the thread that start every line of a log are matched too, but only so as to be passed over. */
const RUN =
  /\[\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3} GMT\](?: [A-Z]{4,5} [A-Za-z]{1,40}\|\d{1,10}\|)?|\d[\d ().+/%-]{5,}/g;
const [DOT, PLUS] = [0x2e, 0x2b];
const BEFORE_LENGTH = 40;
/** The longest that a pattern looks past its run. */
const AROUND = 6;

/** A number after one of these words is what the word says. */
const THING = /\b(order|invoice|sku|ean|upc|gtin|product|item|tracking|batch)[ _-]?(no|number|id)?\W{0,4}$/i;
const VERSION =
  /(\b([Vv]ersion|VERSION|ver|v|[Rr]elease|[Bb]uild|platform|revision)\W{0,3}|[a-z][-_]|\b[A-Z]\w+\/|\d\.)$/;
/** After a word that says so, even a bare number is a phone's, and a mistyped one a card's. */
const ANNOUNCED = [
  /(?<=\b(?:(?:tele)?phone|tel|mobile|cell|fax|sms|call|text|reach)(?:ed)?(?: (?:me|us|him|her|number|no|is|on|at|to|sent|back|customer)){0,4}[ .:#]{1,3}['"]?)(?!\d{4}-\d\d-\d\d)\(?\d(?:[ ().-]{0,3}\d){6,11}(?![\w:]|[.-]\d)/iy,
  /(?<=\b(?:card|pan|visa|amex|maestro|mastercard)(?: (?:number|no|is))?[ .:#]{1,3}['"]?)\d(?:[ -]?\d){12,18}(?!\w)/iy,
];
const ISSUERS = /^(4\d{15}|5[0-8]\d{14}|2[2-7]\d{14}|3[47]\d{13}|3[068]\d{12}|(35|6[023457])\d{14})$/;
const OCTET = String.raw`(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`;

const digitsOf = (value: string): string => value.replace(/%2[0B]|\D/gi, '');

function passesLuhn(digits: string): boolean {
  let sum = 0;
  for (let index = 0; index < digits.length; index++) {
    const digit = Number(digits[digits.length - 1 - index]) * (1 + (index % 2));
    sum += digit > 9 ? digit - 9 : digit;
  }
  return sum % 10 === 0;
}

function hasDigits(value: string, least: number, most: number): boolean {
  const { length } = digitsOf(value);
  return length >= least && length <= most;
}

const isGrouped = ({ digits, groups }: Run): boolean => digits >= 10 && groups > 1;

const SHAPES: Shape[] = [
  // IPv4 addresses.
  {
    suits: ({ dots }) => dots >= 3,
    pattern: new RegExp(String.raw`\b(?!127\.|0\.)(?:${OCTET}\.){3}${OCTET}(?!\w|\.\w)`, 'g'),
    accepts: (_, before) => !VERSION.test(before),
  },
  // Cards.
  {
    suits: ({ digits }) => digits >= 14,
    pattern: /\b\d{4}[ .-]?\d{4}(?:[ .-]?\d{4}[ .-]?\d{4}|\d\d[ -]?\d{4,5})(?!\w|-\w{4})/g,
    accepts(value, before) {
      const digits = digitsOf(value);
      return ISSUERS.test(digits) && passesLuhn(digits) && !THING.test(before) && !/\d\.$/.test(before);
    },
  },
  // Phone numbers: with a country code, in North American form, and with a trunk prefix.
  {
    suits: ({ hasPlus }) => hasPlus,
    pattern:
      /(?:\+|%2B)(?<![\w+]\+)[1-9]\d{0,14}(?:(?:[ .+-]|%20)?\(\d{1,4}\) ?\d{1,8}|(?:[ .+-]|%20)\d{1,10}){0,6}(?![\w:])/g,
    accepts: (value) => hasDigits(value, 9, 18) && !/^\+\d+\.\d\d$/.test(value),
  },
  {
    suits: isGrouped,
    pattern: /(?:\([2-9]\d\d\) ?|\b(?:1[-.])?[2-9]\d\d[-. ])\d{3}[-. ]\d{4}(?!\w|[-.]\w)/g,
    accepts: (_, before) => !THING.test(before) && !/\w[-.]$/.test(before),
  },
  {
    suits: isGrouped,
    pattern:
      /(?:\(0[1-9]\d{0,3}\) ?|\b0(?:[1-9]\d{0,3}|0[1-9]\d{0,2})[ ./-])\d{2,8}(?:[ .-]\d{2,6}){0,3}(?![\w:]|[-.]\w)/g,
    accepts: (value, before) =>
      hasDigits(value.replace(/^00/, ''), 10, 12) &&
      !/^\d\d[./-]\d\d[./-]\d{4}\b/.test(value) &&
      !THING.test(before) &&
      !/\w[-.:/]$/.test(before),
  },
];

function runAt(text: string, start: number, end: number): Run {
  const run = {
    digits: 0,
    groups: 0,
    dots: 0,
    hasPlus: text[start - 1] === '+' || text.startsWith('%2B', start - 3),
  };
  let wasDigit = false;
  for (let at = start; at < end; at++) {
    const code = text.charCodeAt(at);
    const isDigit = code >= 0x30 && code <= 0x39;
    if (isDigit) run.digits += 1;
    if (isDigit && !wasDigit) run.groups += 1;
    if (code === DOT) run.dots += 1;
    if (code === PLUS) run.hasPlus = true;
    wasDigit = isDigit;
  }
  return run;
}

function findShape(
  text: string,
  from: number,
  to: number,
  { pattern, accepts }: Shape,
  found: Finding[],
): void {
  const around = text.slice(from, to + AROUND);
  pattern.lastIndex = 0;
  for (let match = pattern.exec(around); match; match = pattern.exec(around)) {
    const [value] = match;
    const start = from + match.index;
    const before = text.slice(Math.max(0, start - BEFORE_LENGTH), start);
    if (start + value.length <= to && accepts(value, before.slice(before.lastIndexOf('\n') + 1)))
      found.push({ start, end: start + value.length, value: unescapeAny(value) });
  }
}

function findInRun(text: string, from: number, to: number, found: Finding[]): void {
  const run = runAt(text, from, to);
  for (const shape of SHAPES)
    if (shape.suits(run)) findShape(text, Math.max(0, from - AROUND), to, shape, found);
  const start = text[from - 1] === '(' ? from - 1 : from;
  for (const pattern of ANNOUNCED) {
    pattern.lastIndex = start;
    if (pattern.test(text))
      found.push({ start, end: pattern.lastIndex, value: text.slice(start, pattern.lastIndex) });
  }
}

export function findNumbers(text: string, found: Finding[]): void {
  RUN.lastIndex = 0;
  for (let run = RUN.exec(text); run; run = RUN.exec(text))
    if (!run[0].startsWith('[')) findInRun(text, run.index, RUN.lastIndex, found);
}
