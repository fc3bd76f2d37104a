import type { Instance } from '../../config/types.js';
import { Failure, attempt } from '../../base/errors.js';
import { OpenShell, type Sandbox } from '../gateway/client.js';
import { LABEL, ownerLabels, requireOwner } from '../gateway/labels.js';
import { checkGateway, checkVersion } from '../gateway/preflight.js';
import type { Secret } from '../gateway/programs.js';
import { findProgram } from '../../base/host/programs.js';
import { type Choice, type Known, agreedInstance, instanceFor, isSetUp } from '../../agent/inventory.js';

export interface Connection {
  client: OpenShell;
  /** As `checkGateway` gives it. */
  id: string;
}

export function hasOpenShell(): boolean {
  return findProgram('openshell') !== undefined;
}

export async function connect(gateway: string | undefined, secrets: readonly Secret[]): Promise<Connection> {
  const client = new OpenShell(gateway, secrets);
  await checkVersion(client);
  return { client, id: (await checkGateway(client)).id };
}

/** Whether there is reason to expect a sandbox on the gateway, so that no answer from there is a failure. */
export function needsGateway(known: Known, choice: Choice): boolean {
  const maybeByScript = known.hasFolder && !known.agreed && hasOpenShell();
  return isSetUp(known) || maybeByScript || choice.gateway !== undefined;
}

/** The configured instance that a sandbox on the gateway is meant for. */
export function instanceOf(
  known: Known,
  sandbox: Sandbox | undefined,
  instances: Instance[],
): Instance | undefined {
  if (known.agreed && isSetUp(known)) return agreedInstance(known.agreed, instances);
  return instanceFor(known.name, sandbox?.labels?.[LABEL.instance], instances);
}

/** Why a sandbox is not ours, if so. Setup's record vouches for an instance that has since changed or gone. */
export function notOurs(known: Known, sandbox: Sandbox, instances: Instance[]): Failure | undefined {
  const candidates = [instanceOf(known, sandbox, instances), known.agreed?.input].flatMap(
    (each) => each?.settings ?? [],
  );
  if (candidates.length === 0) candidates.push(instances[0]?.settings ?? {});
  const refusals = candidates.map((settings) => attempt(() => requireOwner(sandbox, ownerLabels(settings))));
  return refusals.every((refusal) => refusal instanceof Failure) ? refusals[0] : undefined;
}
