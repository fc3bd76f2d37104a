import { count, shellCommand, truncate } from '../base/text.js';
import { changesOf } from './changes.js';
import type { Change, Run } from './model.js';

const MAX_LISTED = 8;
const MAX_WIDTH = 200;

/** A command about one run, for the user to type. `flags` choose its journal and its instance. */
export function commandFor(verb: 'list' | 'undo', run: string, flags: readonly string[]): string {
  return shellCommand(['b2c', 'changes', verb, '--run', run, ...flags]);
}

/** What a change's words leave out: whether it can be taken back, or has been. */
export function remarkOn({
  undone,
  reason,
  writes,
}: Pick<Change, 'undone' | 'reason' | 'writes'>): string | undefined {
  const loses = writes.find((write) => write.loses)?.loses;
  if (undone) return 'undone';
  if (reason) return `cannot be undone: ${reason}`;
  return loses && `an undo does not bring back ${loses}`;
}

export function lineOf(change: Change): string {
  const remark = remarkOn(change);
  return remark ? `${change.what} [${remark}]` : change.what;
}

/** How a run ends: what it changed, and the command that undoes it. */
export function summaryOf(
  run: Run,
  flags: readonly string[],
  shown: (line: string, writes: Change['writes']) => string = (line) => line,
): [string, string[]] | undefined {
  const changes = changesOf([run]);
  // Only the last try counts, as a client tries again once it has renewed its token.
  const deletes = new Map(
    run.writes.filter(({ method }) => method === 'DELETE').map((write) => [write.url, write]),
  );
  const refused = [...deletes.values()].filter(
    ({ outcome, status = 404 }) => outcome === 'none' && status !== 404,
  );
  if (changes.length + refused.length === 0) return undefined;
  const lines = changes
    .slice(0, MAX_LISTED)
    .map((change) => truncate(shown(lineOf(change), change.writes), MAX_WIDTH));
  if (changes.length > MAX_LISTED)
    lines.push(`and ${changes.length - MAX_LISTED} more: ${commandFor('list', run.id, flags)}`);
  if (refused.length > 0)
    lines.push(
      `The server refused ${count(refused.length, 'delete')}, which the client may not have reported.`,
    );
  if (changes.some(({ writes }) => writes.some(({ items }) => items.length > 0)))
    lines.push(`To undo: ${commandFor('undo', run.id, flags)}`);
  return [`Run ${run.id} made ${count(changes.length, 'change')}:`, lines];
}
