// Every sandbox of a project, and how it differs from the configuration. Nothing here changes anything.
import { Failure } from '../base/errors.js';
import type { Ui } from '../base/ui.js';
import { parseSandboxName, sandboxName } from '../config/sandbox-name.js';
import type { Inventory, ManageChoices, SandboxStatus } from '../sandbox/backend.js';
import { BACKENDS, namesOf, noSuchSandbox, ofChosenInstance, takeInventory } from './inventory.js';

/** A gateway may have a sandbox of which this machine has no trace, so each instance's usual name counts too. */
function namesToLookFor(inventory: Inventory): string[] {
  const { choices, chosen, instances, traces } = inventory;
  if (choices.name !== undefined) return [parseSandboxName(choices.name)];
  const onlyChosen = choices.instance ?? choices.server;
  const usual = instances
    .filter((instance) => !onlyChosen || instance === chosen)
    .map((instance) => ({ name: sandboxName(instance) }));
  return namesOf([...usual, ...(onlyChosen ? ofChosenInstance(inventory) : traces)]);
}

export async function statusOf(choices: ManageChoices, ui: Ui): Promise<SandboxStatus[]> {
  const inventory = takeInventory(choices);
  const names = namesToLookFor(inventory);
  const found: SandboxStatus[] = [];
  for (const backend of BACKENDS) found.push(...(await backend.status(names, inventory, ui)));
  if (found.length > 0) return names.flatMap((name) => found.filter((status) => status.name === name));
  if (inventory.instances.length === 0 && inventory.chosen instanceof Failure) throw inventory.chosen;
  if (choices.name !== undefined && !namesOf(inventory.traces).includes(choices.name))
    throw noSuchSandbox(choices.name, inventory);
  return [];
}
