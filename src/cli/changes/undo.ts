import { Command } from 'commander';
import { chooseJournal } from '../../agent/undo/journal.js';
import { type UndoOptions, runUndo } from '../../agent/undo/run.js';
import { reasonLines } from '../../agent/undo/words.js';
import { EXIT } from '../../base/errors.js';
import { count, printable } from '../../base/text.js';
import { sandboxFlags } from '../../config/repeat-flags.js';
import { selectChanges } from '../../journal/select.js';
import { commandFor } from '../../journal/summary.js';
import { withNamedInstance } from '../../openshell/named-instance.js';
import { withExamples } from '../help.js';
import { heading, print, ui } from '../terminal.js';
import { type ChangeFlags, choiceOf, withRunChoice } from './choice.js';

const indented = (lines: string[]): string => lines.map((line) => `  ${printable(line)}`).join('\n');

async function undo(ids: string[], flags: ChangeFlags & UndoOptions): Promise<void> {
  const journal = await chooseJournal(flags, ui);
  const chosen = selectChanges(journal.runs, journal.changes, choiceOf(ids, flags)).filter(
    ({ undone }) => !undone,
  );
  if (chosen.length === 0) return print('There is nothing to undo.');
  const showPlan = (lines: string[]): void => print(heading('Plan, newest first'), indented(lines));
  const { run, changes, left } = await runUndo(journal, chosen, withNamedInstance(flags), ui, showPlan);
  if (left.size > 0) process.exitCode = EXIT.verdict;
  if (flags.dryRun) return print('This was a dry run. Nothing was changed.');

  print(`Undid ${changes.length - left.size} of ${count(changes.length, 'change')}.`);
  const lines = changes.flatMap(({ id, what }) =>
    left.has(id) ? [`${id}  ${what}`, ...reasonLines(left.get(id))] : [],
  );
  if (run && lines.length > 0) print(heading('Left as it is'), indented(lines));
  if (
    !flags.force &&
    [...left.values()].flat().some((reason) => /has been changed since$|would go with it$/.test(reason))
  )
    print('To overwrite what has been changed since, add --force.');
  if (run && left.size < changes.length)
    print(printable(`To take this undo back: ${commandFor('undo', run, sandboxFlags(flags))}`));
}

export function command(): Command {
  const base = new Command('undo')
    .description('Put back what changes replaced, newest first. Exits with 3 if something is left')
    .argument('[id...]', 'changes from "b2c changes list"');
  return withExamples(
    withRunChoice(base, 'last')
      .option('--dry-run', 'show the plan, and change nothing')
      .option('-y, --yes', 'do not ask')
      .option('--force', 'also overwrite what someone has changed since'),
    'b2c changes undo --dry-run',
    'b2c changes undo --run last',
    'b2c changes undo 3fa9c1d2-4 --yes',
  ).action(undo);
}
