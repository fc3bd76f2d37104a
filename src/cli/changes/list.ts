import { Command } from 'commander';
import { chooseJournal } from '../../agent/undo/journal.js';
import { formatTime } from '../../audit/time.js';
import { printable } from '../../base/text.js';
import { sandboxFlags } from '../../config/repeat-flags.js';
import { selectChanges } from '../../journal/select.js';
import { commandFor, lineOf } from '../../journal/summary.js';
import { withExamples } from '../help.js';
import { columns, heading, print, printJson, ui } from '../terminal.js';
import { type ChangeFlags, noChanges, withRunChoice } from './choice.js';

const MAX_UNDO_ROWS = 5;

async function list(flags: ChangeFlags): Promise<void> {
  const { name, runs, changes } = await chooseJournal(flags, ui);
  const chosen = selectChanges(runs, changes, flags);
  if (flags.json) {
    for (const { id, run, timestamp_ms, what, undoable, undone, reason } of chosen)
      printJson({ id, run, timestamp_ms, what, undoable, undone, reason });
    return;
  }
  if (chosen.length === 0) ui.step(noChanges(name));
  for (const { id, person, started_ms, undoes } of runs) {
    const rows = chosen
      .filter(({ run }) => run === id)
      .map((change) => [change.id, formatTime(change.timestamp_ms).slice(11), lineOf(change)]);
    if (rows.length === 0) continue;
    print(heading(`${undoes ? 'Undo' : 'Run'} ${id} by ${person}, ${formatTime(started_ms)} UTC`));
    // An undo can take many small writes, which would bury the runs around it.
    const isFolded = undoes && flags.run === undefined && rows.length > MAX_UNDO_ROWS;
    print(
      isFolded
        ? printable(`  ${rows.length} changes: ${commandFor('list', id, sandboxFlags(flags))}`)
        : columns(rows).join('\n'),
    );
  }
}

export function command(): Command {
  const base = new Command('list').description('List what agents changed in B2C Commerce, run by run');
  return withExamples(
    withRunChoice(base, 'all').option('--json', 'print one change per line'),
    'b2c changes list',
    'b2c changes list --run last --json',
  ).action(list);
}
