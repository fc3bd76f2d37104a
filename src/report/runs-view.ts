// Each run with its changes and their diffs. The page has a budget for those, and says where it ran out.
import { formatTime } from '../audit/time.js';
import { count, printable, truncate } from '../base/text.js';
import type { Diff } from '../journal/diff.js';
import type { Change, Run } from '../journal/model.js';
import { remarkOn } from '../journal/summary.js';
import type { RunTotals, Runs } from './runs.js';
import { cell, number } from './text.js';

const BUDGET = { changes: 5000, lines: 40_000 };
const MAX_LINES_OF_A_CHANGE = 2000;
const MAX_LINES_OF_A_DIFF = 200;
const MAX_WIDTH = 300;
/** A run with more changes gets a list that scrolls by itself. */
const SHORT_RUN = 25;
/** The newest run shows its first diffs unasked, as far as they are this short together. */
const OPEN_LINES = 14;
const KINDS: Partial<Record<string, string>> = { '+': 'added', '-': 'removed', '@': 'dim' };

export interface JournalSource {
  runs: readonly Run[];
  changes: readonly Change[];
  diffsOf: (change: Change) => AsyncIterable<Diff>;
}

type Budget = typeof BUDGET & { open: number };

function lineView(line: string): object {
  const text = truncate(line.replace(/\r$/, '').replaceAll('\t', '    '), MAX_WIDTH);
  return { kind: KINDS[line.charAt(0)] ?? 'same', text: printable(text) };
}

async function changeView(change: Change, journal: JournalSource, budget: Budget): Promise<object> {
  const diffs: object[] = [];
  let used = 0;
  let isCut = budget.lines <= 0;
  for await (const { name, lines } of isCut ? [] : journal.diffsOf(change)) {
    const isFull = used >= Math.min(budget.lines, MAX_LINES_OF_A_CHANGE);
    isCut ||= isFull || lines.length > MAX_LINES_OF_A_DIFF;
    if (isFull) break;
    diffs.push({ name: cell(name), lines: lines.slice(0, MAX_LINES_OF_A_DIFF).map(lineView) });
    used += 1 + Math.min(lines.length, MAX_LINES_OF_A_DIFF);
  }
  budget.lines -= used;
  const isOpen = used > 0 && used <= budget.open;
  if (isOpen) budget.open -= used;
  return {
    id: cell(change.id),
    time: formatTime(change.timestamp_ms).slice(11),
    what: cell(change.what),
    remark: cell(remarkOn(change) ?? ''),
    tone: change.undone ? 'good' : 'gap',
    hasBody: used > 0 || isCut,
    diffs,
    isCut,
    isOpen,
  };
}

async function runView(totals: RunTotals, journal: JournalSource, budget: Budget): Promise<object> {
  const { id, person, first, last, allowed, denied, denials } = totals;
  const all = journal.changes.filter(({ run }) => run === id);
  const shown = all.slice(0, budget.changes);
  budget.changes -= shown.length;
  const changes: object[] = [];
  for (const change of shown) changes.push(await changeView(change, journal, budget));
  if (shown.length > 0) budget.open = 0;
  return {
    id: cell(id),
    kind: journal.runs.find((run) => run.id === id)?.undoes ? 'Undo' : 'Run',
    person: cell(person),
    from: formatTime(first),
    to: formatTime(last).slice(11),
    allowed: number(allowed),
    denied: denied > 0 ? number(denied) : '',
    total: all.length > 0 ? count(all.length, 'change').replace(/^\d+/, number(all.length)) : '',
    changes,
    isLong: shown.length > SHORT_RUN,
    omitted: all.length > shown.length ? number(all.length - shown.length) : '',
    canUndo: all.some(({ undoable, undone }) => undoable && !undone),
    denials: [...denials].map(([action, reason]) => ({ action: cell(action), reason: cell(reason) })),
  };
}

/** Newest first. */
export async function runsView(
  runs: Runs,
  journal: JournalSource,
): Promise<{ list: object[]; omitted: number }> {
  const budget = { ...BUDGET, open: OPEN_LINES };
  const list: object[] = [];
  for (const totals of [...runs.byId.values()].reverse()) list.push(await runView(totals, journal, budget));
  return { list, omitted: runs.omitted };
}
