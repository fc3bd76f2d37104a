import renderScript from '../../../templates/setup.sh.hbs';
import { AGENT_VARIABLES } from '../../catalog/agents/built-in.js';
import { providerKindOf } from '../../catalog/providers.js';
import { credentialsOf } from '../../config/sandbox-env.js';
import type { Instance } from '../../config/types.js';
import { shellCommand, shellQuote } from '../../base/text.js';
import { openshellCommand, probeArguments } from '../gateway/client.js';
import { LABEL, ownerLabels } from '../gateway/labels.js';
import { EMPTY_GATEWAY, plan } from '../plan/plan.js';
import type { Step } from '../plan/step.js';
import type { Wanted } from '../wanted/wanted.js';
import { checkedDigests } from './checked-digests.js';
import { providerOf } from './providers.js';

/** The script learns its user when it runs, so that everyone generates the same bytes. */
const OWNER = '$owner';

function word(text: string): string {
  const isOwner = text === `${LABEL.user}=${OWNER}`;
  return isOwner ? `"${text}"` : shellQuote(text);
}

/** A long command gets one line for each flag. */
function commandLines(argv: readonly string[]): string[] {
  const words = argv.map(word);
  if (words.join(' ').length < 140) return [words.join(' ')];
  const lines: string[] = [];
  for (const each of words) {
    if (lines.length === 0 || each.startsWith('--')) lines.push(lines.length === 0 ? each : `  ${each}`);
    else lines.push(`${lines.pop()} ${each}`);
  }
  return lines.map((line, index) => (index < lines.length - 1 ? `${line} \\` : line));
}

/** A step's command, with what makes it safe to run twice. */
function guarded({ kind, subject, argv, secret }: Step, openshell: string, name: string): string[] {
  const lines = commandLines(argv ?? []);
  const around = (start: string, end = ''): string[] => `${start}${lines.join('\n')}${end}`.split('\n');
  switch (kind) {
    case 'build-image':
      return around(`docker image inspect ${subject} >/dev/null 2>&1 || `);
    case 'import-profile':
      return around(`found ${openshell} profile export ${subject} || `);
    case 'create-provider':
      return around(`${secret}=$secret_${secret} `);
    case 'create-sandbox':
      return around('', ' || discard_failed_sandbox');
    case 'upload':
    case 'upload-settings':
      // An agent keeps its own state in its files, and the CLI's belong to the policy that the sandbox has.
      return around(
        `{ $existed && ${openshell} ${shellCommand(probeArguments(name, 'test', '-e', subject))} </dev/null; } || `,
      );
    default:
      return lines;
  }
}

/** setup.sh: the plan for an empty gateway. */
export function setupScript(wanted: Wanted, instance: Instance): string {
  const owner = ownerLabels(instance.settings, OWNER);
  const openshell = shellCommand(openshellCommand(wanted.options));
  const steps = plan(wanted, EMPTY_GATEWAY, { folder: '.', owner });
  const lines = (from: number, to?: number): string[] =>
    steps.slice(from, to).flatMap((step) => guarded(step, openshell, wanted.name));
  const firstCreate = steps.findIndex(({ kind }) => kind === 'create-provider' || kind === 'create-sandbox');
  const afterCreate = steps.findIndex(({ kind }) => kind === 'create-sandbox') + 1;
  const { broker } = wanted.options;
  // With the broker, the gateway must not keep the B2C secrets of an earlier sandbox of this name.
  const withheld = (broker ? credentialsOf(instance) : []).map(({ variable }) =>
    providerOf(wanted.name, providerKindOf(variable)),
  );
  return renderScript({
    name: wanted.name,
    broker,
    checked: checkedDigests(instance, wanted.policy.text),
    openshell,
    secrets: wanted.providers.map(({ variable, source = variable }) => ({
      variable,
      source,
      expansion: `\${${source}:-}`,
    })),
    agentVariables: AGENT_VARIABLES.join(' '),
    needsDocker: wanted.image.build !== undefined,
    selector: `"${Object.entries(owner)
      .map((pair) => pair.join('='))
      .join(',')}"`,
    create: [
      ...lines(0, firstCreate),
      '# A provider that an earlier run left is made anew. The gateway refuses if another sandbox uses it.',
      ...[...wanted.providers, ...withheld].map(
        ({ name }) =>
          `if found ${openshell} provider get ${name}; then ${openshell} provider delete ${name}; fi`,
      ),
      ...lines(firstCreate, afterCreate),
    ],
    finish: lines(afterCreate),
  });
}
