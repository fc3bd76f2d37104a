// Which sandboxes a project may have, by what is on this machine. Only a gateway can say which of them exist.
import { join } from 'node:path';
import { isSandboxName, parseSandboxName, sandboxName } from '../config/sandbox-name.js';
import type { Instance, InstanceOptions } from '../config/types.js';
import { projectDirectoryOf } from '../config/variables.js';
import { Failure, UsageError } from '../base/errors.js';
import { runsOf } from '../sandbox/last-run.js';
import { instanceLabel } from '../openshell/gateway/labels.js';
import { type Agreed, listAgreed } from '../openshell/records.js';
import { entriesOf, realPath } from '../base/host/paths.js';
import type { PolicyInput } from '../policy/model.js';
import { didYouMean } from '../base/suggest.js';
import { type Configured, readConfigured } from './configured.js';
import { gatewayInProject } from '../openshell/status/known.js';

export interface Choice extends InstanceOptions {
  name?: string;
  gateway?: string;
}

/** All that this machine knows under one name, which a sandbox of each kind can bear. */
export interface Known {
  name: string;
  /** The gateway to ask. Unset for OpenShell's active one. */
  gateway?: string;
  agreed?: Agreed;
  hasFolder: boolean;
  /** What the embedded sandbox last ran with, also if it was removed since. */
  lastRun?: PolicyInput;
  hasEmbedded: boolean;
}

export interface Inventory extends Configured {
  project: string;
  /** Without links, as the embedded sandbox knows it. */
  realProject: string;
  /** By name. It has the name that each instance would get, and the one asked for. */
  known: Known[];
}

export function takeInventory(choice: Choice): Inventory {
  const project = projectDirectoryOf(choice);
  const realProject = realPath(project) ?? project;
  const configured = readConfigured(choice);
  const records = listAgreed(project);
  const runs = runsOf(realProject)?.sandboxes ?? [];

  const folders = entriesOf(join(project, '.openshell'))
    .filter((entry) => entry.isDirectory() && isSandboxName(entry.name))
    .map(({ name }) => name);
  const names = new Set([
    ...[...records, ...runs].map(({ name }) => name),
    ...folders,
    ...configured.instances.map((instance) => sandboxName(instance)),
    ...(choice.name === undefined ? [] : [parseSandboxName(choice.name)]),
  ]);
  const known = [...names].sort().map((name): Known => {
    const run = runs.find((each) => each.name === name);
    return {
      name,
      gateway: choice.gateway ?? gatewayInProject(project, name),
      agreed: records.find((each) => each.name === name),
      hasFolder: folders.includes(name),
      lastRun: run?.input,
      hasEmbedded: run?.key !== undefined,
    };
  });
  return { ...configured, project, realProject, known };
}

/** Whether setup was run for it, and it was not removed since. */
export function isSetUp({ agreed }: Known): boolean {
  return agreed !== undefined && !agreed.removed;
}

/** Whether anything on this machine is, or was, for this name. */
export function hasTrace({ agreed, hasFolder, lastRun }: Known): boolean {
  return hasFolder || agreed !== undefined || lastRun !== undefined;
}

/** The instance after which a sandbox is named, else the one that has this label. */
export function instanceFor(
  name: string,
  label: string | undefined,
  instances: Instance[],
): Instance | undefined {
  return (
    instances.find((instance) => sandboxName(instance) === name) ??
    instances.find(({ settings }) => instanceLabel(settings) === label)
  );
}

/** The entry that setup used, if it is still there. One without a name is known by its host. */
export function agreedInstance(
  { name, instance, input }: Agreed,
  instances: Instance[],
): Instance | undefined {
  const named = instances.find((each) => each.name === instance);
  return named ?? (instance ? undefined : instanceFor(name, instanceLabel(input.settings), instances));
}

/** The sandboxes of the instance that the flags choose. Its entry may have left dw.json. */
export function ofChosenInstance({ known, chosen, instances }: Inventory, choice: Choice): Known[] {
  const ofIt = known.filter(({ name, agreed, lastRun }) => {
    if (chosen instanceof Failure) {
      const { instance } = choice;
      if (instance === undefined) return false;
      if (agreed) return agreed.instance === instance;
      return lastRun && name === sandboxName({ name: instance, settings: {} });
    }
    if (agreed) return agreedInstance(agreed, instances) === chosen;
    return instanceFor(name, lastRun && instanceLabel(lastRun.settings), instances) === chosen;
  });
  if (ofIt.length === 0 && chosen instanceof Failure) throw chosen;
  return ofIt;
}

export function noSuchSandbox(name: string, { known }: Inventory): UsageError {
  const names = known.flatMap((each) => (isSetUp(each) || each.hasEmbedded ? each.name : []));
  return new UsageError(
    `This project has no sandbox named ${name}.`,
    names.length > 0
      ? didYouMean(name, names)
      : 'Run this in its project, or name that with --project-directory.',
  );
}
