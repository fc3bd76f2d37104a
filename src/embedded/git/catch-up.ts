// A switch or a merge in the sandbox cannot change the host's protected files. Afterwards they catch up.
import { mkdirSync, rmSync, rmdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { unlessThrown } from '../../base/errors.js';
import { writeAtomic } from '../../base/host/files.js';
import { runGit } from '../../base/host/git.js';
import { entryAt, foldersAbove, realPath } from '../../base/host/paths.js';
import { readSettings } from '../../sandbox/folders/git.js';
import { type IndexEntry, indexEntries, isBlob } from '../../sandbox/git/index-entries.js';
import type { Checkout } from '../../sandbox/git/inside.js';
import { trustedVersions } from './vouching.js';

function matches(file: string, entry: IndexEntry | undefined): boolean {
  return entry ? Boolean(entryAt(file)) && isBlob(readSettings(file), entry.blob) : !entryAt(file);
}

/** Without git's own checkout, which could run a filter. */
async function checkOut(workTree: string, file: string, entry: IndexEntry | undefined): Promise<void> {
  const folder = foldersAbove(file).find(entryAt) ?? workTree;
  if (realPath(folder) !== folder) return;
  if (!entry) {
    rmSync(file);
    return unlessThrown(() => rmdirSync(folder));
  }
  const { stdout } = await runGit(workTree, ['--no-replace-objects', 'cat-file', 'blob', entry.blob]);
  if (!entry.mode.startsWith('100') || !isBlob(stdout, entry.blob)) return;
  mkdirSync(dirname(file), { recursive: true });
  writeAtomic(file, stdout, entry.mode === '100755' ? 0o755 : 0o644);
}

/**
 * Brings each protected file whose entry in the index has changed up to date, if the user has not edited it and a
 * trusted commit has the new version. Gives the files that stay behind.
 */
export async function catchUp(checkout: Checkout, trusted: readonly string[]): Promise<string[]> {
  const { workTree, tracked: before } = checkout;
  const covered = new Set([...checkout.folders, ...checkout.files]);
  const after = await indexEntries(workTree, [...covered]);
  const behind: string[] = [];
  for (const file of new Set([...before.keys(), ...after.keys()])) {
    const [old, entry] = [before.get(file), after.get(file)];
    if (old?.blob === entry?.blob || matches(file, entry)) continue;
    if (![file, ...foldersAbove(file)].some((path) => covered.has(path))) continue;
    const isVouchedFor = (await trustedVersions(workTree, trusted, file)).some((version) =>
      version === 'absent' ? !entry : version.blob === entry?.blob && version.mode === entry.mode,
    );
    if (isVouchedFor && matches(file, old)) await checkOut(workTree, file, entry).catch(() => undefined);
    if (!matches(file, entry)) behind.push(file);
  }
  return behind;
}
