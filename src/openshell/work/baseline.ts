// This machine's copy of what a sandbox was given. The sandbox's own history could claim anything.
import { constants, cpSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { entriesOf } from '../../base/host/paths.js';
import { sha256 } from '../../base/host/records.js';
import { privateFolder, statePath } from '../../base/host/state.js';

export function baselineFolder(gatewayId: string, name: string): string {
  return statePath('openshell-uploads', 'v1', sha256(JSON.stringify([gatewayId, name])).slice(0, 32));
}

/** The files and links below a folder, which need not exist. */
export function pathsIn(root: string, folder = ''): string[] {
  return entriesOf(join(root, folder)).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? pathsIn(root, path) : path;
  });
}

export function keepBaseline(copy: string, baseline: string): void {
  const draft = `${baseline}.new`;
  privateFolder(dirname(baseline));
  rmSync(draft, { recursive: true, force: true });
  cpSync(copy, draft, { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE });
  dropBaseline(baseline);
  renameSync(draft, baseline);
}

export function dropBaseline(baseline: string): void {
  rmSync(baseline, { recursive: true, force: true });
}
