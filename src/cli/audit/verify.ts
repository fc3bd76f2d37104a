import { Command } from 'commander';
import { type LogFlags, chooseName, existingLog } from '../../agent/chosen-log.js';
import type { Link } from '../../audit/store/chain.js';
import { logFiles } from '../../audit/store/files.js';
import { type Verification, parseKeptHead, verifyLog } from '../../audit/read/verify.js';
import { EXIT } from '../../base/errors.js';
import { count, printable } from '../../base/text.js';
import { withLogChoice } from './choice.js';
import { withExamples } from '../help.js';
import { columns, paint, print, printJson, ui } from '../terminal.js';

interface Flags extends LogFlags {
  head?: Link;
  json?: boolean;
}

function show(name: string, { entries, file, problem, head = '', torn }: Verification): void {
  const amount = count(entries, 'entry', 'entries');
  if (problem) {
    const intact = entries > 0 ? [['Intact', `the first ${amount}`]] : [];
    print(
      paint.red.bold(printable(`${name} does not verify. ${problem}`)),
      ...columns([['File', file], ...intact]),
    );
    return;
  }
  print(
    paint.green.bold(printable(`${name} is intact: ${amount}.`)),
    ...columns([
      ['File', file],
      ['Head', head],
    ]),
  );
  if (torn) {
    ui.warn(
      'The last line is torn: a writer was stopped before it acknowledged that entry. The next append removes it.',
    );
  }
}

export function command(): Command {
  const base = new Command('verify').description(
    'Check that no entry was edited, removed, inserted or moved',
  );
  return withExamples(
    withLogChoice(base)
      .option(
        '--head <head>',
        'a head that this command printed earlier, which the log must still hold',
        parseKeptHead,
      )
      .option('--json', 'print the result as JSON'),
    'b2c audit verify',
    'b2c audit verify --json | jq -r .head > audit-head.txt',
    'b2c audit verify --head "$(cat audit-head.txt)"',
  ).action(async (flags: Flags) => {
    const name = await chooseName(flags, 'read', ui);
    // A kept head shows that the log existed, even where nothing of it is left.
    const result = verifyLog(flags.head ? logFiles(name) : existingLog(name), flags.head);
    if (result.lacksStatuses) ui.warn("The .statuses file is missing, so the servers' statuses are unknown.");
    if (flags.json) printJson(result);
    else show(name, result);
    if (!result.ok) process.exitCode = EXIT.verdict;
  });
}
