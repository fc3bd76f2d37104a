import { existsSync } from 'node:fs';
import { formatAddress } from '../../base/address.js';
import type { Instance } from '../../config/types.js';
import { Failure, asFailure, attempt } from '../../base/errors.js';
import { secretsOf } from '../wanted/agent.js';
import type { Sandbox } from '../gateway/client.js';
import * as edits from '../files/edited-policy.js';
import { folderPath, readFolder } from '../files/folder.js';
import { wantedFor } from '../files/generate.js';
import { LABEL, instanceLabel } from '../gateway/labels.js';
import { observeLive } from '../gateway/observe.js';
import { describePhase } from '../gateway/phases.js';
import { describeUnloaded } from '../gateway/read-policy.js';
import { configurationFlags, flagWords } from '../../config/repeat-flags.js';
import { type Agreed, appliedPath, fingerprintsOf, readApplied } from '../records.js';
import { shellCommand } from '../../base/text.js';
import { findDrift } from './drift.js';
import { isLooser } from '../../base/levels.js';
import { parsePolicy } from '../../policy/openshell/parse/parse.js';
import type { PolicyDocument } from '../../policy/openshell/document.js';
import type { Inventory, ManageChoices, SandboxStatus } from '../../sandbox/backend.js';
import { sameNetwork } from '../gateway/live-policy.js';
import { type Connection, meantFor, notOurs } from './gateways.js';
import { type Known, isWhereSetUp } from './known.js';
import { requireManualApproval, requireOwnPolicy } from '../gateway/enforcement.js';
import { AboveLimit } from '../../sandbox/limits.js';
import { placeFlags } from '../gateway/place.js';
import { excessOf } from '../files/limit-excess.js';

const BROKEN_PHASES = ['Error', 'Completed'];

/** The commands that mend this sandbox, with the flags of this run that they need too. */
function fixesFor(
  name: string,
  instance: string | undefined,
  flags: ManageChoices,
): { setup: string; remove: string } {
  const { safetyLevel, customerData, allowHost = [] } = flags;
  const where = [...configurationFlags(flags), ...placeFlags(flags)];
  const hosts = flagWords({ allowHost: allowHost.map(formatAddress) });
  const what = flagWords({ instance, name, safetyLevel, customerData });
  return {
    setup: shellCommand(['b2c', 'setup', 'openshell', ...what, ...where, ...hosts]),
    remove: shellCommand(['b2c', 'agent', 'remove', name, ...where]),
  };
}

/** What was last applied. After a setup that failed, the live policy tells; without that, the looser level is given. */
function appliedLevel(
  agreed: Agreed | undefined,
  live?: PolicyDocument,
): Pick<SandboxStatus, 'safetyLevel' | 'editedPolicy'> {
  const latest = { safetyLevel: agreed?.input.level, editedPolicy: agreed?.edited };
  if (!agreed?.replaces) return latest;
  const { level, edited } = agreed.replaces;
  const tookEffect = live
    ? sameNetwork(live, parsePolicy(agreed.policy, 'The last policy'))
    : isLooser(agreed.input.level, level);
  return tookEffect ? latest : { safetyLevel: level, editedPolicy: edited };
}

/** What is known without the gateway. */
export function recordedStatus({ name, place, agreed }: Known): SandboxStatus {
  return {
    name,
    kind: 'openshell',
    instance: agreed?.instance,
    ...place,
    state: 'Unknown',
    ...appliedLevel(agreed),
    drift: [],
    notes: [],
  };
}

/** A sandbox that is not on the gateway has drifted if setup put it there. Otherwise there is nothing to tell. */
export function absentStatus(
  known: Known,
  { id }: Connection,
  flags: ManageChoices,
): SandboxStatus | undefined {
  const { name, agreed } = known;
  const { gateway } = known.place;
  const belongsHere = isWhereSetUp(known) || existsSync(appliedPath(id, name));
  if (!known.isSetUp || !belongsHere) return undefined;
  const { setup, remove } = fixesFor(name, agreed?.instance, flags);
  const what = `It was set up, but ${gateway ? `the gateway ${gateway}` : "OpenShell's active gateway"} does not have it.`;
  const fix = `${setup} (or, to clean up: ${remove})`;
  return { ...recordedStatus(known), state: 'Missing', drift: [{ kind: 'state', what, fix }] };
}

