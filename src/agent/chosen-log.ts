// Which audit log a command is about. What only some runs need is loaded late, to keep the start short.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { recordKilledWork } from '../audit/pending.js';
import { type LogFiles, logFiles, logNames } from '../audit/store/files.js';
import { UsageError } from '../base/errors.js';
import { findProgram } from '../base/host/programs.js';
import { didYouMean } from '../base/suggest.js';
import type { Ui } from '../base/ui.js';
import { isSandboxName, sandboxName } from '../config/sandbox-name.js';
import type { InstanceOptions } from '../config/types.js';
import { projectDirectoryOf } from '../config/variables.js';
import { claimLog, findLog, logOf, withoutTag } from '../sandbox/logs.js';
import type { Place } from '../openshell/gateway/place.js';

export interface LogFlags extends InstanceOptions {
  name?: string;
}

export interface SyncFlags extends LogFlags, Place {
  sync?: boolean;
}

const NO_LOG_YET = '`b2c agent run`, `b2c setup openshell` and `b2c audit sync` each start one.';

const hasFolder = (project: string, name: string): boolean => existsSync(join(project, '.openshell', name));

/** `--gateway` and `--workspace`, else what setup remembered for the sandbox. */
export async function findPlace(name: string, flags: SyncFlags): Promise<Place> {
  const { rememberedPlace } = await import('../openshell/status/known.js');
  return rememberedPlace(projectDirectoryOf(flags), name, flags);
}

/** The name of the project's sandbox: the configured one, unless only one under another name has a log. */
async function projectSandbox(flags: LogFlags, logs: string[]): Promise<string | undefined> {
  const instance = (await import('../config/load.js')).loadInstance(flags);
  const project = instance.projectDirectory;
  const hasLog = (name: string): boolean => logs.includes(logOf({ project, name }));
  const name = sandboxName(instance);
  if (hasLog(name) || flags.instance || flags.server) return name;
  const names = [...new Set(logs.map(withoutTag))];
  const generated = names.filter((other) => hasFolder(project, other) && hasLog(other));
  if (generated.length === 1) return generated[0];
  return (instance.name ?? instance.settings.hostname ?? instance.settings.mrtProject) ? name : undefined;
}

/** The name of the log: `--name`, else the project's, else the only one. One to be written need not exist yet. */
export async function chooseName(flags: LogFlags, purpose: 'read' | 'write', ui: Ui): Promise<string> {
  const project = projectDirectoryOf(flags);
  const ownLog = async (name: string): Promise<string> =>
    purpose === 'write' ? claimLog({ project, name }) : logOf({ project, name });
  if (flags.name !== undefined) {
    const { name } = flags;
    return isSandboxName(name) && hasFolder(project, name)
      ? ownLog(name)
      : (findLog({ project, name }) ?? name);
  }
  const logs = logNames();
  const isAskedFor = Boolean(flags.instance ?? flags.config ?? flags.server ?? flags.projectDirectory);
  const own = await projectSandbox(flags, logs).catch((error: unknown) => {
    if (isAskedFor || purpose === 'write' || !(error instanceof UsageError)) throw error;
    ui.warn(error.message);
  });
  // A log of this name that is another project's must not pass for this one's.
  if (own && (isAskedFor || purpose === 'write' || logs.includes(own) || logs.length === 0))
    return ownLog(own);
  const [only] = logs;
  if (only === undefined) {
    throw purpose === 'read'
      ? new UsageError('There is no audit log yet.', NO_LOG_YET)
      : new UsageError('No B2C configuration names a sandbox here.', 'Give its name with --name.');
  }
  if (logs.length > 1)
    throw new UsageError('There are several audit logs.', `Choose one with --name: ${logs.join(', ')}.`);
  ui.step(`Using the only audit log, ${only}.`);
  return only;
}

export function existingLog(log: string): LogFiles {
  const logs = logNames();
  if (logs.includes(log)) return logFiles(log);
  const name = withoutTag(log);
  if (logs.includes(name)) {
    throw new UsageError(
      `The audit log named "${name}" is another project's, and this one has none yet.`,
      `To read that log, add --name ${name}.`,
    );
  }
  throw new UsageError(
    `There is no audit log named "${log}".`,
    logs.length > 0 ? didYouMean(log, logs) : NO_LOG_YET,
  );
}

/** The chosen log, after a sync if the command has `--no-sync`, it was not given, and the sandbox is up. */
export async function chooseLog(flags: SyncFlags & { run?: string }, ui: Ui): Promise<LogFiles> {
  const log = await chooseName(flags, 'read', ui);
  // The flags go on to serve as the filter, which needs the run's id.
  if (flags.run === 'last') flags.run = (await import('./undo/journal.js')).lastRunOf(log);
  await recordKilledWork(log);
  const name = withoutTag(log);
  if (flags.sync && isSandboxName(name) && (flags.gateway || findProgram('openshell'))) {
    const { syncIfUp } = await import('../openshell/logs/sync.js');
    await syncIfUp({ name, log, place: await findPlace(name, flags) }, ui);
  }
  return existingLog(log);
}
