// What the policy commands judge: the configuration, or a policy file.
import { type Command, Option } from 'commander';
import { loadInstance } from '../../config/load.js';
import { readText } from '../../base/host/files.js';
import { buildPolicy } from '../../policy/access.js';
import type { PolicyDocument } from '../../policy/openshell/document.js';
import { embeddedLogins, policyInput } from '../../sandbox/input.js';
import type { AccessPolicy } from '../../policy/model.js';
import { reviewPolicy } from '../../policy/openshell/review.js';
import { chooseLevel } from '../../base/levels.js';
import { type InstanceFlags, withInstanceOptions } from '../options/instance.js';
import { ui } from '../terminal.js';

export interface SourceFlags extends InstanceFlags {
  policy?: string;
}

export function withPolicySource(command: Command): Command {
  const policy = new Option(
    '--policy <file>',
    'judge this OpenShell policy file in place of the configuration',
  );
  return withInstanceOptions(command.addOption(policy.conflicts(['safetyLevel', 'allowHost'])));
}

export function configuredPolicy(flags: InstanceFlags): AccessPolicy {
  const instance = loadInstance(flags);
  const { level, warnings } = chooseLevel({ flag: flags.safetyLevel, configured: instance.safety.level });
  const logins = embeddedLogins(instance);
  const policy = buildPolicy(policyInput(instance, { level, extraHosts: flags.allowHost ?? [], logins }));
  for (const warning of [...instance.warnings, ...warnings, ...policy.warnings]) ui.warn(warning);
  return policy;
}

/** With `review`, warns of what a gateway would refuse in the file and of what turns protection off. */
export async function policyFile(file: string, { review = true } = {}): Promise<PolicyDocument> {
  const text = readText(file);
  const { readPolicy } = await import('../../policy/openshell/parse/parse.js');
  const policy = readPolicy(text, file);
  if (review) {
    for (const refusal of policy.refusals()) ui.warn(`A gateway would refuse ${refusal}`);
    for (const warning of reviewPolicy(policy.document)) ui.warn(warning);
  }
  return policy.document;
}