async function compare(
  status: SandboxStatus,
  { agreed }: Known,
  sandbox: Sandbox,
  instance: Instance,
  { client, id }: Connection,
  flags: ManageChoices,
): Promise<void> {
  const { name } = sandbox;
  const folder = readFolder(folderPath(instance.projectDirectory, name));
  const asItIs = attempt(() => wantedFor(instance, name, flags, folder, edits));
  // An edited policy above a limit has to go, so the sandbox is compared with what would replace it.
  const force = asItIs instanceof AboveLimit;
  const wanted = force ? wantedFor(instance, name, { ...flags, force }, folder) : asItIs;
  if (wanted instanceof Failure) throw wanted;
  const setup = fixesFor(name, instance.name, flags).setup + (force ? ' --force' : '');
  status.safetyLevel ??= folder.options?.safetyLevel ?? wanted.level;
  status.editedPolicy ??= wanted.policy.edited;
  const applied = readApplied(id, name);
  const live = await observeLive(client, sandbox, wanted, applied);
  if (agreed?.replaces) Object.assign(status, appliedLevel(agreed, live.policy));
  const [excess] = live.policy && !live.hasWantedPolicy ? excessOf(wanted, live.policy) : [];
  if (excess) status.drift.push({ kind: 'limit', what: `Its policy exceeds a limit. ${excess}`, fix: setup });
  else if (force) status.notes.push(`The next setup will fail: ${asItIs.message.replaceAll('\n', ' ')}`);
  if (live.unloaded)
    status.drift.push({ kind: 'policy', what: `It ${describeUnloaded(live.unloaded)}.`, fix: setup });
  const fingerprints = fingerprintsOf(applied, secretsOf(instance, wanted.agent));
  const { drift, notes } = findDrift({ wanted, live, applied, fingerprints, setup });
  status.drift.push(...drift);
  status.notes.push(...notes);
}

/** Fills in the status of a sandbox that the gateway has. What is found before an error stays. */
export async function examine(
  status: SandboxStatus,
  known: Known,
  sandbox: Sandbox,
  connection: Connection,
  inventory: Inventory,
): Promise<void> {
  const { choices: flags, chosen, faults, unreadable } = inventory;
  const { name, phase, labels } = sandbox;
  const instance = meantFor(known, sandbox, inventory.instances);
  status.instance ??= instance?.name;
  const { setup, remove } = fixesFor(name, status.instance, flags);
  const refusal = notOurs(known, sandbox, inventory.instances);
  if (refusal) {
    Object.assign(status, { state: 'Foreign', safetyLevel: undefined });
    const fix = known.isSetUp ? `${remove} --forget (and set up again with another --name)` : refusal.hint;
    status.drift.push({ kind: 'owner', what: refusal.message, fix: fix ?? '' });
    return;
  }
  status.state = phase;
  if (BROKEN_PHASES.includes(phase))
    status.drift.push({
      kind: 'state',
      what: `It is in ${describePhase(sandbox)}, and cannot be used.`,
      fix: setup,
    });
  try {
    requireOwnPolicy(sandbox);
    await requireManualApproval(connection.client, name, { warn: (note) => status.notes.push(note) });
  } catch (error) {
    const { message, hint = '' } = asFailure(error);
    status.drift.push({ kind: 'policy', what: message, fix: hint });
  }

  const madeFor = labels?.[LABEL.instance];
  if (instance && instanceLabel(instance.settings) === madeFor)
    return compare(status, known, sandbox, instance, connection, flags);
  const entry = status.instance === undefined ? !flags.instance && chosen : faults.get(status.instance);
  const fault = unreadable ?? entry;
  if (!instance && fault instanceof Failure) throw fault;
  const what = instance?.settings.hostname
    ? `It was made for ${madeFor}, but the configuration now names ${instance.settings.hostname}.`
    : `Its instance, ${status.instance ?? madeFor}, is no longer configured.`;
  status.drift.push({
    kind: 'instance',
    what,
    fix: `${remove} (or restore the configuration that setup used, or name it with --config)`,
  });
}
