import { Command } from 'commander';
import { count } from '../../base/text.js';
import { requireConsent } from '../../base/ui.js';
import { readClientFile, saveClientFile } from '../../mcp/wrap/client-file.js';
import { planUnwrap } from '../../mcp/wrap/unwrap.js';
import { withExamples } from '../help.js';
import { print, ui } from '../terminal.js';
import { type FileFlags, changeLines, chosenEntries, titleOf, withFileOptions } from './client-file.js';

async function unwrap(given: string, flags: FileFlags): Promise<void> {
  const file = readClientFile(given);
  const steps = planUnwrap(file, chosenEntries(file, flags));
  if (steps.length === 0) return print('Nothing to change: no server is wrapped.');
  for (const step of steps) print(titleOf(step.entry), ...changeLines(step), '');
  if (flags.dryRun) return ui.step('This was a dry run, so nothing was changed.');
  const servers = count(steps.length, 'server');
  await requireConsent(ui, `Let ${servers} run unconfined again?`, flags.yes);
  saveClientFile(
    file,
    steps.flatMap(({ edits }) => edits),
  );
  print(`Restored ${servers}. Restart your client.`);
}

export function command(): Command {
  return withExamples(
    withFileOptions(new Command('unwrap')).description(
      'Undo mcp wrap, and keep all else that has changed in the file',
    ),
    'b2c mcp unwrap .mcp.json',
    'b2c mcp unwrap .vscode/mcp.json --server git',
  ).action(unwrap);
}
