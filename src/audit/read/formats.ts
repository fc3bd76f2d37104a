// Blocks of entries as pieces of text. An agent chooses much of that text, so each format escapes it.
import { stringify } from 'csv-stringify/sync';
import { printable, printableJson } from '../../base/text.js';
import type { AuditEntry } from '../entry.js';
import { weightOf } from '../flood.js';
import { isJournals } from '../requests.js';
import { toOcsf } from './ocsf.js';
import { formatTime } from '../time.js';

type Blocks = Iterable<AuditEntry[]>;

export function* jsonLines(
  blocks: Blocks,
  convert = (entry: AuditEntry): object => entry,
): Generator<string> {
  for (const block of blocks) yield block.map((entry) => `${printableJson(convert(entry))}\n`).join('');
}

function* jsonArray(blocks: Blocks): Generator<string> {
  let before = '[\n';
  for (const block of blocks) {
    yield before + block.map(printableJson).join(',\n');
    before = ',\n';
  }
  yield before === ',\n' ? '\n]\n' : '[]\n';
}

const COLUMNS = [
  'seq',
  'time',
  'timestamp_ms',
  'source',
  'actor',
  'action',
  'outcome',
  'outcome_detail',
  'count',
  'duration_ms',
  'params_json',
  'mac',
];

function* csv(blocks: Blocks): Generator<string> {
  const options = {
    columns: COLUMNS,
    record_delimiter: 'windows',
    escape_formulas: true,
    // Where a spreadsheet splits at semicolons, the text after one would start a cell of its own.
    cast: { string: (text: string) => printable(text).replace(/(?<=;[\s"]*|^\s+)[=+@-]/g, "'$&") },
    quoted_match: ';',
  } as const;
  yield stringify([], { ...options, header: true });
  for (const block of blocks) {
    const rows = block.map((entry) => ({
      ...entry,
      time: new Date(entry.timestamp_ms).toISOString(),
      count: weightOf(entry),
    }));
    yield stringify(rows, options);
  }
}

export const EXPORT_FORMATS = {
  ocsf: (blocks: Blocks, logName: string): Generator<string> =>
    jsonLines(blocks, (entry) => toOcsf(entry, logName)),
  csv,
  json: jsonArray,
};

/** A table for people. It is printed as it is read, so the actor's column is as wide as the first block needs. */
export function* table(blocks: Blocks): Generator<string> {
  let width = 0;
  const row = (seq: string, time: string, outcome: string, actor: string, what: string): string =>
    `${printable([seq.padStart(6), time.padEnd(19), outcome.padEnd(7), actor.padEnd(width), what].join('  '))}\n`;
  for (const block of blocks) {
    if (width === 0) {
      width = Math.min(32, Math.max('ACTOR'.length, ...block.map(({ actor }) => actor.length)));
      yield row('#', 'TIME (UTC)', 'OUTCOME', 'ACTOR', 'ACTION');
    }
    const rows = block.map((entry) => {
      const times = weightOf(entry) > 1 ? `  ×${weightOf(entry)}` : '';
      const { action, status, outcome_detail: detail, run, person } = entry;
      const origin = run && `[${isJournals(entry) ? "journal's own, " : ''}run ${run} by ${person}]`;
      const what = [action + times, status && `→ ${status}`, detail && `(${detail})`, origin]
        .filter(Boolean)
        .join('  ');
      return row(String(entry.seq), formatTime(entry.timestamp_ms), entry.outcome, entry.actor, what);
    });
    yield rows.join('');
  }
}
