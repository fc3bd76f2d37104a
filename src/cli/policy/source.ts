// What the policy commands judge: the configuration, or a policy file.
import { type Command, Option } from 'commander';
import { loadInstance } from '../../config/load.js';
import { readText } from '../../base/host/files.js';
import { withNamedInstance } from '../../openshell/named-instance.js';
import type { PolicyDocument } from '../../policy/openshell/document.js';
import type { AccessPolicy } from '../../policy/model.js';
import { reviewPolicy } from '../../policy/openshell/review.js';
import { type InstanceFlags, withInstanceOptions } from '../options/instance.js';
import { ui } from '../terminal.js';
import { previewSandbox } from '../../agent/preview.js';
import { REMEMBERED } from '../../sandbox/level.js';

export interface SourceFlags extends InstanceFlags {
  policy?: string;
}

export function withPolicySource(command: Command): Command {
  const policy = new Option(
    '--policy <file>',
    'judge this OpenShell policy file in place of the configuration',
  );
  command.addOption(policy.conflicts(['safetyLevel', 'customerData', 'allowHost']));
  command.option('--name <name>', 'the sandbox whose last level counts (default: from the instance)');
  return withInstanceOptions(command);
}

export function configuredPolicy(flags: InstanceFlags): AccessPolicy {
  const { id, policy, levelSource, warnings } = previewSandbox(loadInstance(withNamedInstance(flags)), flags);
  for (const warning of warnings) ui.warn(warning);
  if (levelSource === REMEMBERED && policy.input.level !== 'NONE')
    ui.step(`${id.name} keeps ${policy.input.level} from its last run, until --safety-level says otherwise.`);
  return policy;
}

/** The policy of `--policy`. It is judged as it stands, with a warning where it exceeds a limit. */
export async function givenPolicy(file: string, flags: InstanceFlags): Promise<PolicyDocument> {
  const document = await policyFile(file);
  const { excessWarnings } = await import('../../agent/policy-excess.js');
  for (const warning of excessWarnings(file, document, flags)) ui.warn(warning);
  return document;
}

/** With `review`, warns of what a gateway would refuse in the file and of what turns protection off. */
export async function policyFile(
  file: string,
  { review = true, text = readText(file) } = {},
): Promise<PolicyDocument> {
  const { readPolicy } = await import('../../policy/openshell/parse/parse.js');
  const policy = readPolicy(text, file);
  if (review) {
    for (const refusal of policy.refusals()) ui.warn(`A gateway would refuse ${refusal}`);
    for (const warning of reviewPolicy(policy.document)) ui.warn(warning);
  }
  return policy.document;
}
