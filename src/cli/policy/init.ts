import { Command } from 'commander';
import { withExamples } from '../help.js';
import { type InstanceFlags, withInstanceOptions } from '../options/instance.js';
import { heading, print, printJson } from '../terminal.js';

async function run(flags: InstanceFlags & { user?: boolean; json?: boolean }): Promise<void> {
  const { file, text } = (await import('../../agent/first-guardrails.js')).initGuardrails(flags);
  if (flags.json) return printJson({ file });
  const settings = text.split('\n').filter((line) => !/^\s*(#|$)/.test(line));
  const next = flags.user ? 'Read it and adjust it.' : 'Read it, adjust it and commit it.';
  print(
    heading(`Wrote ${file}`),
    '',
    ...settings.map((line) => `  ${line}`),
    '',
    `${next} \`b2c policy show\` lists the limits in force.`,
  );
}

export function command(): Command {
  const init = new Command('init')
    .summary('Write a first guardrails.yaml, with limits that nothing can loosen')
    .description(
      'Write .openshell/guardrails.yaml from your dw.json: production and staging read-only and masked, and ' +
        'writes only to what is configured. It never overwrites a file.',
    )
    .option('--user', 'write your own file, which holds in all your projects')
    .option('--json', 'print {file} as JSON')
    .action(run);
  return withExamples(withInstanceOptions(init), 'b2c policy init', 'b2c policy init --user');
}
