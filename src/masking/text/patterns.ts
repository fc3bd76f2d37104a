// Email addresses, IPv6 addresses and tokens. No pattern crosses a line, and each has a bounded length.
import { isIPv6 } from 'node:net';
import type { Finding } from '../job.js';
import { unescapeAny } from './escapes.js';

/** The value is the group that ends each match. */
const TOKENS = [
  /(eyJ(?<![A-Za-z]{2}eyJ)[\w-]{8,2000}\.[\w-]{2,8000}\.[\w-]{0,2000})/g,
  // "Basic authentication" is no token: one has a digit, or capitals within it.
  /(?:Bearer|Basic|bearer|token|session(?: id)?) (?=[\w+/.~-]{0,40}(?:\d|[a-z][A-Z][a-zA-Z]{0,3}[A-Z]))([\w+/.~-]{12,4000}(?<!\.)={0,2})(?![\w=])/g,
  /\b(?:login|user(?:name)?) \\?['"]([^\s'"\\]{1,128})(?=\\?['"])/gi,
];

/** Adds tokens, and logins that a sentence quotes. */
export function findTokens(text: string, found: Finding[]): void {
  for (const pattern of TOKENS) {
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const [, value = ''] = match;
      found.push({ start: pattern.lastIndex - value.length, end: pattern.lastIndex, value });
    }
  }
}

/** From the first colon of an address: the group before it, and the rest. */
const IPV6 = /(?<=(?<![0-9a-z])([0-9a-f]{3,4}))(?::[0-9a-f]{0,4}){2,8}(?!\w|\.\d)/iy;

export function findIpv6(text: string, found: Finding[]): void {
  for (let at = text.indexOf(':'); at !== -1; at = text.indexOf(':', at + 1)) {
    // An address starts with three or four digits, and so unlike a time of day.
    if (text[at - 3] === ':' || text[at - 3] === ' ' || text[at + 1] === ' ') continue;
    IPV6.lastIndex = at;
    const [rest, first] = IPV6.exec(text) ?? [];
    if (!first) continue;
    const whole = (first + rest).replace(/([^:]):$/, '$1');
    // A port may follow a full address.
    const value = isIPv6(whole) ? whole : whole.replace(/:\d+$/, '');
    if (!/\d/.test(value) || !isIPv6(value)) continue;
    const start = at - first.length;
    found.push({ start, end: start + value.length, value });
    at = start + value.length;
  }
}

const AT_SIGNS = ['@', '%40', '%2540', '\\u0040', '&#64;'];
/** Letters of two bytes count, and so does an apostrophe within a name. An escape such as `%3D` or `\n` ends it. */
const LOCAL_PART =
  /(?<=((?:[\w.+-](?<!%[0-9A-Fa-f]{1,2}|%253[Dd]|\\[nrt]|\\u[0-9A-Fa-f]{0,4})|%(?:25)?(?:2[BbDdEe7]|5[Ff])|\\u002[Bb]|[\xc3-\xd5][\x80-\xbf]|(?<=[A-Za-z])'){1,64}))/y;
/** `logo@2x.png` is a file, and `orders_ann@example.com.csv` a file with an address in its name. */
const DOMAIN =
  /(?:(?:[a-z0-9-]|[\xc3-\xd5][\x80-\xbf]){1,63}\.){1,6}(?!(?:png|jpe?g|gif|svg|webp|avif|[cm]?js|tsx?|css|json|xml|csv|txt|log|zip|t?gz|jar|isml|html)\b)[a-z]{2,24}(?![a-z])/iy;

export function findEmails(text: string, found: Finding[]): void {
  for (const sign of AT_SIGNS) {
    for (let at = text.indexOf(sign); at !== -1; at = text.indexOf(sign, at + 1)) {
      DOMAIN.lastIndex = at + sign.length;
      if (!DOMAIN.test(text)) continue;
      LOCAL_PART.lastIndex = at;
      const local = LOCAL_PART.exec(text)?.[1];
      if (!local) continue;
      const [start, end] = [at - local.length, DOMAIN.lastIndex];
      found.push({ start, end, value: unescapeAny(text.slice(start, end)) });
    }
  }
}
