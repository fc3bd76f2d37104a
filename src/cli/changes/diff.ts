import { Command } from 'commander';
import { differOf } from '../../agent/undo/diffs.js';
import { chooseJournal } from '../../agent/undo/journal.js';
import { printable } from '../../base/text.js';
import { selectChanges } from '../../journal/select.js';
import { lineOf } from '../../journal/summary.js';
import { withExamples } from '../help.js';
import { heading, paint, print, ui } from '../terminal.js';
import { type ChangeFlags, choiceOf, noChanges, withRunChoice } from './choice.js';

const COLOURS: Partial<Record<string, (text: string) => string>> = {
  '+': paint.green,
  '-': paint.red,
  '@': paint.dim,
};

/** Tabs indent code, and a carriage return ends each line of a Windows file. All else that controls is escaped. */
function coloured(line: string): string {
  const text = line.replace(/\r$/, '').split('\t').map(printable).join('\t');
  return COLOURS[line.charAt(0)]?.(text) ?? text;
}

async function diff(ids: string[], flags: ChangeFlags): Promise<void> {
  const journal = await chooseJournal(flags, ui);
  const chosen = selectChanges(journal.runs, journal.changes, choiceOf(ids, flags));
  if (chosen.length === 0) return ui.step(noChanges(journal.name));
  const diffsOf = differOf(journal, flags);
  for (const change of chosen) {
    print(heading(`${change.id}  ${lineOf(change)}`));
    for await (const { name, lines, before, after } of diffsOf(change)) {
      const header = [`--- ${before ? name : '/dev/null'}`, `+++ ${after ? name : '/dev/null'}`];
      print([...header.map((line) => paint.bold(printable(line))), ...lines.map(coloured)].join('\n'));
    }
    print('');
  }
}

export function command(): Command {
  const base = new Command('diff')
    .description('Show what changes replaced: text as a unified diff, and JSON by field')
    .argument('[id...]', 'changes from "b2c changes list"');
  return withExamples(withRunChoice(base, 'last'), 'b2c changes diff', 'b2c changes diff 3fa9c1d2-4').action(
    diff,
  );
}
