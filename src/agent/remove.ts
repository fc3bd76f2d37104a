import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { claimLog, logOf } from '../sandbox/logs.js';
import { logFiles } from '../audit/store/files.js';
import { parseSandboxName, sandboxName } from '../config/sandbox-name.js';
import { Failure, UsageError, asFailure } from '../base/errors.js';
import { journalFiles } from '../journal/store/files.js';
import { recordWork } from '../openshell/apply/apply-log.js';
import { folderPath } from '../openshell/files/folder.js';
import { withSandboxLock } from '../openshell/apply/sandbox-lock.js';
import { type Ui, requireConsent } from '../base/ui.js';
import { knownOf } from '../openshell/status/known.js';
import type { ManageChoices, RemovalStep } from '../sandbox/backend.js';
import { BACKENDS, namesOf, noSuchSandbox, ofChosenInstance, takeInventory } from './inventory.js';

export interface RemoveFlags extends ManageChoices {
  dryRun?: boolean;
  yes?: boolean;
}

export interface Removal {
  name: string;
  gateway?: string;
  workspace?: string;
  /** What was done or, in a dry run, would be. */
  steps: RemovalStep[];
  kept: { auditLog?: string; journal?: string; directory?: string };
}

/** The instance's own sandbox, else its only one. Removed ones count, so that a second run never takes the next. */
function defaultName(flags: RemoveFlags): string {
  const inventory = takeInventory(flags);
  const { chosen } = inventory;
  const own = chosen instanceof Failure ? undefined : sandboxName(chosen);
  const names = namesOf(ofChosenInstance(inventory));
  if (own && (names.length === 0 || names.includes(own))) return own;
  if (names.length === 1 && names[0]) return names[0];
  throw new UsageError(
    'This instance has several sandboxes.',
    `Name the one to remove: ${names.join(', ')}.`,
  );
}

/** A provider that cannot go keeps no other secret on the gateway. Any failure leaves the records for the next run. */
async function runSteps(steps: RemovalStep[], ui: Ui): Promise<void> {
  const refusals: string[] = [];
  for (const step of steps) {
    if (step.kind !== 'delete-provider' && refusals.length > 0) {
      throw new Failure(
        refusals.join('\n'),
        'If another sandbox uses a provider, detach it there. Then run this again: it goes on from here.',
      );
    }
    ui.step(step.what);
    try {
      await step.run();
    } catch (error) {
      if (step.kind !== 'delete-provider') throw error;
      refusals.push(asFailure(error).message);
    }
  }
}

async function remove(name: string, flags: RemoveFlags, ui: Ui): Promise<Removal> {
  const inventory = takeInventory({ ...flags, name });
  const id = { project: inventory.project, name };
  const { place, isSetUp } = knownOf(inventory.project, name, flags);
  if (flags.instance && isSetUp && !namesOf(ofChosenInstance(inventory)).includes(name))
    throw new UsageError(
      `${name} is not a sandbox of the instance ${flags.instance}.`,
      'Leave out --instance.',
    );
  const steps: RemovalStep[] = [];
  for (const backend of BACKENDS) steps.push(...(await backend.removal(name, inventory, ui)));
  if (steps.length === 0 && flags.name !== undefined && !namesOf(inventory.traces).includes(name))
    throw noSuchSandbox(name, inventory);

  const others = namesOf(inventory.traces.filter((trace) => trace.name !== name && trace.exists));
  if (steps.length === 0 && flags.name === undefined && others.length > 0)
    ui.step(`To remove another sandbox, name it: ${others.join(', ')}.`);

  if (steps.length > 0 && !flags.dryRun) {
    if (!flags.yes)
      ui.show(
        flags.forget
          ? `To forget ${name}:`
          : `To remove ${name}${place.gateway ? ` from the gateway ${place.gateway}` : ''}:`,
        steps.map(({ what }) => what),
      );
    await requireConsent(ui, `${flags.forget ? 'Forget' : 'Remove'} ${name}?`, flags.yes);
    const params = { ...place, steps: steps.map(({ kind, subject }) => `${kind} ${subject}`) };
    await recordWork(await claimLog(id), 'agent remove', params, () => runSteps(steps, ui));
  }
  const ifThere = (path: string): string | undefined => (existsSync(path) ? path : undefined);
  const kept = {
    auditLog: ifThere(logFiles(logOf(id)).log),
    journal: ifThere(dirname(journalFiles(logOf(id)).runs)),
    directory: ifThere(folderPath(inventory.project, name)),
  };
  return { name, ...place, steps, kept };
}

/** Takes away the project's sandboxes of one name, of both kinds, and the secrets stored for them. */
export function removeSandbox(flags: RemoveFlags, ui: Ui): Promise<Removal> {
  const name = flags.name === undefined ? defaultName(flags) : parseSandboxName(flags.name);
  return flags.dryRun ? remove(name, flags, ui) : withSandboxLock(name, ui, () => remove(name, flags, ui));
}
