import { memoize } from '../../base/memoize.js';
import { LITERALS } from '../canonical.js';
import { RUN } from './sequence.js';
import type { Segment, Shape } from './shape.js';
import { type Chars, charsOf } from './syntax.js';

/** What a canonical path can hold, in an order that is safe in a class: `-` first, `!` never first. */
const ALPHABET = ['-', ...[...`${LITERALS}%`].filter((char) => !'-!'.includes(char)).sort(), '!'].map(
  (char) => ({
    char,
    bit: charsOf(char),
  }),
);
/** A character outside the alphabet. A set that holds it is written by what it lacks. */
const OTHER = charsOf('[');
const MAX_BRANCHES = 24;

function members(chars: Chars): string {
  return ALPHABET.flatMap(({ char, bit }) => (chars & bit ? char : []))
    .join('')
    .replace('0123456789', '0-9')
    .replace('ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'A-Z')
    .replace('abcdefghijklmnopqrstuvwxyz', 'a-z');
}

const renderChars = memoize((chars: Chars): string => {
  const text = members(chars & OTHER ? ~chars : chars);
  // A negated class would match a slash too.
  if (chars & OTHER) return text === '' ? '?' : `[!${text}/]`;
  // A class of nothing is written with a character that no path holds.
  return /^[^*,]$/.test(text) ? text : `[${text || '#'}]`;
});

function renderSegment(segment: Segment): string {
  return segment
    .filter((item, index) => item !== RUN || segment[index - 1] !== RUN)
    .map((item) => (item === RUN ? '*' : renderChars(item)))
    .join('');
}

/** Each segment's text. A trailing `**` needs a slash before it, so a shape that ends in a run can give two. */
function spell(shape: Shape): string[][] {
  const texts = shape
    .filter((segment, index) => segment !== RUN || shape[index - 1] !== RUN)
    .map((segment) => (segment === RUN ? '**' : renderSegment(segment)));
  if (texts.at(-1) !== '**' || texts.length === 1) return [texts];
  const start = texts.slice(0, -2);
  const last = texts.at(-2);
  if (last === '*') return [start.at(-1) === '**' ? start : [...start, '**']];
  return last === '' ? [[...start, '']] : [texts.slice(0, -1), texts];
}

/** Joins the rows that differ only in one segment into one with braces there. */
function mergeAt(rows: string[][], index: number): string[][] {
  const groups = new Map<string, { row: string[]; branches: string[] }[]>();
  for (const row of rows) {
    const text = row[index] ?? '';
    const key = JSON.stringify(text === '' || text === '**' ? row : row.with(index, '/'));
    const chunks = groups.get(key) ?? [];
    groups.set(key, chunks);
    const chunk = chunks.at(-1);
    if (chunk?.branches.includes(text)) continue;
    if (chunk && chunk.branches.length < MAX_BRANCHES) chunk.branches.push(text);
    else chunks.push({ row, branches: [text] });
  }
  return [...groups.values()]
    .flat()
    .map(({ row, branches }) => (branches.length > 1 ? row.with(index, `{${branches.join(',')}}`) : row));
}

/** Globs that together match the same canonical paths as the shapes. */
export function renderShapes(shapes: readonly Shape[]): string[] {
  let rows = shapes.flatMap(spell);
  for (let index = Math.max(0, ...rows.map((row) => row.length)) - 1; index >= 0; index--)
    rows = mergeAt(rows, index);
  return rows.map((row) => `/${row.join('/')}`);
}
