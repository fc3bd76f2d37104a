// Stores one stretch of OpenShell's log, from wherever it is read.
import type { AuditEvent } from '../../audit/entry.js';
import { MAX_LINE } from '../../audit/store/lines.js';
import { type ChainedLog, openLog } from '../../audit/log.js';
import { paramsOf } from '../../audit/read/query.js';
import { logFiles } from '../../audit/store/files.js';
import { formatTime } from '../../audit/time.js';
import type { Ui } from '../../base/ui.js';
import { listAgreed } from '../records.js';
import { toAuditEvent, withoutCustomerData } from './event.js';
import { Overlap } from './overlap.js';
import { isCutShort, parseLogLine } from './text.js';

/** A sandbox's name, and that of its audit log. */
export interface LogTarget {
  name: string;
  log: string;
  /** When the sandbox was made, if that is known. Its log begins then. */
  createdAt?: number;
}

export interface SyncResult {
  file: string;
  added: number;
  /** Events that were stored already. */
  known: number;
  /** OpenShell's own messages, which are no audit events. */
  diagnostics: number;
  notUnderstood: number;
  /** The number of the first line that was not understood. */
  firstUnknown?: number;
  /** Whether events before this stretch may be missing. */
  gap: boolean;
}

export function emptyResult(log: string): SyncResult {
  return { file: logFiles(log).log, added: 0, known: 0, diagnostics: 0, notUnderstood: 0, gap: false };
}

/** Other writers wait while a batch is stored. */
const BATCH = 500;
/** A new sandbox's first line comes within this time. */
const FIRST_LINE_MS = 3000;
/** Stands for a line that is too long, or cut short. */
const UNREADABLE = '?';

async function* batchesOf(chunks: AsyncIterable<string> | Iterable<string>): AsyncGenerator<string[]> {
  let rest = '';
  for await (const chunk of chunks) {
    const lines = (rest + chunk).split('\n');
    rest = lines.pop() ?? '';
    if (rest.length > MAX_LINE) rest = UNREADABLE;
    for (let start = 0; start < lines.length; start += BATCH) yield lines.slice(start, start + BATCH);
  }
  yield [isCutShort(rest.trim()) ? UNREADABLE : rest];
}

/** The events among these lines and the time of the earliest line. The other lines are counted into `result`. */
function parseBatch(
  lines: string[],
  firstNumber: number,
  name: string,
  result: SyncResult,
): { events: AuditEvent[]; earliest: number } {
  const events: AuditEvent[] = [];
  let earliest = Infinity;
  for (const [index, text] of lines.entries()) {
    if (text.trim() === '') continue;
    const line = parseLogLine(text.trim());
    if (!line) result.firstUnknown ??= firstNumber + index;
    earliest = Math.min(earliest, line?.time ?? Infinity);
    if (line?.seen) events.push(toAuditEvent(line.seen, name));
    else if (line) result.diagnostics += 1;
    else result.notUnderstood += 1;
  }
  return { events, earliest };
}

/** Adds the events that are new to the log, and counts into `result`. Without any event, no log is created. */
export async function importStretch(
  { name, log: logName, createdAt }: LogTarget,
  chunks: AsyncIterable<string> | Iterable<string>,
  result: SyncResult,
  ui: Pick<Ui, 'warn'>,
): Promise<void> {
  const overlap = new Overlap(result.file);
  const isMasked = listAgreed().some((agreed) => agreed.name === name && agreed.input.customerData);
  let log: ChainedLog | undefined;
  let start = Infinity;
  let linesRead = 0;

  /** A stretch that begins after all that is stored may not begin where the last one ended. */
  function markGap([first, ...others]: AuditEvent[]): AuditEvent[] {
    const newest = overlap.newest ?? createdAt ?? Infinity;
    const isWhole = start <= (createdAt ?? -Infinity) + FIRST_LINE_MS;
    if (!first) return [];
    if (isWhole || start <= newest) return [first, ...others];
    result.gap = true;
    ui.warn(
      `There may be a gap from ${formatTime(newest)} to ${formatTime(start)} UTC: these lines do not overlap those stored before, and OpenShell does not say how many are missing.`,
    );
    return [
      { ...first, params_json: JSON.stringify({ gap_since_ms: newest, ...paramsOf(first) }) },
      ...others,
    ];
  }

  try {
    for await (const lines of batchesOf(chunks)) {
      const { events, earliest } = parseBatch(lines, linesRead + 1, name, result);
      linesRead += lines.length;
      start = Math.min(start, earliest);
      if (events.length === 0) continue;
      const isFirst = !log;
      log ??= await openLog(logName);
      overlap.cover(earliest);
      let fresh: AuditEvent[] = [];
      const size = await log.appendAll(() => {
        overlap.catchUp();
        fresh = events.filter((event) => !overlap.claim(event));
        if (isMasked) fresh = fresh.map(withoutCustomerData);
        return isFirst ? markGap(fresh) : fresh;
      });
      if (fresh.length > 0) overlap.skipTo(size);
      result.added += fresh.length;
      result.known += events.length - fresh.length;
    }
  } finally {
    await log?.close();
  }
}
