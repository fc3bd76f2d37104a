import { finished } from 'node:stream/promises';
import { Parser } from 'csv-parse';
import type { Subject } from '../../catalog/customer-data/fields.js';
import { type Field, isContact } from '../fields.js';
import { type Chunks, type Finding, type Job, Unmaskable } from '../job.js';
import { CSV_ESCAPES } from '../text/escapes.js';
import { findInText } from '../text/text.js';
import { Rewriter } from './rewriter.js';

const DELIMITERS = [',', ';', '\t', '|'];

const firstLine = (head: string): string => /[^\r\n]+/.exec(head)?.[0] ?? '';

/** The delimiter that the first line has most of. */
export function delimiterOf(head: string): string {
  const columns = (delimiter: string): number => firstLine(head).split(delimiter).length;
  return DELIMITERS.reduce((best, each) => (columns(each) > columns(best) ? each : best));
}

/** Whether a file starts with names of columns, one of them personal, whatever the file is called. */
export function hasPersonalHeader(head: string, { fields }: Job): boolean {
  const names = firstLine(head).split(delimiterOf(head));
  const isPersonal = ({ kind, team }: Field): boolean =>
    team === 'mask' || kind === 'name' || isContact(kind);
  return (
    names.length > 1 &&
    names.every((name) => /^[^:=[\]{}<>]{0,60}$/.test(name)) &&
    names.some((name) => isPersonal(fields.of(name)))
  );
}

/** A table has no outer record to say what it lists, so its columns must. */
function subjectOf(columns: Field[]): Subject | undefined {
  const has = (pattern: RegExp): boolean => columns.some(({ id }) => pattern.test(id));
  const namesPeople = has(/^(customer|order)(no|id|number)$/) || columns.some(({ kind }) => kind === 'name');
  if (!namesPeople && has(/^store(id|no|number|code|name)$/) && has(/^(store)?(address|street|city)/))
    return 'store';
  if (columns.some(({ kind }) => kind === 'name' || isContact(kind))) return 'person';
  return namesPeople && !has(/^(sku|ean|product|item)/) ? 'person' : undefined;
}

function checkHeader(header: string[], { fields }: Job): void {
  const found: Finding[] = [];
  for (const name of header) findInText(name, fields, found);
  if (found.length > 0 || header.some((name) => /^\d{4}/.test(name)))
    throw new Unmaskable('it is a table without a header, so nothing says which columns are personal');
}

export async function* maskCsv(chunks: Chunks, job: Job, delimiter: string): AsyncGenerator<Buffer> {
  const rewriter = new Rewriter(job, CSV_ESCAPES);
  let header: string[] | undefined;
  let subject: Subject | undefined;
  let rowStart = 0;

  function addRow(cells: string[], rowEnd: number): void {
    if (!header) checkHeader(cells, job);
    if (header && cells.length > header.length && cells.slice(header.length).some(Boolean))
      throw new Unmaskable('a row has more cells than the header');
    const row = rewriter.slice(rowStart, rowEnd);
    let at = row.search(/[^\r\n]|$/);
    rewriter.open('row');
    rewriter.record.declared = subject;
    cells.forEach((cell, column) => {
      const quotes = row[at] === '"' ? 1 : 0;
      const raw = quotes ? cell.replaceAll('"', '""') : cell;
      if (!row.startsWith(raw, at + quotes)) throw new Unmaskable('it is not valid CSV');
      if (header) rewriter.value(header[column] ?? '', rowStart + at + quotes, raw);
      at += raw.length + 2 * quotes + 1;
    });
    rewriter.close(rowEnd);
    rowStart = rowEnd;
    if (!header) subject = subjectOf(cells.map((name) => job.fields.of(name)));
    header ??= cells;
  }

  const parser = new Parser({
    delimiter,
    encoding: 'latin1',
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_column_count_less: true,
    relax_column_count_more: true,
    relax_quotes: true,
    skip_empty_lines: true,
    on_record: (cells: string[], { bytes }) => void addRow(cells, bytes),
  });
  // The parser's own message would quote the document.
  const failure = finished(parser.resume()).then(
    () => undefined,
    (error: unknown) => (error instanceof Unmaskable ? error : new Unmaskable('it is not valid CSV')),
  );
  for await (const chunk of chunks) {
    rewriter.append(chunk.toString('latin1'));
    if (await new Promise((resolve) => parser.write(chunk, resolve))) break;
    yield rewriter.take(false);
  }
  parser.end();
  const error = await failure;
  if (error) throw error;
  yield rewriter.take(true);
}
