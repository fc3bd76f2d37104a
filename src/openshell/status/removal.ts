// What there is to remove under one name, as steps. Finding them changes nothing.
import { existsSync, rmSync } from 'node:fs';
import { Failure, UsageError, messageOf } from '../../base/errors.js';
import type { Sandbox } from '../gateway/client.js';
import { providersAmong } from '../files/providers.js';
import { type Agreed, agreedPath, appliedPath, readApplied } from '../records.js';
import { runStep } from '../apply/run-step.js';
import { GatewaySteps } from '../plan/steps.js';
import { syncLog } from '../logs/sync.js';
import { writeRecord } from '../../base/host/records.js';
import { logOf } from '../../sandbox/logs.js';
import type { Ui } from '../../base/ui.js';
import type { Inventory, RemovalStep } from '../../sandbox/backend.js';
import { type Connection, connect, hasOpenShell, needsGateway, notOurs, secretsIn } from './gateways.js';
import { type Known, isWhereSetUp, knownOf } from './known.js';
import { baselineFolder, dropBaseline } from '../work/baseline.js';
import { type Place, choosePlace, placeKey } from '../gateway/place.js';

interface OnGateway extends Connection {
  /** Ours, if it is there. */
  sandbox?: Sandbox;
}

/** The removal announces each step itself. */
const quiet = (ui: Ui): Ui => ({ ...ui, step: () => undefined });

function saveLog({ name, phase }: Sandbox, log: string, place: Place, ui: Ui): RemovalStep {
  const run = (): Promise<unknown> =>
    syncLog({ name, log, place }, ui).catch((error: unknown) => {
      if (phase === 'Deleting')
        return ui.warn(`The last log lines of ${name} were not saved. ${messageOf(error)}`);
      throw new Failure(
        `The log of ${name} was not saved, so nothing was removed. ${messageOf(error)}`,
        'Run this again. To give up the lines that only the gateway has, add --no-sync.',
      );
    });
  return { kind: 'sync-log', subject: name, what: `Save the log of ${name} to the audit log`, run };
}

/** Ends this machine's record of a sandbox on one gateway. What the user agreed to stays. */
function forgetStep({ name, place, agreed }: Known, gatewayId: string, project: string): RemovalStep {
  const run = (): void => {
    if (agreed && placeKey(choosePlace(agreed.options, place)) === placeKey(place))
      writeRecord<Agreed>(agreedPath(project, name), { ...agreed, removed: true });
    rmSync(appliedPath(gatewayId, name), { force: true });
    dropBaseline(baselineFolder(gatewayId, name));
  };
  return { kind: 'forget-fingerprints', subject: name, what: "Forget the secrets' fingerprints", run };
}

async function gatewaySteps(
  known: Known,
  { client, id, sandbox }: OnGateway,
  inventory: Inventory,
  ui: Ui,
): Promise<RemovalStep[]> {
  const { name, place } = known;
  const { project, choices } = inventory;
  const commands = new GatewaySteps(name, place);
  const record = appliedPath(id, name);
  const log = logOf({ project, name });
  const runner = { client, log, secrets: secretsIn(inventory), ui: quiet(ui) };
  const existing = await client.providerNames();
  const providers = providersAmong(name, existing).map((each) => each.name);
  // Providers have no labels, so only their sandbox or a record can show them to be ours.
  if (!sandbox && !existsSync(record) && !(known.isSetUp && isWhereSetUp(known))) {
    for (const provider of providers)
      ui.warn(`The provider ${provider} stays, as nothing shows that it is yours.`);
    return [];
  }

  const steps: RemovalStep[] = [];
  if (sandbox) {
    const applied = readApplied(id, name);
    if ((applied.projectDirectory ?? project) !== project)
      ui.warn(`${name} was last set up from ${applied.projectDirectory}.`);
    const step = commands.deleteSandbox(sandbox);
    const run = (): Promise<unknown> => {
      // If this run ends early, the record lets the next one delete the providers.
      writeRecord(record, applied);
      if (sandbox.phase !== 'Deleting') return runStep(step, runner);
      return client.waitUntilGone(sandbox);
    };
    if (choices.sync !== false) steps.push(saveLog(sandbox, log, place, ui));
    steps.push({
      kind: 'delete-sandbox',
      subject: name,
      what: `Delete the sandbox ${name}, with all files inside`,
      argv: step.argv,
      run,
    });
  }
  for (const provider of providers) {
    const step = commands.deleteProvider(provider);
    const what = `Delete the provider ${provider}, with its secret`;
    steps.push({
      kind: 'delete-provider',
      subject: provider,
      what,
      argv: step.argv,
      run: () => runStep(step, runner),
    });
  }
  return [...steps, forgetStep(known, id, project)];
}

/** Only for a name that someone else has taken: a forgotten sandbox of ours would leave its secrets behind. */
async function stepsToForget(known: Known, inventory: Inventory): Promise<RemovalStep[]> {
  if (!known.isSetUp) return [];
  const { client, id } = await connect(known.place, inventory);
  const sandbox = await client.sandbox(known.name);
  if (sandbox && notOurs(known, sandbox, inventory.instances))
    return [forgetStep(known, id, inventory.project)];
  throw new UsageError(`No one else's sandbox has the name ${known.name}.`, 'Leave out --forget.');
}

/** An embedded sandbox of this name can go without the gateway, unless one is expected there too. */
export async function removal(name: string, inventory: Inventory, ui: Ui): Promise<RemovalStep[]> {
  const known = knownOf(inventory.project, name, inventory.choices);
  if (inventory.choices.forget) return stepsToForget(known, inventory);
  const isNeeded = needsGateway(known, inventory);
  if (!isNeeded && !hasOpenShell()) return [];
  try {
    const connection = await connect(known.place, inventory);
    const sandbox = await connection.client.sandbox(name);
    const refusal = sandbox && notOurs(known, sandbox, inventory.instances);
    if (refusal) throw refusal;
    return gatewaySteps(known, { ...connection, sandbox }, inventory, ui);
  } catch (error) {
    if (isNeeded || !inventory.traces.some((trace) => trace.name === name && trace.exists)) throw error;
    ui.warn(`${messageOf(error)} Only the embedded sandbox is removed.`);
    return [];
  }
}
