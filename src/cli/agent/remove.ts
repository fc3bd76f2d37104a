import { Command } from 'commander';
import type { Removal, RemoveFlags } from '../../agent/remove.js';
import { UsageError } from '../../base/errors.js';
import { shellCommand } from '../../base/text.js';
import { withGateway } from '../options/gateway.js';
import { withExamples } from '../help.js';
import { withInstanceOptions } from '../options/instance.js';
import { columns, heading, print, printJson, ui } from '../terminal.js';

function printRemoval({ name, steps, kept }: Removal, { dryRun, forget }: RemoveFlags): void {
  if (steps.length === 0) return print(`There is nothing to remove for ${name}.`);
  if (dryRun) {
    const lines = steps.flatMap(({ what, argv }) => [[what], ...(argv ? [[`  ${shellCommand(argv)}`]] : [])]);
    return print(
      heading(`${forget ? 'Forgetting' : 'Removing'} ${name} (dry run)`),
      '',
      ...columns(lines),
      '',
      'Nothing was changed. The audit log would be kept.',
    );
  }
  const rows = [
    ['Audit log kept', `b2c audit list --name ${name}`],
    ...(kept.journal
      ? [
          ['Changes can be undone', `b2c changes list --name ${name}`],
          ['Their journal kept', `${kept.journal} (it can hold customer data)`],
        ]
      : []),
    ...(kept.directory ? [['Generated files kept', kept.directory]] : []),
  ];
  print(heading(`${forget ? 'Forgot' : 'Removed'} ${name}`), '', ...columns(rows));
}

async function run(argument: string | undefined, flags: RemoveFlags & { json?: boolean }): Promise<void> {
  const name = argument ?? flags.name;
  if (flags.name !== undefined && flags.name !== name)
    throw new UsageError(`Both ${name} and ${flags.name} are named.`, 'Remove one sandbox at a time.');
  const removal = await (await import('../../agent/remove.js')).removeSandbox({ ...flags, name }, ui);
  if (!flags.json) return printRemoval(removal, flags);
  const { steps } = removal;
  printJson({
    ...removal,
    dryRun: flags.dryRun === true,
    removed: steps.length > 0 && !flags.dryRun,
    steps: steps.map(({ kind, subject }) => ({ kind, subject })),
    commands: steps.flatMap(({ argv }) => (argv ? [argv] : [])),
  });
}

export function command(): Command {
  const remove = new Command('remove')
    .summary('Delete a sandbox and its stored secrets, and keep its audit log')
    .description(
      "Save a sandbox's log, then delete the sandbox with all files inside, its providers, and the home of the " +
        'embedded sandbox of that name. The audit log, the journal of changes and .openshell/<name>/ stay.',
    )
    .argument('[name]', "the sandbox (default: the instance's)")
    .option('--name <name>', 'the same as the argument');
  return withExamples(
    withInstanceOptions(withGateway(remove))
      .option('--dry-run', 'print what would be removed')
      .option('--no-sync', "do not save the gateway's log first")
      .option('--forget', "for a name that someone else's sandbox has taken: only drop this machine's record")
      .option('-y, --yes', 'do not ask')
      .option('--json', 'print the result as JSON')
      .action(run),
    'b2c agent remove --dry-run',
    'b2c agent remove b2c-dev',
    'b2c agent remove --instance staging --gateway team --yes',
  );
}
