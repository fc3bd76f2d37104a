import { existsSync } from 'node:fs';
import { claimLog, logOf } from '../sandbox/logs.js';
import { logFiles } from '../audit/store.js';
import { parseSandboxName, sandboxName } from '../config/sandbox-name.js';
import { Failure, UsageError, asFailure } from '../base/errors.js';
import { recordWork } from '../openshell/apply/apply-log.js';
import { folderPath } from '../openshell/files/folder.js';
import { withSandboxLock } from '../openshell/apply/sandbox-lock.js';
import { type Ui, requireConsent } from '../base/ui.js';
import { connect, hasOpenShell, needsGateway, notOurs } from '../openshell/status/gateways.js';
import {
  type Choice,
  type Inventory,
  type Known,
  hasTrace,
  isSetUp,
  noSuchSandbox,
  ofChosenInstance,
  takeInventory,
} from './inventory.js';
import {
  type OnGateway,
  type RemovalStep,
  embeddedSteps,
  forgetStep,
  gatewaySteps,
} from '../openshell/status/removal.js';

export interface RemoveFlags extends Choice {
  dryRun?: boolean;
  yes?: boolean;
  sync?: boolean;
  forget?: boolean;
}

export interface Removal {
  name: string;
  gateway?: string;
  /** What was done or, in a dry run, would be. */
  steps: RemovalStep[];
  kept: { auditLog?: string; directory?: string };
}

/** The instance's own sandbox, else its only one. Removed ones count, so that a second run never takes the next. */
function defaultName(flags: RemoveFlags): string {
  const inventory = takeInventory(flags);
  const { chosen } = inventory;
  const own = chosen instanceof Failure ? undefined : sandboxName(chosen);
  const names = ofChosenInstance(inventory, flags)
    .filter(hasTrace)
    .map(({ name }) => name);
  if (own && (names.length === 0 || names.includes(own))) return own;
  if (names.length === 1 && names[0]) return names[0];
  throw new UsageError(
    'This instance has several sandboxes.',
    `Name the one to remove: ${names.join(', ')}.`,
  );
}

/** What the gateway has of ours. An embedded sandbox can go without it, unless one is expected there too. */
async function lookOnGateway(
  known: Known,
  inventory: Inventory,
  flags: RemoveFlags,
  ui: Ui,
): Promise<OnGateway | undefined> {
  const isNeeded = needsGateway(known, flags);
  if (!isNeeded && !hasOpenShell()) return undefined;
  try {
    const connection = await connect(known.gateway, inventory.secrets);
    const sandbox = await connection.client.sandbox(known.name);
    const refusal = sandbox && notOurs(known, sandbox, inventory.instances);
    if (refusal) throw refusal;
    return { ...connection, sandbox };
  } catch (error) {
    if (isNeeded || !known.hasEmbedded) throw error;
    ui.warn(`${asFailure(error).message} Only the embedded sandbox is removed.`);
    return undefined;
  }
}

async function stepsToRemove(
  known: Known,
  inventory: Inventory,
  flags: RemoveFlags,
  ui: Ui,
): Promise<RemovalStep[]> {
  const onGateway = await lookOnGateway(known, inventory, flags, ui);
  return [
    ...(onGateway ? await gatewaySteps(known, onGateway, inventory, flags.sync !== false, ui) : []),
    ...embeddedSteps(known, inventory),
  ];
}

/** Only for a name that someone else has taken: a forgotten sandbox of ours would leave its secrets behind. */
async function stepsToForget(known: Known, inventory: Inventory): Promise<RemovalStep[]> {
  if (!isSetUp(known)) return [];
  const { client, id } = await connect(known.gateway, inventory.secrets);
  const sandbox = await client.sandbox(known.name);
  if (sandbox && notOurs(known, sandbox, inventory.instances))
    return [forgetStep(known, id, inventory.project)];
  throw new UsageError(`No one else's sandbox has the name ${known.name}.`, 'Leave out --forget.');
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
  const known = inventory.known.find((each) => each.name === name) as Known;
  const mismatch = flags.instance && isSetUp(known) && !ofChosenInstance(inventory, flags).includes(known);
  if (mismatch)
    throw new UsageError(
      `${name} is not a sandbox of the instance ${flags.instance}.`,
      'Leave out --instance.',
    );
  const steps = await (flags.forget
    ? stepsToForget(known, inventory)
    : stepsToRemove(known, inventory, flags, ui));
  if (steps.length === 0 && flags.name !== undefined && !hasTrace(known))
    throw noSuchSandbox(name, inventory);

  const others = inventory.known.filter((each) => each !== known && (isSetUp(each) || each.hasEmbedded));
  if (steps.length === 0 && flags.name === undefined && others.length > 0)
    ui.step(`To remove another sandbox, name it: ${others.map((each) => each.name).join(', ')}.`);

  const { gateway } = known;
  const id = { project: inventory.project, name };
  if (steps.length > 0 && !flags.dryRun) {
    if (!flags.yes)
      ui.show(
        flags.forget
          ? `To forget ${name}:`
          : `To remove ${name}${gateway ? ` from the gateway ${gateway}` : ''}:`,
        steps.map(({ what }) => what),
      );
    await requireConsent(ui, `${flags.forget ? 'Forget' : 'Remove'} ${name}?`, flags.yes);
    const params = { gateway, steps: steps.map(({ kind, subject }) => `${kind} ${subject}`) };
    await recordWork(await claimLog(id), 'agent remove', params, () => runSteps(steps, ui));
  }
  const ifThere = (path: string): string | undefined => (existsSync(path) ? path : undefined);
  const kept = {
    auditLog: ifThere(logFiles(logOf(id)).log),
    directory: ifThere(folderPath(inventory.project, name)),
  };
  return { name, gateway, steps, kept };
}

/** Takes away the project's sandboxes of one name, of both kinds, and the secrets stored for them. */
export function removeSandbox(flags: RemoveFlags, ui: Ui): Promise<Removal> {
  const name = flags.name === undefined ? defaultName(flags) : parseSandboxName(flags.name);
  return flags.dryRun ? remove(name, flags, ui) : withSandboxLock(name, ui, () => remove(name, flags, ui));
}
