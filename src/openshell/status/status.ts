// Asks the gateways about a project's sandboxes.
import { asFailure } from '../../base/errors.js';
import type { Ui } from '../../base/ui.js';
import type { Inventory, SandboxStatus } from '../../sandbox/backend.js';
import { SharedWork, mapSeveral } from '../apply/shared-work.js';
import { absentStatus, examine, recordedStatus } from './examine.js';
import { connect, hasOpenShell, needsGateway, notOurs } from './gateways.js';
import { type Known, knownOf } from './known.js';
import { placeKey } from '../gateway/place.js';

async function statusOf(
  known: Known,
  inventory: Inventory,
  shared: SharedWork,
  ui: Ui,
): Promise<SandboxStatus | undefined> {
  const { name, place, isSetUp } = known;
  const isNeeded = needsGateway(known, inventory);
  if (!isNeeded && !hasOpenShell()) return undefined;
  const status = recordedStatus(known);
  let isListed = false;
  try {
    const connection = await shared.once(['connect', placeKey(place)], () => connect(place, inventory));
    const all = await shared.once(['list', placeKey(place)], () => connection.client.sandboxes());
    isListed = all.some((sandbox) => sandbox.name === name);
    const sandbox = isListed ? await connection.client.sandbox(name) : undefined;
    if (!sandbox) return absentStatus(known, connection, inventory.choices);
    const isStranger = !isSetUp && notOurs(known, sandbox, inventory.instances);
    if (isStranger && inventory.choices.name === undefined) return undefined;
    await examine(status, known, sandbox, connection, inventory);
    return status;
  } catch (error) {
    const failure = asFailure(error);
    if (isListed || isSetUp || (isNeeded && known.hasFolder)) return { ...status, error: failure };
    if (isNeeded) throw failure;
    await shared.once(['warning', placeKey(place)], () =>
      Promise.resolve(ui.warn(`OpenShell was not asked for sandboxes. ${failure.message}`)),
    );
    return undefined;
  }
}

export async function status(names: string[], inventory: Inventory, ui: Ui): Promise<SandboxStatus[]> {
  const shared = new SharedWork();
  const found = await mapSeveral(names, (name) =>
    statusOf(knownOf(inventory.project, name, inventory.choices), inventory, shared, ui),
  );
  return found.filter((each) => each !== undefined);
}
