// Reading entries, a block at a time, so that memory does not grow with the log. Nothing here checks the chain.
import { existsSync } from 'node:fs';
import { Failure } from '../../base/errors.js';
import { count } from '../../base/text.js';
import type { Ui } from '../../base/ui.js';
import { type AuditEntry, type AuditEvent, OUTCOMES, type Outcome } from '../entry.js';
import { actionMatcher } from './glob.js';
import { readLines } from '../store/lines.js';
import { StatusReader } from '../store/statuses.js';
import type { LogFiles } from '../store/files.js';
import { isTime } from '../time.js';

/** Both times are included. Of several outcomes, actors or actions, any one matches. */
export interface Filter {
  since?: number;
  until?: number;
  outcome?: Outcome[];
  actor?: string[];
  action?: string[];
  run?: string;
}

export function parseEntry(line: string): AuditEntry | undefined {
  try {
    const entry = JSON.parse(line) as AuditEntry;
    const { source, actor, action, params_json, outcome_detail } = entry;
    const texts = [
      source,
      actor,
      action,
      params_json,
      outcome_detail ?? '',
      entry.run ?? '',
      entry.person ?? '',
    ];
    const isEntry =
      isTime(entry.timestamp_ms) &&
      typeof entry.seq === 'number' &&
      OUTCOMES.includes(entry.outcome) &&
      texts.every((text) => typeof text === 'string');
    return isEntry ? entry : undefined;
  } catch {
    return undefined;
  }
}

/** An event's parameters. Those of a tool call can be any JSON, or cut short. */
export function paramsOf(event: AuditEvent): Record<string, unknown> {
  try {
    return { ...(JSON.parse(event.params_json) as object) };
  } catch {
    return {};
  }
}

function anyOf(patterns = ['*']): (name: string) => boolean {
  const tests = patterns.map(actionMatcher);
  return (name) => tests.some((matches) => matches(name));
}

function matcher({
  since = 0,
  until = Infinity,
  outcome,
  actor,
  action,
  run,
}: Filter): (entry: AuditEntry) => boolean {
  const isActor = anyOf(actor);
  const isAction = anyOf(action);
  return (entry) =>
    entry.timestamp_ms >= since &&
    entry.timestamp_ms <= until &&
    (outcome?.includes(entry.outcome) ?? true) &&
    (run === undefined || entry.run === run) &&
    isActor(entry.actor) &&
    isAction(entry.action);
}

/** The entries that match, in the order in which they were stored. No block is empty. */
export function* findEntries(files: LogFiles, filter: Filter, ui: Pick<Ui, 'warn'>): Generator<AuditEntry[]> {
  const check = `Run \`b2c audit verify --name ${files.name}\`.`;
  if (!existsSync(files.log)) throw new Failure(`The audit log ${files.log} was deleted.`, check);
  const matches = matcher(filter);
  let damaged = 0;
  for (const { lines, unfinished } of readLines(files.log, 'utf8')) {
    const block: AuditEntry[] = [];
    for (const line of lines) {
      const entry = parseEntry(line);
      if (!entry && !unfinished) damaged += 1;
      if (entry && matches(entry)) block.push(entry);
    }
    const statuses = new StatusReader(files);
    for (const entry of block) statuses.fillIn(entry);
    statuses.close();
    if (block.length > 0) yield block;
  }
  if (damaged > 0) ui.warn(`Left out ${count(damaged, 'damaged line')} of the log. ${check}`);
}
