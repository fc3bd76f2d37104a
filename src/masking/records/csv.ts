import { finished } from 'node:stream/promises';
import { Parser } from 'csv-parse';
import type { Subject } from '../../catalog/customer-data/fields.js';
import { type Chunks, type Job, Unmaskable } from '../job.js';
import { CSV_ESCAPES } from '../text/escapes.js';
import {
  HEADER_ROWS,
  commonestDelimiter,
  holdsData,
  isPersonalHeader,
  isUnreadable,
  personalDelimiter,
  subjectOf,
} from './columns.js';
import { Rewriter } from './rewriter.js';

const invalid = (): Unmaskable => new Unmaskable('it is not valid CSV');
const noHeader = (): Unmaskable =>
  new Unmaskable('it is a table without a header that says which columns are personal');

/** Takes a table's rows, and gives their cells to the rewriter under the names of their columns. */
class Table {
  #header: string[] | undefined;
  #subject: Subject | undefined;
  #rows = 0;
  #rowStart = 0;

  /** With `awaitsHeader`, the rows above the first personal header are a title. */
  constructor(
    private readonly rewriter: Rewriter,
    private readonly job: Job,
    private readonly awaitsHeader: boolean,
  ) {}

  get isUnreadable(): boolean {
    return isUnreadable(this.#header ?? [], this.job.fields);
  }

  addRow(cells: string[], end: number): void {
    const { fields } = this.job;
    const header = this.#header;
    if (header && cells.slice(header.length).some(Boolean))
      throw new Unmaskable('a row has more cells than the header');
    this.#addCells(cells, end);
    if (header) return;
    const isSparse = cells.filter(Boolean).length < 2;
    if (!isSparse && holdsData(cells, fields)) throw noHeader();
    const isTitle = (this.awaitsHeader || isSparse) && !isPersonalHeader(cells, fields);
    if (isTitle && ++this.#rows < HEADER_ROWS) return;
    this.#header = cells;
    this.#subject = subjectOf(cells, fields);
  }

  /** The parser gives no offsets of cells, so they are found again in the row's text. */
  #addCells(cells: string[], end: number): void {
    const { rewriter } = this;
    const row = rewriter.slice(this.#rowStart, end);
    let at = row.search(/[^\r\n]|$/);
    rewriter.open('row');
    rewriter.record.declared = this.#subject;
    cells.forEach((cell, column) => {
      const quotes = row[at] === '"' ? 1 : 0;
      const raw = quotes ? cell.replaceAll('"', '""') : cell;
      if (!row.startsWith(raw, at + quotes)) throw invalid();
      rewriter.value(this.#header?.[column] ?? '', this.#rowStart + at + quotes, raw);
      at += raw.length + 2 * quotes + 1;
    });
    rewriter.close(end);
    this.#rowStart = end;
  }
}

export async function* maskCsv(chunks: Chunks, job: Job, head: string): AsyncGenerator<Buffer> {
  const rewriter = new Rewriter(job, CSV_ESCAPES);
  const delimiter = personalDelimiter(head, job.fields);
  const table = new Table(rewriter, job, delimiter !== undefined);
  const parser = new Parser({
    delimiter: delimiter ?? commonestDelimiter(head),
    encoding: 'latin1',
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_column_count: true,
    relax_quotes: true,
    skip_empty_lines: true,
    on_record: (cells: string[], { bytes }) => void table.addRow(cells, bytes),
  });
  // The parser's own message would quote the document.
  const failure = finished(parser.resume()).then(
    () => undefined,
    (error: unknown) => (error instanceof Unmaskable ? error : invalid()),
  );
  const { count } = job;

  function masked(isEnd: boolean): Buffer {
    const bytes = rewriter.take(isEnd);
    // Beside an email address, a column that we cannot read may well hold the name.
    if (job.count > count && table.isUnreadable) throw noHeader();
    return bytes;
  }

  for await (const chunk of chunks) {
    rewriter.append(chunk.toString('latin1'));
    if (await new Promise((resolve) => parser.write(chunk, resolve))) break;
    yield masked(false);
  }
  parser.end();
  const error = await failure;
  if (error) throw error;
  yield masked(true);
}
