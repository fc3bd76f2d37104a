// What there is to remove under one name, as steps. Finding them changes nothing.
import { chmodSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, messageOf } from '../../base/errors.js';
import { homePath } from '../../embedded/home.js';
import { forgetKey } from '../../sandbox/last-run.js';
import { runningIn } from '../../embedded/project/stubs.js';
import type { Sandbox } from '../gateway/client.js';
import { possibleProviders } from '../files/providers.js';
import { type Agreed, agreedPath, appliedPath, readApplied } from '../records.js';
import { runStep } from '../apply/run-step.js';
import { GatewaySteps } from '../plan/steps.js';
import { syncLog } from '../logs/sync.js';
import { entriesOf, entryAt } from '../../base/host/paths.js';
import { writeRecord } from '../../base/host/records.js';
import { logOf } from '../../sandbox/logs.js';
import type { Ui } from '../../base/ui.js';
import type { Connection } from './gateways.js';
import { type Inventory, type Known, isSetUp } from '../../agent/inventory.js';

export interface RemovalStep {
  kind:
    'sync-log' | 'delete-sandbox' | 'delete-provider' | 'forget-fingerprints' | 'delete-home' | 'forget-key';
  subject: string;
  /** What it does, as an order. */
  what: string;
  argv?: string[];
  run(): Promise<unknown> | void;
}

export interface OnGateway extends Connection {
  /** Ours, if it is there. */
  sandbox?: Sandbox;
}

/** The removal announces each step itself. */
const quiet = (ui: Ui): Ui => ({ ...ui, step: () => undefined });

function saveLog({ name, phase }: Sandbox, log: string, gateway: string | undefined, ui: Ui): RemovalStep {
  const run = (): Promise<unknown> =>
    syncLog({ name, log, gateway }, ui).catch((error: unknown) => {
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
export function forgetStep(
  { name, gateway, agreed }: Known,
  gatewayId: string,
  project: string,
): RemovalStep {
  const run = (): void => {
    if (agreed && (gateway === agreed.options.gateway || !agreed.options.gateway))
      writeRecord<Agreed>(agreedPath(project, name), { ...agreed, removed: true });
    rmSync(appliedPath(gatewayId, name), { force: true });
  };
  return { kind: 'forget-fingerprints', subject: name, what: "Forget the secrets' fingerprints", run };
}

export async function gatewaySteps(
  known: Known,
  { client, id, sandbox }: OnGateway,
  { project, secrets }: Inventory,
  sync: boolean,
  ui: Ui,
): Promise<RemovalStep[]> {
  const { name, gateway, agreed } = known;
  const commands = new GatewaySteps(name, gateway);
  const record = appliedPath(id, name);
  const log = logOf({ project, name });
  const runner = { client, log, secrets, ui: quiet(ui) };
  const existing = await client.providerNames();
  const providers = possibleProviders(name).flatMap((each) =>
    existing.includes(each.name) ? each.name : [],
  );
  const isRemembered = gateway === agreed?.options.gateway;
  // Providers have no labels, so only their sandbox or a record can show them to be ours.
  if (!sandbox && !existsSync(record) && !(isSetUp(known) && isRemembered)) {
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
    if (sync) steps.push(saveLog(sandbox, log, gateway, ui));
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

/** Go's module cache, for one, has folders that are read-only. Links are not followed. */
function makeWritable(folder: string): void {
  if (!entryAt(folder)?.isDirectory()) return;
  chmodSync(folder, 0o700);
  for (const entry of entriesOf(folder)) if (entry.isDirectory()) makeWritable(join(folder, entry.name));
}

export function embeddedSteps({ name, hasEmbedded }: Known, { realProject }: Inventory): RemovalStep[] {
  const home = homePath(realProject, name);
  const deleteHome = (): void => {
    makeWritable(home);
    rmSync(home, { recursive: true, force: true });
  };
  const steps: RemovalStep[] = [];
  if (entryAt(home))
    steps.push({
      kind: 'delete-home',
      subject: home,
      what: `Delete the embedded sandbox's home, ${home}`,
      run: deleteHome,
    });
  if (hasEmbedded) {
    const what = "Forget the key to the embedded sandbox's tokens";
    steps.push({ kind: 'forget-key', subject: name, what, run: () => forgetKey(realProject, name) });
  }
  const running = runningIn(realProject);
  if (steps.length === 0 || running.length === 0) return steps;
  throw new Failure(
    `\`b2c agent run\` is at work in this project (process ${running.join(', ')}), and may be using ${name}.`,
    'Let it end, and run this again. Nothing was removed.',
  );
}
