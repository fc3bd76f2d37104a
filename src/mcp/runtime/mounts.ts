import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Mount } from '../../confine/confinement.js';
import { writablePaths } from '../../confine/mount-plan.js';
import { gitSettings, hookFolders } from '../../sandbox/folders/git.js';
import { runsOnHost } from '../../sandbox/secret-files.js';
import { entriesOf, isWithin, realPath } from '../../base/host/paths.js';
import { origins } from '../request/manifest.js';
import type { ServerRequest } from '../request/request.js';
import { wrappedFiles } from '../wrap/originals.js';
import { guardrailsPaths } from '../../sandbox/folders/guardrails.js';

/** This program, which a granted project may hold among its packages. This module runs from dist/. */
const OWN_CODE = ['../bin', '../dist'].map((path) => fileURLToPath(new URL(path, import.meta.url)));

export const readOnly = (path: string): Mount => ({ path, access: 'read' });

/** What git, an editor or an MCP client would run outside any sandbox, at the top of this folder. */
function runFromHost(folder: string): string[] {
  const settings = entriesOf(folder).filter(({ name }) => runsOnHost(name));
  const git = join(folder, '.git');
  return [...settings.map(({ name }) => join(folder, name)), ...hookFolders(git), ...gitSettings(git)];
}

/** The granted folders. What would let a server loosen its next run stays read-only, unless granted by name. */
export function grantedMounts({ manifest, grants, guard }: ServerRequest): Mount[] {
  const mounts = grants.folders.map(({ path, level }): Mount => ({ path, access: level }));
  const writable = writablePaths(mounts);
  const guarded = [
    origins.get(manifest)?.file,
    guard,
    ...OWN_CODE,
    ...writable.flatMap(guardrailsPaths),
    ...wrappedFiles(),
    ...writable.flatMap(runFromHost),
  ]
    .flatMap((path) => (typeof path === 'string' ? (realPath(path) ?? []) : []))
    .filter((path) => writable.some((folder) => isWithin(path, folder)))
    .filter((path) => !mounts.some((mount) => mount.path === path));
  return [...mounts, ...[...new Set(guarded)].map(readOnly)];
}
