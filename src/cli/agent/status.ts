import { Command } from 'commander';
import type { ManageChoices, SandboxStatus } from '../../sandbox/backend.js';
import { EXIT } from '../../base/errors.js';
import { count, printable } from '../../base/text.js';
import { withGateway } from '../options/gateway.js';
import { withExamples } from '../help.js';
import { withInstanceOptions } from '../options/instance.js';
import { columns, heading, print, printError, printJson, ui } from '../terminal.js';

const POLICY_LINES = 10;

function row({
  name,
  kind,
  gateway,
  workspace,
  instance,
  safetyLevel,
  editedPolicy,
  state,
  drift,
  error,
}: SandboxStatus): string[] {
  const kinds = [...new Set(drift.map((each) => each.kind)), ...(error ? ['unknown'] : [])];
  const place = [gateway, workspace && `workspace ${workspace}`].filter(Boolean).join(', ');
  const where = kind === 'embedded' ? kind : `OpenShell${place ? ` (${place})` : ''}`;
  const level = `${safetyLevel ?? '-'}${editedPolicy ? ', edited' : ''}`;
  return [name, where, instance ?? '-', level, state, kinds.join(', ') || 'none'];
}

function details({ name, kind, drift, notes }: SandboxStatus): string[] {
  const lines = drift.flatMap(({ what, fix, changes = [] }) => [
    what,
    ...(changes.length > 0 ? ['  The fix would change:'] : []),
    ...changes.slice(0, POLICY_LINES).map((change) => `    ${change}`),
    ...(changes.length > POLICY_LINES
      ? [`    and ${count(changes.length - POLICY_LINES, 'more line')}, which --json has`]
      : []),
    `  Fix: ${fix}`,
  ]);
  lines.push(...notes);
  const title = kind === 'embedded' ? `${name} (embedded)` : name;
  return lines.length > 0 ? ['', heading(title), '', ...lines.map((line) => `  ${printable(line)}`)] : [];
}

function printTable(statuses: SandboxStatus[]): void {
  if (statuses.length === 0)
    return print('There is no sandbox. Make one with `b2c setup openshell` or `b2c agent run`.');
  print(
    heading(count(statuses.length, 'sandbox', 'sandboxes')),
    '',
    ...columns([['Name', 'Runs in', 'Instance', 'Level', 'State', 'Drift'], ...statuses.map(row)]),
    ...statuses.flatMap(details),
  );
}

async function run(flags: ManageChoices & { json?: boolean }): Promise<void> {
  const statuses = await (await import('../../agent/status.js')).statusOf(flags, ui);
  const drifted = statuses.some(({ drift }) => drift.length > 0);
  const sandboxes = statuses.map(({ error, ...rest }) => ({
    ...rest,
    error: error && { message: error.message, hint: error.hint },
  }));
  if (flags.json) printJson({ drifted, sandboxes });
  else printTable(statuses);
  const errors = new Set(statuses.flatMap(({ error }) => error ?? []));
  for (const error of errors) {
    const names = statuses.flatMap((status) => (status.error === error ? status.name : []));
    printError(`${names.join(', ')}: ${error.message}`, error.hint);
  }
  process.exitCode = [...errors][0]?.exitCode ?? (drifted ? EXIT.verdict : EXIT.ok);
}

export function command(): Command {
  const status = new Command('status')
    .summary("List this project's sandboxes, and what has drifted")
    .description(
      "List this project's sandboxes with their level and state, and say where policy, secrets or image have " +
        'drifted from the configuration. It changes nothing, and exits with 3 on drift.',
    )
    .option('--name <name>', 'only this sandbox (default: all, or those of --instance)');
  return withExamples(
    withInstanceOptions(withGateway(status)).option('--json', 'print the result as JSON').action(run),
    'b2c agent status',
    'b2c agent status --instance staging --json',
    'b2c agent status --name b2c-dev --gateway team',
  );
}
