// Which audit log a command is about. What only some runs need is loaded late, to keep the start short.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type LogFiles, logFiles, logNames } from '../audit/store.js';
import { isSandboxName, sandboxName } from '../config/sandbox-name.js';
import type { InstanceOptions } from '../config/types.js';
import { UsageError } from '../base/errors.js';
import { findProgram } from '../base/host/programs.js';
import { didYouMean } from '../base/suggest.js';
import type { Ui } from '../base/ui.js';

export interface LogFlags extends InstanceOptions {
  name?: string;
}

export interface SyncFlags extends LogFlags {
  gateway?: string;
  sync?: boolean;
}

const NO_LOG_YET = '`b2c agent run`, `b2c setup openshell` and `b2c audit sync` each start one.';

/** `--gateway`, else the one that setup remembered for the sandbox. */
export async function chooseGateway(name: string, flags: SyncFlags): Promise<string | undefined> {
  return flags.gateway ?? (await import('./remembered-gateway.js')).rememberedGateway(name, flags);
}

/** The name of the project's sandbox: the configured one, unless only one under another name has a log. */
async function projectSandbox(flags: LogFlags, names: string[]): Promise<string | undefined> {
  const instance = (await import('../config/load.js')).loadInstance(flags);
  const name = sandboxName(instance);
  if (names.includes(name) || flags.instance || flags.server) return name;
  const generated = names.filter((other) => existsSync(join(instance.projectDirectory, '.openshell', other)));
  if (generated.length === 1) return generated[0];
  return (instance.name ?? instance.settings.hostname ?? instance.settings.mrtProject) ? name : undefined;
}

/** `--name`, else the project's sandbox, else the only log. Where a log is to be written, it need not exist yet. */
export async function chooseName(flags: LogFlags, purpose: 'read' | 'write', ui: Ui): Promise<string> {
  if (flags.name !== undefined) return flags.name;
  const names = logNames();
  const isAskedFor = Boolean(flags.instance ?? flags.config ?? flags.server ?? flags.projectDirectory);
  const own = await projectSandbox(flags, names).catch((error: unknown) => {
    if (isAskedFor || purpose === 'write' || !(error instanceof UsageError)) throw error;
    ui.warn(error.message);
  });
  if (own && (isAskedFor || purpose === 'write' || names.includes(own) || names.length === 0)) return own;
  const [only] = names;
  if (only === undefined) {
    throw purpose === 'read'
      ? new UsageError('There is no audit log yet.', NO_LOG_YET)
      : new UsageError('No B2C configuration names a sandbox here.', 'Give its name with --name.');
  }
  if (names.length > 1)
    throw new UsageError('There are several audit logs.', `Choose one with --name: ${names.join(', ')}.`);
  ui.step(`Using the only audit log, ${only}.`);
  return only;
}

export function existingLog(name: string): LogFiles {
  const names = logNames();
  if (names.includes(name)) return logFiles(name);
  throw new UsageError(
    `There is no audit log named "${name}".`,
    names.length > 0 ? didYouMean(name, names) : NO_LOG_YET,
  );
}

/** The chosen log, after a sync if the command has `--no-sync`, it was not given, and the sandbox is up. */
export async function chooseLog(flags: SyncFlags, ui: Ui): Promise<LogFiles> {
  const name = await chooseName(flags, 'read', ui);
  if (flags.sync && isSandboxName(name) && (flags.gateway || findProgram('openshell'))) {
    const { syncIfUp } = await import('../openshell/logs/sync.js');
    await syncIfUp({ name, gateway: await chooseGateway(name, flags) }, ui);
  }
  return existingLog(name);
}
