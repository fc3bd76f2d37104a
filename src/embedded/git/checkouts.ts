import { basename, dirname, join } from 'node:path';
import { entryAt, foldersAbove, isWithin, realPath } from '../../base/host/paths.js';
import { targetOf } from '../../sandbox/folders/git.js';
import type { Protection } from '../project/protection.js';
import { indexEntries } from '../../sandbox/git/index-entries.js';
import type { Checkout } from '../../sandbox/git/inside.js';

/** The innermost of the checkouts that holds this path among its files. */
export function checkoutOf(path: string, checkouts: readonly Checkout[]): Checkout | undefined {
  if (path.split('/').includes('.git')) return undefined;
  return foldersAbove(path)
    .map((folder) => checkouts.find(({ workTree }) => workTree === folder))
    .find(Boolean);
}

/** The checkouts in the work area. `root` is always the first, as the command may run `git init` there. */
export async function checkoutsIn(root: string, protection: Protection): Promise<Checkout[]> {
  const { scans, hidden, readOnly, reserved } = protection;
  const nested = scans
    .flatMap(({ gitFolders, gitPointers }) => [...gitFolders, ...gitPointers])
    .filter((path) => basename(path) === '.git' && isWithin(path, root));
  const checkouts = [...new Set([join(root, '.git'), ...nested])].map((dotGit): Checkout => ({
    workTree: dirname(dotGit),
    gitFolder: targetOf(dotGit) ?? realPath(dotGit) ?? dotGit,
    folders: [],
    files: [],
    tracked: new Map(),
  }));
  for (const path of [...hidden.map((file) => file.path), ...readOnly, ...reserved]) {
    const isFolder = entryAt(path)?.isDirectory() ?? true;
    checkoutOf(path, checkouts)?.[isFolder ? 'folders' : 'files'].push(path);
  }
  await Promise.all(
    checkouts.map(async (checkout) => {
      const paths = [...checkout.folders, ...checkout.files];
      if (paths.length > 0 && entryAt(checkout.gitFolder))
        checkout.tracked = await indexEntries(checkout.workTree, paths, checkout.gitFolder);
    }),
  );
  return checkouts;
}
