// Asks Docker and the gateway what there is. Nothing here changes anything.
import { Failure } from '../../base/errors.js';
import type { Ui } from '../../base/ui.js';
import type { OpenShell, Sandbox } from './client.js';
import { type Labels, requireOwner } from './labels.js';
import { equalNetwork, sameNetwork } from './live-policy.js';
import { isUsable } from './phases.js';
import { type Live, type Observed, type Profile, isLeftover } from '../plan/plan.js';
import { type Engine, ProgramFailure, type Secret, runTool } from './programs.js';
import { providersAmong } from '../files/providers.js';
import { storedPolicy } from './read-policy.js';
import { type Applied, fingerprintsOf } from '../records.js';
import type { SharedWork } from '../apply/shared-work.js';
import type { Wanted } from '../wanted/wanted.js';
import { requireManualApproval, requireOwnPolicy } from './enforcement.js';
import { placeKey } from './place.js';

interface Observer {
  client: OpenShell;
  owner: Labels;
  applied: Applied;
  secrets: readonly Secret[];
  engine: Engine;
  shared: SharedWork;
  ui: Ui;
}

const CHANGING_PHASES = ['Provisioning', 'Starting', 'Stopping', 'Deleting'];
const SETTLE_SECONDS = 300;

/** The providers and the policy of a sandbox that exists. */
export async function observeLive(
  client: OpenShell,
  sandbox: Sandbox,
  wanted: Wanted,
  applied: Applied,
): Promise<Live> {
  const attached = await client.providerNames(sandbox.name);
  // A sandbox that never started may have no policy to tell.
  if (!isUsable(sandbox)) return { sandbox, attached, hasWantedPolicy: false };
  const { policy, unloaded } = await storedPolicy(client, sandbox);
  const { document, text } = wanted.policy;
  const matches =
    policy !== undefined && (applied.policy === text ? sameNetwork : equalNetwork)(policy, document);
  return { sandbox, attached, policy, unloaded, hasWantedPolicy: matches };
}

/** Our sandbox, once it has stopped changing. Anyone else's is an error. */
async function settledSandbox(
  name: string,
  { client, owner, applied, ui }: Observer,
): Promise<Sandbox | undefined> {
  const settled = (sandbox?: Sandbox): boolean => {
    if (sandbox) requireOwner(sandbox, owner, client.place);
    return !sandbox || isLeftover(sandbox, applied) || !CHANGING_PHASES.includes(sandbox.phase);
  };
  const first = await client.sandbox(name);
  if (settled(first)) return first;
  ui.step(`Waiting for ${name}, which is ${first?.phase}`);
  return client.waitFor(name, settled, {
    seconds: SETTLE_SECONDS,
    until: `done ${first?.phase.toLowerCase()}`,
  });
}

/** The user's own image needs no Docker here, so any failure only means that it is not known to exist. */
async function hasImage({ image }: Wanted, { engine, secrets }: Observer): Promise<boolean> {
  try {
    await runTool([engine, 'image', 'inspect', image.build?.tag ?? image.reference], { secrets });
    return true;
  } catch (error) {
    if (error instanceof ProgramFailure || (!image.build && error instanceof Failure)) return false;
    throw error;
  }
}

export async function observe(wanted: Wanted, observer: Observer): Promise<Observed> {
  const { client, applied, secrets, shared } = observer;
  const sandbox = await settledSandbox(wanted.name, observer);
  if (sandbox) requireOwnPolicy(sandbox);
  await shared.once(['approval', placeKey(client.place), sandbox?.name], () =>
    requireManualApproval(client, sandbox?.name, observer.ui),
  );
  const profiles: Observed['profiles'] = {};
  for (const { profile } of wanted.providers) {
    profiles[profile] = await shared.once(['profile', placeKey(client.place), profile], () =>
      client.ifFound('profile', client.json<Profile>('profile', 'export', profile)),
    );
  }
  const existing = await shared.once(['providers', placeKey(client.place)], () => client.providerNames());
  const { build, reference } = wanted.image;
  return {
    hasImage:
      (!!build || !!sandbox) &&
      (await shared.once(['image', observer.engine, reference], () => hasImage(wanted, observer))),
    engine: observer.engine,
    profiles,
    providers: providersAmong(wanted.name, existing).map(({ name }) => name),
    live: sandbox && (await observeLive(client, sandbox, wanted, applied)),
    applied,
    fingerprints: fingerprintsOf(applied, secrets),
  };
}
