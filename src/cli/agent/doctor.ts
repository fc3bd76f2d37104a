import { Command } from 'commander';
import type { Check } from '../../agent/doctor/check.js';
import type { ManageChoices } from '../../sandbox/backend.js';
import { EXIT } from '../../base/errors.js';
import { count } from '../../base/text.js';
import { withGateway } from '../options/gateway.js';
import { withExamples } from '../help.js';
import { withInstanceOptions } from '../options/instance.js';
import { columns, heading, print, printJson } from '../terminal.js';

const TITLES: Record<Check['name'], string> = {
  configuration: 'Configuration',
  level: 'Safety level',
  state: 'State folder',
  git: 'Git',
  docker: 'Docker',
  openshell: 'OpenShell',
  gateway: 'Gateway',
  embedded: 'Embedded sandbox',
  landlock: 'Landlock',
  proxy: 'Company proxy',
};

function rows({ name, status, detail, fix }: Check): string[][] {
  const lines = (fix ? `${detail}\nFix: ${fix}` : detail).split('\n');
  return lines.map((line, index) => (index === 0 ? [status, TITLES[name], line] : ['', '', line]));
}

async function run(flags: ManageChoices & { json?: boolean }): Promise<void> {
  const checks = await (await import('../../agent/doctor/doctor.js')).diagnose(flags);
  const total = (wanted: Check['status']): number => checks.filter(({ status }) => status === wanted).length;
  const ok = total('failed') === 0;
  if (!ok) process.exitCode = EXIT.verdict;
  if (flags.json) return printJson({ ok, checks });
  const summary = `${count(total('failed'), 'problem')}, ${count(total('warning'), 'warning')}.`;
  print(heading('Checks'), '', ...columns(checks.flatMap(rows)), '', summary);
}

export function command(): Command {
  const doctor = new Command('doctor')
    .summary('Check all that a sandbox needs, with a fix for each problem')
    .description(
      "Check the configuration, git, Docker, OpenShell, its gateway and the embedded sandbox's needs. " +
        'It changes nothing, and exits with 3 if a check fails.',
    );
  return withExamples(
    withInstanceOptions(withGateway(doctor)).option('--json', 'print the result as JSON').action(run),
    'b2c agent doctor',
    'b2c agent doctor --instance staging --gateway team --json',
  );
}
