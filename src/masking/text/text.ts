// Free text: finds what is personal in it, and overwrites that in place.
import { BEFORE_PERSONAL_SEGMENT } from '../../catalog/customer-data/fields.js';
import type { Fields } from '../fields.js';
import type { Finding, Masker } from '../job.js';
import { URL_ESCAPES, rawOffsets, unescape } from './escapes.js';
import { findLabelled } from './labels.js';
import { findNumbers } from './numbers.js';
import { findEmails, findIpv6, findTokens } from './patterns.js';

const PERSONAL_SEGMENT = new RegExp(`(?:${BEFORE_PERSONAL_SEGMENT.source})([^/?#\\s"<>\\\\]{1,400})`, 'g');

/** From the name before a percent-encoded `:` or `=` to the end of the parameter that holds it. */
const ENCODED_LABELS = /(?<=([\w%-]{1,100}))%3[ADad][^\s&"']{1,8000}/y;

/** In order, with findings that overlap made one. */
export function inOrder(found: Finding[]): Finding[] {
  if (found.length < 2) return found;
  const merged: Finding[] = [];
  for (const finding of found.sort((a, b) => a.start - b.start || b.end - a.end)) {
    const last = merged.at(-1);
    if (!last || finding.start >= last.end) merged.push(finding);
    else if (finding.end > last.end)
      Object.assign(last, { end: finding.end, value: last.value + finding.value });
  }
  return merged;
}

/** Adds what is personal in a URL or a file's name to `found`. Long numbers there are ids. */
export function findInUrl(text: string, found: Finding[]): void {
  findEmails(text, found);
  PERSONAL_SEGMENT.lastIndex = 0;
  for (let match = PERSONAL_SEGMENT.exec(text); match; match = PERSONAL_SEGMENT.exec(text)) {
    const raw = match[1] ?? '';
    const end = PERSONAL_SEGMENT.lastIndex;
    found.unshift({ start: end - raw.length, end, value: unescape(raw, URL_ESCAPES) });
  }
}

/** Adds the labelled values of JSON or a query that is itself the value of a parameter. */
function findEncoded(text: string, fields: Fields, found: Finding[]): void {
  for (let at = text.indexOf('%3'); at !== -1; at = text.indexOf('%3', at + 1)) {
    ENCODED_LABELS.lastIndex = at;
    const [rest, label] = ENCODED_LABELS.exec(text) ?? [];
    if (!label) continue;
    const [from, raw] = [at - label.length, label + rest];
    const within: Finding[] = [];
    findLabelled(unescape(raw, URL_ESCAPES), fields, within);
    const rawOffset = rawOffsets(raw, URL_ESCAPES);
    for (const { start, end, value } of inOrder(within))
      found.push({ start: from + rawOffset(start), end: from + rawOffset(end), value });
    at = from + raw.length - 1;
  }
}

/** Adds all that is personal in a text to `found`. */
export function findInText(text: string, fields: Fields, found: Finding[]): void {
  findInUrl(text, found);
  findLabelled(text, fields, found);
  findEncoded(text, fields, found);
  findNumbers(text, found);
  findIpv6(text, found);
  findTokens(text, found);
}

/** The mask in exactly the room that the value takes: filled up if that was escaped, and cut if it is very short. */
export function fittedMask(finding: Finding, masker: Masker): string {
  const room = finding.end - finding.start;
  const mask = masker.masks.text(finding.value);
  return mask.length === room ? mask : mask.slice(0, room).padEnd(room, '~');
}

/** Puts one word in the place of all that is personal in a URL. It needs no key, and doing it twice changes nothing. */
export function blankUrl(text: string): string {
  const found: Finding[] = [];
  findInUrl(text, found);
  return inOrder(found).reduceRight(
    (blanked, { start, end }) => `${blanked.slice(0, start)}~masked~${blanked.slice(end)}`,
    text,
  );
}
