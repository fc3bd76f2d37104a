// What this machine knows of a project's OpenShell sandboxes, without asking a gateway.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { unlessThrown } from '../../base/errors.js';
import { entriesOf } from '../../base/host/paths.js';
import { isSandboxName } from '../../config/sandbox-name.js';
import type { Instance } from '../../config/types.js';
import { type Trace, instanceFor } from '../../sandbox/backend.js';
import { folderPath, readFolder } from '../files/folder.js';
import { instanceLabel } from '../gateway/labels.js';
import { type Agreed, listAgreed, readAgreed } from '../records.js';

export interface Known {
  name: string;
  /** The gateway to ask. Unset for OpenShell's active one. */
  gateway?: string;
  agreed?: Agreed;
  hasFolder: boolean;
  /** Whether setup was run for it, and it was not removed since. */
  isSetUp: boolean;
}

/** Only a sandbox that setup.sh made has no record, and then sandbox.json is all there is. A faulty one names nothing. */
export function knownOf(project: string, name: string, gateway?: string): Known {
  const agreed = readAgreed(project, name);
  const folder = folderPath(project, name);
  const options = agreed?.options ?? unlessThrown(() => readFolder(folder).options);
  const isSetUp = agreed !== undefined && !agreed.removed;
  return { name, gateway: gateway ?? options?.gateway, agreed, hasFolder: existsSync(folder), isSetUp };
}

/** The gateway that setup was given for a sandbox of this project or, failing that, for the only one of its name. */
export function rememberedGateway(project: string, name: string): string | undefined {
  const { agreed, gateway } = knownOf(project, name);
  const others = agreed ? [] : listAgreed().filter((each) => each.name === name && !each.removed);
  const gateways = new Set(others.map(({ options }) => options.gateway));
  return gateways.size === 1 ? [...gateways][0] : gateway;
}

/** The entry that setup used, if it is still there. A sandbox without one is known by its name or its host's label. */
export function instanceOf(
  { name, agreed }: Pick<Known, 'name' | 'agreed'>,
  instances: Instance[],
  label = agreed && instanceLabel(agreed.input.settings),
): Instance | undefined {
  const named = agreed && instances.find((each) => each.name === agreed.instance);
  if (named ?? agreed?.instance) return named;
  return instanceFor(name, instances, (settings) => instanceLabel(settings) === label);
}

export function traces(project: string, instances: Instance[]): Trace[] {
  const folders = entriesOf(join(project, '.openshell')).filter(
    (entry) => entry.isDirectory() && isSandboxName(entry.name),
  );
  const names = new Set([...listAgreed(project), ...folders].map(({ name }) => name));
  return [...names].map((name) => {
    const agreed = readAgreed(project, name);
    return {
      backend: 'openshell',
      name,
      exists: agreed !== undefined && !agreed.removed,
      level: agreed?.input.level,
      instance: instanceOf({ name, agreed }, instances),
      entry: agreed?.instance,
    };
  });
}
