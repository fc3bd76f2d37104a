import { Command } from 'commander';
import { EXIT, UsageError } from '../../base/errors.js';
import { MIB, readText } from '../../base/host/files.js';
import { type Answer, configurationChecker, documentChecker } from '../../policy/explain/check.js';
import type { ProgramRequest } from '../../policy/openshell/evaluate.js';
import { formatRequest, parseRequests, requestFromUrl } from '../../policy/explain/requests.js';
import { printable } from '../../base/text.js';
import { withExamples } from '../help.js';
import { type SourceFlags, configuredPolicy, givenPolicy, withPolicySource } from './source.js';
import { paint, print } from '../terminal.js';

interface Flags extends SourceFlags {
  requests?: string;
  binary?: string;
  json?: boolean;
}

function readRequests(method: string | undefined, url: string | undefined, flags: Flags): ProgramRequest[] {
  if (flags.requests && !method) return parseRequests(readText(flags.requests, 128 * MIB), flags.requests);
  if (!flags.requests && method && url) return [{ ...requestFromUrl(method, url), binary: flags.binary }];
  throw new UsageError('Give either a method and a URL, or --requests FILE.');
}

function inWords(request: ProgramRequest, { allowed, reason, remedy }: Answer, isBrief: boolean): string {
  const verdict = `${allowed ? paint.green.bold('allowed') : paint.red.bold('denied ')} ${printable(formatRequest(request))}`;
  if (isBrief) return `${verdict}: ${printable(reason)}`;
  return [
    verdict,
    `  Why: ${printable(reason)}.`,
    ...(remedy ? `  To allow it: ${remedy}`.split('\n').map(printable) : []),
  ].join('\n');
}

async function run(method: string | undefined, url: string | undefined, flags: Flags): Promise<void> {
  if (flags.binary !== undefined && flags.policy === undefined) {
    throw new UsageError('--binary needs --policy: only an OpenShell policy tells programs apart.');
  }
  const requests = readRequests(method, url, flags);
  const check =
    flags.policy !== undefined
      ? documentChecker(await givenPolicy(flags.policy, flags))
      : configurationChecker(configuredPolicy(flags));
  const isBatch = flags.requests !== undefined;
  const lines = requests.map((request) => {
    const answer = check(request);
    if (!isBatch && !answer.allowed) process.exitCode = EXIT.verdict;
    return flags.json
      ? JSON.stringify(isBatch ? { allowed: answer.allowed, reason: answer.reason } : answer)
      : inWords(request, answer, isBatch);
  });
  if (lines.length > 0) print(lines.join('\n'));
}

export function command(): Command {
  const check = new Command('check')
    .description('Would this request pass, and by which rule? Exits with 3 if not')
    .argument('[method]', 'the HTTP method')
    .argument('[url]', 'the whole URL')
    .option('--requests <file>', 'check each line of this JSON Lines file, and exit with 0')
    .option(
      '--binary <path>',
      'with --policy: the program that sends it (default: any that the policy lists)',
    )
    .option('--json', 'print one line of JSON for each request')
    .action(run);
  return withExamples(
    withPolicySource(check),
    'b2c policy check DELETE https://dev.example.com/s/-/dw/data/v25_6/code_versions/v1 --safety-level NO_DELETE',
    'b2c policy check --policy .openshell/b2c-dev/policy.yaml --requests requests.jsonl --json',
  );
}
