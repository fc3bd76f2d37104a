import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Mount } from '../../confine/confinement.js';
import { writablePaths } from '../../confine/mount-plan.js';
import { gitSettings, hookFolders } from '../../sandbox/folders/git.js';
import { runsOnHost } from '../../sandbox/secret-files.js';
import { unlessThrown } from '../../base/errors.js';
import { entriesOf, entryAt, isWithin, realPath } from '../../base/host/paths.js';
import { realLocation } from '../../guard/paths.js';
import { origins } from '../request/manifest.js';
import type { ServerRequest } from '../request/request.js';
import { wrappedFiles } from '../wrap/originals.js';
import { guardrailsFolders, guardrailsPaths } from '../../sandbox/folders/guardrails.js';
import type { Hiding } from './hiding.js';

/** This program, which a granted project may hold among its packages. This module runs from dist/. */
const OWN_CODE = ['../bin', '../dist'].map((path) => fileURLToPath(new URL(path, import.meta.url)));

export const readOnly = (path: string): Mount => ({ path, access: 'read' });

/** What git, an editor or an MCP client would run outside any sandbox, at the top of this folder. */
function runFromHost(folder: string): string[] {
  const settings = entriesOf(folder).filter(({ name }) => runsOnHost(name));
  const git = join(folder, '.git');
  return [...settings.map(({ name }) => join(folder, name)), ...hookFolders(git), ...gitSettings(git)];
}

/** Only what exists can be made read-only, so an empty folder is left where a server could plant guardrails. */
function reserveGuardrails(writable: readonly string[], isWritable: (path: string) => boolean): void {
  for (const granted of writable) {
    const isProject = entryAt(join(granted, 'dw.json')) !== undefined;
    const folders = guardrailsFolders(granted).filter(
      (path) => isProject || path !== join(granted, '.openshell'),
    );
    // The server runs as this user, so it cannot create a folder that we cannot.
    for (const folder of folders.map((path) => realLocation(path) ?? path).filter(isWritable))
      unlessThrown(() => mkdirSync(folder, { recursive: true }));
  }
}

/** The granted folders. What would let a server loosen its next run stays read-only, unless granted by name. */
export function grantedMounts({ manifest, grants, guard }: ServerRequest, hiding: Hiding): Mount[] {
  const mounts = grants.folders.map(({ path, level }): Mount => ({ path, access: level }));
  const writable = writablePaths(mounts);
  const isWritable = (path: string): boolean =>
    writable.some((folder) => isWithin(path, folder)) &&
    !hiding.hidden.some((hidden) => path !== hidden.path && isWithin(path, hidden.path));
  reserveGuardrails(writable, isWritable);
  const guarded = [
    origins.get(manifest)?.file,
    guard,
    ...OWN_CODE,
    ...[...writable, ...hiding.projects].flatMap(guardrailsPaths),
    ...wrappedFiles(),
    ...writable.flatMap(runFromHost),
  ]
    .flatMap((path) => (typeof path === 'string' ? (realPath(path) ?? []) : []))
    .filter(isWritable)
    .filter((path) => !mounts.some((mount) => mount.path === path));
  return [...mounts, ...[...new Set(guarded)].map(readOnly)];
}
