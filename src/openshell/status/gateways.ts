import type { Instance } from '../../config/types.js';
import { Failure, attempt } from '../../base/errors.js';
import { OpenShell, type Sandbox } from '../gateway/client.js';
import { LABEL, ownerLabels, requireOwner } from '../gateway/labels.js';
import { checkGateway, checkVersion } from '../gateway/preflight.js';
import type { Secret } from '../gateway/programs.js';
import { findProgram } from '../../base/host/programs.js';
import type { Inventory } from '../../sandbox/backend.js';
import { agentKeys } from '../wanted/agent.js';
import { type Known, instanceOf } from './known.js';
import { type Place, placeKey } from '../gateway/place.js';

export interface Connection {
  client: OpenShell;
  /** As `checkGateway` gives it. */
  id: string;
}

export function hasOpenShell(): boolean {
  return findProgram('openshell') !== undefined;
}

/** All secrets at hand, to keep from child processes and out of messages. */
export function secretsIn({ instances }: Inventory): Secret[] {
  const values = new Set(instances.flatMap(({ knownSecrets }) => knownSecrets));
  return [...agentKeys(), ...[...values].map((value) => ({ variable: 'secret', value }))];
}

export async function connect(place: Place, inventory: Inventory): Promise<Connection> {
  const client = new OpenShell(place, secretsIn(inventory));
  await checkVersion(client);
  return { client, id: (await checkGateway(client)).id };
}

/** Whether there is reason to expect a sandbox on the gateway, so that no answer from there is a failure. */
export function needsGateway(known: Known, { choices }: Inventory): boolean {
  const maybeByScript = known.hasFolder && !known.agreed && hasOpenShell();
  return known.isSetUp || maybeByScript || placeKey(choices) !== '';
}

/** The configured instance that a sandbox on the gateway is meant for. */
export function meantFor(known: Known, sandbox: Sandbox, instances: Instance[]): Instance | undefined {
  if (known.isSetUp) return instanceOf(known, instances);
  return instanceOf({ name: known.name }, instances, sandbox.labels?.[LABEL.instance]);
}

/** Why a sandbox is not ours, if so. Setup's record vouches for an instance that has since changed or gone. */
export function notOurs(known: Known, sandbox: Sandbox, instances: Instance[]): Failure | undefined {
  const candidates = [meantFor(known, sandbox, instances), known.agreed?.input].flatMap(
    (each) => each?.settings ?? [],
  );
  if (candidates.length === 0) candidates.push(instances[0]?.settings ?? {});
  const refusals = candidates.map((settings) => attempt(() => requireOwner(sandbox, ownerLabels(settings))));
  return refusals.every((refusal) => refusal instanceof Failure) ? refusals[0] : undefined;
}
