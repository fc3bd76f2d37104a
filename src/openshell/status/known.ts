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
import { type Place, choosePlace, placeKey } from '../gateway/place.js';

export interface Known {
  name: string;
  /** Where to ask for it. */
  place: Place;
  agreed?: Agreed;
  hasFolder: boolean;
  /** Whether setup was run for it, and it was not removed since. */
  isSetUp: boolean;
}

/** Only a sandbox that setup.sh made has no record, and then sandbox.json is all there is. A faulty one names nothing. */
export function knownOf(project: string, name: string, flags: Place = {}): Known {
  const agreed = readAgreed(project, name);
  const folder = folderPath(project, name);
  const options = agreed?.options ?? unlessThrown(() => readFolder(folder).options);
  const isSetUp = agreed !== undefined && !agreed.removed;
  return { name, place: choosePlace(flags, options), agreed, hasFolder: existsSync(folder), isSetUp };
}

/** Where setup put a sandbox of this project or, failing that, the only one of its name. The flags come first. */
export function rememberedPlace(project: string, name: string, flags: Place): Place {
  const { agreed, place } = knownOf(project, name, flags);
  const others = agreed ? [] : listAgreed().filter((each) => each.name === name && !each.removed);
  const isOnePlace = new Set(others.map(({ options }) => placeKey(options))).size === 1;
  return isOnePlace ? choosePlace(flags, others[0]?.options) : place;
}

/** Whether it is sought where setup put it. */
export function isWhereSetUp({ place, agreed }: Known): boolean {
  return placeKey(place) === placeKey(agreed?.options ?? {});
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
