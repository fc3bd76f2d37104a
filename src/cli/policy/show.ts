import { Command } from 'commander';
import { documentOverview, policyOverview } from '../../policy/explain/overview.js';
import { withExamples } from '../help.js';
import { type SourceFlags, configuredPolicy, givenPolicy, withPolicySource } from './source.js';
import { columns, heading, print, printJson } from '../terminal.js';

async function run(flags: SourceFlags & { json?: boolean }): Promise<void> {
  const overview =
    flags.policy !== undefined
      ? documentOverview(await givenPolicy(flags.policy, flags))
      : policyOverview(configuredPolicy(flags));
  const sections = overview.filter(({ rows }) => rows.length > 0);
  if (flags.json) printJson({ sections });
  else
    print(sections.map(({ title, rows }) => [heading(title), '', ...columns(rows)].join('\n')).join('\n\n'));
}

export function command(): Command {
  const show = new Command('show')
    .description('What the sandbox can do, by service, and where each secret may go')
    .option('--json', 'print the sections and their rows as JSON')
    .action(run);
  return withExamples(
    withPolicySource(show),
    'b2c policy show --safety-level NO_DELETE',
    'b2c policy show --policy .openshell/b2c-dev/policy.yaml',
  );
}
