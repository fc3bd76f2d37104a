// What each embedded sandbox last ran with, so that a change to the project's files cannot widen it unseen.
import { randomBytes } from 'node:crypto';
import { basename } from 'node:path';
import type { Instance } from '../config/types.js';
import { withLock } from '../base/host/lock.js';
import type { PolicyInput } from '../policy/model.js';
import { readRecord, recordPath, writeRecord } from '../base/host/records.js';
import { statePath } from '../base/host/state.js';
import { realPath } from '../base/host/paths.js';
import { sandboxName } from '../config/sandbox-name.js';
import type { Choices, Remembered } from './model.js';
import { lastTeamLimits, rememberTeamLimits } from './team-limits.js';

export interface ProjectRuns {
  version: 1;
  project: string;
  /**
   * The last sandbox that ran without a flag choosing it, and which of dw.json and .env there were in the last run.
   * `isChosen` is set while a flag has chosen every run.
   */
  latest: { name: string; sources: string[]; isChosen?: boolean };
  /** `key` seals the sandbox's tokens. A sandbox that was removed has none. */
  sandboxes: { name: string; input: PolicyInput; key?: string }[];
}

export function runsOf(project: string): ProjectRuns | undefined {
  return readRecord<ProjectRuns>(recordPath('embedded', project), 1);
}

function sourcesOf({ privateFiles }: Instance): string[] {
  return privateFiles.filter((file) => ['dw.json', '.env'].includes(basename(file)));
}

function isChosenBy({ name, instance, config, server }: Choices): boolean {
  return [name, instance, config, server].some((flag) => flag !== undefined);
}

/**
 * The sandbox's last level, and what this run is to be compared with. A planted .env can rename the sandbox too, so a
 * new name is a first time only if no such file is new, and a flag chose either it or every run before it.
 */
export function rememberedRun(instance: Instance, flags: Choices): Remembered {
  const runs = runsOf(realPath(instance.projectDirectory) ?? instance.projectDirectory);
  const teamLimits = lastTeamLimits(instance);
  if (!runs) return { teamLimits };
  const inputOf = (wanted: string): PolicyInput | undefined =>
    runs.sandboxes.find((sandbox) => sandbox.name === wanted)?.input;
  const isChosen = isChosenBy(flags) || runs.latest.isChosen;
  const hasNewSource = sourcesOf(instance).some(
    (file) => !runs.latest.sources.includes(file) && !(flags.config && basename(file) === 'dw.json'),
  );
  const own = inputOf(sandboxName(instance, flags.name));
  const latest = isChosen && !hasNewSource ? undefined : inputOf(runs.latest.name);
  return { level: own?.level, customerData: own?.customerData?.mode, agreed: own ?? latest, teamLimits };
}

/** Stores what the sandbox is about to run with, and gives its key. */
export function rememberRun(
  project: string,
  name: string,
  instance: Instance,
  input: PolicyInput,
  flags: Choices,
): Promise<Buffer> {
  return withLock(statePath('embedded', 'lock'), () => {
    rememberTeamLimits(instance);
    const { sandboxes: earlier = [], latest } = runsOf(project) ?? {};
    const baseline = isChosenBy(flags) ? (latest ?? { name, isChosen: true }) : { name };
    const key = earlier.find((sandbox) => sandbox.name === name)?.key ?? randomBytes(32).toString('hex');
    writeRecord<ProjectRuns>(recordPath('embedded', project), {
      version: 1,
      project,
      latest: { ...baseline, sources: sourcesOf(instance) },
      sandboxes: [...earlier.filter((sandbox) => sandbox.name !== name), { name, input, key }],
    });
    return Buffer.from(key, 'hex');
  });
}

/** Makes the sandbox's tokens worthless. What it ran with stays, so that a later run is still compared with it. */
export function forgetKey(project: string, name: string): Promise<void> {
  return withLock(statePath('embedded', 'lock'), () => {
    const runs = runsOf(project);
    if (!runs) return;
    const sandboxes = runs.sandboxes.map((each) => (each.name === name ? { ...each, key: undefined } : each));
    writeRecord<ProjectRuns>(recordPath('embedded', project), { ...runs, sandboxes });
  });
}
