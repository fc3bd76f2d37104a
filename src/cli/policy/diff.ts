import { Command } from 'commander';
import { EXIT } from '../../base/errors.js';
import { formatDiff } from '../../policy/explain/changes.js';
import { type Change, diffPolicies } from '../../policy/openshell/diff/diff.js';
import { count, printable } from '../../base/text.js';
import { withExamples } from '../help.js';
import { policyFile } from './source.js';
import { print, printJson } from '../terminal.js';
import { readText } from '../../base/host/files.js';
import { diffGuardrails, isGuardrails } from '../../sandbox/guardrails-diff.js';

const asJson = ({ what, request }: Change): Change => ({ what, request });

async function run(
  oldFile: string,
  newFile: string,
  flags: { json?: boolean; verbose?: boolean },
): Promise<void> {
  const before = { path: oldFile, text: readText(oldFile) };
  const after = { path: newFile, text: readText(newFile) };
  const guardrails = [before, after].some(({ path, text }) => isGuardrails(path, text));
  const policies = guardrails
    ? undefined
    : diffPolicies(await policyFile(oldFile, { ...before, review: false }), await policyFile(newFile, after));
  const { widened, narrowed } = policies ?? diffGuardrails(before, after);
  const lines = (): string[] =>
    policies
      ? formatDiff(policies, flags.verbose)
      : [...widened.map(({ what }) => `+ ${what}`), ...narrowed.map(({ what }) => `- ${what}`)];
  if (widened.length > 0) process.exitCode = EXIT.verdict;
  if (flags.json) printJson({ widened: widened.map(asJson), narrowed: narrowed.map(asJson) });
  else if (widened.length + narrowed.length === 0) print('Both policies allow the same.');
  else
    print(
      ...lines().map(printable),
      '',
      `${count(widened.length, 'widening')}, ${count(narrowed.length, 'narrowing')}.`,
    );
}

export function command(): Command {
  const diff = new Command('diff')
    .description('What NEW allows that OLD did not, and the reverse. Exits with 3 if NEW allows more')
    .argument('<old>', 'an OpenShell policy file, or a guardrails.yaml')
    .argument('<new>', 'another')
    .option('--verbose', 'list every changed rule, with an example request')
    .option('--json', 'print {widened, narrowed} as JSON')
    .action(run);
  return withExamples(
    diff,
    'b2c policy diff <(git show main:.openshell/b2c-dev/policy.yaml) .openshell/b2c-dev/policy.yaml',
    'b2c policy diff <(git show main:.openshell/guardrails.yaml) .openshell/guardrails.yaml',
  );
}
