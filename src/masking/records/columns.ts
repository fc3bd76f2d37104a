// What the header of a table says. A spreadsheet may put a title or a `sep=;` line above it.
import type { Subject } from '../../catalog/customer-data/fields.js';
import { type Field, type Fields, isContact } from '../fields.js';
import type { Finding } from '../job.js';
import { findInText } from '../text/text.js';

const DELIMITERS = [',', ';', '\t', '|'];
/** The header is looked for in so many rows. */
export const HEADER_ROWS = 10;
/** Two letters of another script in a row, as UTF-8. */
const NOT_LATIN = /[\xce-\xef][\x80-\xbf]{1,2}[\xce-\xef]/;

const firstLines = (head: string): string[] => head.split(/[\r\n]+/, HEADER_ROWS);
const namesPerson = ({ kind, team }: Field): boolean => team === 'mask' || kind === 'name' || isContact(kind);

/** Whether a row holds something that no name of a column does. */
export function holdsData(cells: string[], fields: Fields): boolean {
  const found: Finding[] = [];
  for (const cell of cells) findInText(cell, fields, found);
  return found.length > 0 || cells.some((cell) => /^\d{4}/.test(cell));
}

export function isPersonalHeader(cells: string[], fields: Fields): boolean {
  return (
    cells.every((cell) => /^(?!\d+ )[^:=[\]{}<>]{0,60}$/.test(cell)) &&
    cells.some((cell) => namesPerson(fields.of(cell))) &&
    !holdsData(cells, fields)
  );
}

/** The delimiter that gives the most columns to a header with a personal one, if the file starts with such a header. */
export function personalDelimiter(head: string, fields: Fields): string | undefined {
  for (const line of firstLines(head)) {
    const delimiter = commonestDelimiter(line);
    // A sentence with a comma can end in "email" too, but a column's name has few words.
    const cells = line.split(delimiter);
    const isTerse = cells.every((cell) => cell.trim().split(' ').length <= 5);
    if (cells.length > 1 && isTerse && isPersonalHeader(cells, fields)) return delimiter;
  }
  return undefined;
}

/** The delimiter that the first line with any has most of. */
export function commonestDelimiter(head: string): string {
  const line =
    firstLines(head).find((each) => DELIMITERS.some((delimiter) => each.includes(delimiter))) ?? '';
  const columns = (delimiter: string): number => line.split(delimiter).length;
  return DELIMITERS.reduce((best, each) => (columns(each) > columns(best) ? each : best));
}

/** Whether a header has names that we cannot read, and about which the team says nothing either. */
export function isUnreadable(header: string[], fields: Fields): boolean {
  return header.some((name) => NOT_LATIN.test(name) && !fields.of(name).team);
}

/** A table has no outer record to say what it lists, so its columns must. */
export function subjectOf(header: string[], fields: Fields): Subject | undefined {
  const columns = header.map((name) => fields.of(name));
  const has = (pattern: RegExp): boolean => columns.some(({ id }) => pattern.test(id));
  const hasPeople = has(/^(customer|order)(no|id|number)$/) || columns.some(({ kind }) => kind === 'name');
  if (!hasPeople && has(/^store(id|no|number|code|name)$/) && has(/^(store)?(address|street|city)/))
    return 'store';
  if (columns.some(({ kind }) => kind === 'name' || isContact(kind))) return 'person';
  return hasPeople && !has(/^(sku|ean|product|item)/) ? 'person' : undefined;
}
