// Card numbers, phone numbers and IPv4 addresses. One pass finds the runs of digits, and only those are looked at.
import type { Finding } from '../job.js';
import { unescapeAny } from './escapes.js';

interface Shape {
  /** What a run must have for the pattern to be worth trying. */
  hint: RegExp;
  pattern: RegExp;
  /** `before` is the text that leads up to the value. */
  accepts: (value: string, before: string) => boolean;
}

/** The time and the thread that start every line of a log are matched too, but only so as to be passed over. */
const RUN =
  /\[\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3} GMT\](?: [A-Z]{4,5} [A-Za-z]{1,40}\|\d{1,10}\|)?|\d[\d ().+/%-]{5,}/g;
const BEFORE_LENGTH = 40;
/** The longest that a pattern looks past its run. */
const AROUND = 6;

/** A number after one of these words is what the word says. */
const THING = /\b(order|invoice|sku|ean|upc|gtin|product|item|tracking|batch)[ _-]?(no|number|id)?\W{0,4}$/i;
const VERSION =
  /(\b([Vv]ersion|VERSION|ver|v|[Rr]elease|[Bb]uild|platform|revision)\W{0,3}|[a-z][-_]|\b[A-Z]\w+\/|\d\.)$/;
/** After these words even a bare number is a phone number. */
const CALLING =
  /\b((tele)?phone|tel|mobile|cell|fax|sms|call|text|reach)(ed)?( (me|us|him|her|number|no|is|on|at|to|sent|back|customer)){0,4}[ .:#]{1,3}['"]?$/i;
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

const IPV4: Shape = {
  hint: /\.\d+\./,
  pattern: new RegExp(String.raw`\b(?!127\.|0\.)(?:${OCTET}\.){3}${OCTET}(?!\w|\.\w)`, 'g'),
  accepts: (_, before) => !VERSION.test(before),
};

const SHAPES: Shape[] = [
  IPV4,
  // Cards.
  {
    hint: /\d{4}.?\d{4}.{6}/,
    pattern: /\b\d{4}[ -]?\d{4}(?:[ -]?\d{4}[ -]?\d{4}|\d\d[ -]?\d{4,5})(?!\w|-\w{4})/g,
    accepts(value, before) {
      const digits = digitsOf(value);
      return ISSUERS.test(digits) && passesLuhn(digits) && !THING.test(before) && !/\d\.$/.test(before);
    },
  },
  // Phone numbers: with a country code, in North American form, with a trunk prefix, and after a word like "call".
  {
    hint: /\+|%2B/,
    pattern:
      /(?:\+|%2B)(?<![\w+]\+)[1-9]\d{0,14}(?:(?:[ .+-]|%20)?\(\d{1,4}\) ?\d{1,8}|(?:[ .+-]|%20)\d{1,10}){0,6}(?![\w:])/g,
    accepts: (value) => hasDigits(value, 9, 18) && !/^\+\d+\.\d\d$/.test(value),
  },
  {
    hint: /\d\d\d[-. ]\d\d\d\d/,
    pattern: /(?:\([2-9]\d\d\) ?|\b(?:1[-.])?[2-9]\d\d[-. ])\d{3}[-. ]\d{4}(?!\w|[-.]\w)/g,
    accepts: (_, before) => !THING.test(before) && !/\w[-.]$/.test(before),
  },
  {
    hint: /\b0[1-9]/,
    pattern: /(?:\(0[1-9]\d{0,3}\) ?|\b0[1-9]\d{0,3}[ ./-])\d{2,8}(?:[ .-]\d{2,6}){0,3}(?![\w:]|[-.]\w)/g,
    accepts: (value, before) =>
      hasDigits(value, 10, 12) &&
      !/^\d\d[./-]\d\d[./-]\d{4}\b/.test(value) &&
      !THING.test(before) &&
      !/\w[-.:/]$/.test(before),
  },
  {
    hint: /[ .:#'"]\(?\d/,
    pattern: /(?<=[ .:#'"])(?!\d{4}-\d\d-\d\d)\(?\d[\d ().-]{5,16}\d(?![\w:])/g,
    accepts: (value, before) => CALLING.test(before) && hasDigits(value, 7, 12),
  },
];

/** Most runs in a log are one address and nothing else. */
const ONLY_IPV4 = /^\D*\d{1,3}(?:\.\d{1,3}){3}\D*$/;

function findInRun(text: string, from: number, to: number, found: Finding[]): void {
  const run = text.slice(from, to);
  for (const { hint, pattern, accepts } of ONLY_IPV4.test(run) ? [IPV4] : SHAPES) {
    if (!hint.test(run)) continue;
    pattern.lastIndex = 0;
    for (let match = pattern.exec(run); match; match = pattern.exec(run)) {
      const [value] = match;
      const start = from + match.index;
      const before = text.slice(Math.max(0, start - BEFORE_LENGTH), start);
      const isWithinRun = start + value.length <= to - AROUND;
      if (isWithinRun && accepts(value, before.slice(before.lastIndexOf('\n') + 1)))
        found.push({ start, end: start + value.length, value: unescapeAny(value) });
    }
  }
}

export function findNumbers(text: string, found: Finding[]): void {
  RUN.lastIndex = 0;
  for (let run = RUN.exec(text); run; run = RUN.exec(text)) {
    if (!run[0].startsWith('['))
      findInRun(text, Math.max(0, run.index - AROUND), RUN.lastIndex + AROUND, found);
  }
}
