// Every sandbox of a project, and how it differs from the configuration. Nothing here changes anything.
import { Failure, asFailure, attempt } from '../base/errors.js';
import { planRun } from '../embedded/plan.js';
import { instanceLabel } from '../openshell/gateway/labels.js';
import { SharedWork, mapSeveral } from '../openshell/apply/shared-work.js';
import type { SafetyLevel } from '../base/levels.js';
import type { Ui } from '../base/ui.js';
import type { Findings } from '../openshell/status/drift.js';
import { connect, hasOpenShell, needsGateway, notOurs } from '../openshell/status/gateways.js';
import {
  type Choice,
  type Inventory,
  type Known,
  hasTrace,
  instanceFor,
  isSetUp,
  noSuchSandbox,
  ofChosenInstance,
  takeInventory,
} from './inventory.js';
import { absentStatus, examine, recordedStatus } from '../openshell/status/status.js';
import type { Choices } from '../sandbox/model.js';

export type StatusFlags = Choice & Choices;

export interface SandboxStatus extends Findings {
  name: string;
  kind: 'openshell' | 'embedded';
  instance?: string;
  gateway?: string;
  /** OpenShell's phase, or `Missing`, `Foreign` or `Unknown`. An embedded sandbox is `Ready`. */
  state: string;
  safetyLevel?: SafetyLevel;
  editedPolicy?: boolean;
  /** Why it could not be compared in full. */
  error?: Failure;
}

/** Each run reads the configuration anew, so nothing can be stale. But the next one may have a question. */
function embeddedStatus(
  { name, lastRun, hasEmbedded }: Known,
  { instances }: Inventory,
  flags: StatusFlags,
): SandboxStatus[] {
  if (!lastRun || !hasEmbedded) return [];
  const instance = instanceFor(name, instanceLabel(lastRun.settings), instances);
  const next = instance && attempt(() => planRun({ ...flags, name, instance: instance.name }));
  const notes =
    next instanceof Failure
      ? [`The next run will fail: ${next.message}`]
      : (next?.changes.map((change) => `The next run will ask: ${change}.`) ?? [
          'Its instance is not in the configuration.',
        ]);
  return [
    {
      name,
      kind: 'embedded',
      instance: instance?.name,
      state: 'Ready',
      safetyLevel: lastRun.level,
      drift: [],
      notes,
    },
  ];
}

async function openshellStatus(
  known: Known,
  inventory: Inventory,
  flags: StatusFlags,
  shared: SharedWork,
  ui: Ui,
): Promise<SandboxStatus | undefined> {
  const { name, gateway } = known;
  const isNeeded = needsGateway(known, flags);
  if (!isNeeded && !hasOpenShell()) return undefined;
  const status = recordedStatus(known);
  let isListed = false;
  try {
    const connection = await shared.once(['connect', gateway], () => connect(gateway, inventory.secrets));
    const all = await shared.once(['list', gateway], () => connection.client.sandboxes());
    isListed = all.some((sandbox) => sandbox.name === name);
    const sandbox = isListed ? await connection.client.sandbox(name) : undefined;
    if (!sandbox) return absentStatus(known, connection, flags);
    const isStranger = !isSetUp(known) && notOurs(known, sandbox, inventory.instances);
    if (isStranger && flags.name === undefined) return undefined;
    await examine(status, known, sandbox, connection, inventory, flags);
    return status;
  } catch (error) {
    const failure = asFailure(error);
    if (isListed || isSetUp(known) || (isNeeded && known.hasFolder)) return { ...status, error: failure };
    if (isNeeded) throw failure;
    await shared.once(['warning', gateway], () =>
      Promise.resolve(ui.warn(`OpenShell was not asked for sandboxes. ${failure.message}`)),
    );
    return undefined;
  }
}

function pick(inventory: Inventory, flags: StatusFlags): Known[] {
  if (flags.name !== undefined) return inventory.known.filter(({ name }) => name === flags.name);
  return (flags.instance ?? flags.server) ? ofChosenInstance(inventory, flags) : inventory.known;
}

export async function statusOf(flags: StatusFlags, ui: Ui): Promise<SandboxStatus[]> {
  const inventory = takeInventory(flags);
  const picked = pick(inventory, flags);
  const shared = new SharedWork();
  const found = await mapSeveral(picked, async (known) => {
    const onGateway = await openshellStatus(known, inventory, flags, shared, ui);
    return [...(onGateway ? [onGateway] : []), ...embeddedStatus(known, inventory, flags)];
  });
  const statuses = found.flat();
  if (statuses.length > 0) return statuses;
  if (inventory.instances.length === 0 && inventory.chosen instanceof Failure) throw inventory.chosen;
  if (flags.name !== undefined && !picked.some(hasTrace)) throw noSuchSandbox(flags.name, inventory);
  return [];
}
