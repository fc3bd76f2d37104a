// Holds an OpenShell policy that a policy command was given to the limits, as setup would.
import { Failure } from '../base/errors.js';
import { loadGuardrails } from '../config/guardrails/load.js';
import type { Instance } from '../config/types.js';
import { projectDirectoryOf } from '../config/variables.js';
import { BROKER_HOST } from '../openshell/broker/route.js';
import { excessOf } from '../openshell/files/limit-excess.js';
import { MODEL_KEY } from '../policy/hosts.js';
import { type PolicyDocument, endpointsOf } from '../policy/openshell/document.js';
import type { Choices } from '../sandbox/model.js';
import { resolveSandbox } from '../sandbox/resolve.js';
import { readInstances } from './inventory.js';

/** The file is for the first instance whose host it opens, starting with the chosen one. */
export function excessWarnings(file: string, document: PolicyDocument, choices: Choices): string[] {
  if (loadGuardrails(projectDirectoryOf(choices)).ceilings.length === 0) return [];
  const { chosen, instances } = readInstances(choices);
  const hosts = endpointsOf(document).map(({ endpoint }) => endpoint.host?.toLowerCase());
  const isOpened = ({ knownAs }: Instance): boolean => knownAs.some((name) => hosts.includes(name));
  const instance = instances.find(isOpened) ?? chosen;
  if (instance instanceof Failure) return [`${file} was not held to the limits. ${instance.message}`];
  const backend = hosts.includes(BROKER_HOST) ? 'broker' : 'openshell';
  const { id, policy } = resolveSandbox(instance, {}, { ...choices, backend });
  // A coding agent's model is open under every limit, and only setup knows which agent there is.
  const rules = Object.entries(document.network_policies ?? {}).filter(([key]) => key !== MODEL_KEY);
  const checked = { ...document, network_policies: Object.fromEntries(rules) };
  return excessOf({ name: id.name, access: policy }, checked).map((excess) => `${file}: ${excess}`);
}
