// To switch branches or to stash, git must rewrite folders such as .vscode. Inside, it gets a copy to rewrite.
import { chmodSync, copyFileSync, mkdirSync, readlinkSync, symlinkSync, utimesSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { unlessThrown } from '../../base/errors.js';
import { MIB } from '../../base/host/files.js';
import { filesAt } from '../../base/host/folders.js';
import { entryAt, isWithin } from '../../base/host/paths.js';
import { readSettings } from '../../sandbox/folders/git.js';
import type { Checkout } from '../../sandbox/git/inside.js';
import type { Protection } from '../project/protection.js';

const MOST_FILES = 200;

export interface FolderCopy {
  folder: string;
  copy: string;
  /** The files of `folder` whose copies the command has changed, and which differ from those now. */
  unkept(): string[];
  /** Whether the host has since changed the folder's entries, or a file in it that git tracks. */
  isOutOfDate(): boolean;
}

/** Changes whenever the file does. */
export function stampOf(path: string): string {
  const entry = entryAt(path);
  return entry ? `${entry.ino} ${entry.ctimeMs} ${entry.size}` : '';
}

function copyFile(file: string, target: string): boolean {
  const entry = entryAt(file);
  mkdirSync(dirname(target), { recursive: true });
  if (entry?.isSymbolicLink()) symlinkSync(readlinkSync(file), target);
  else if (entry?.isFile() && entry.size <= MIB) {
    copyFileSync(file, target);
    chmodSync(target, entry.mode);
    utimesSync(target, entry.atime, entry.mtime);
  } else return false;
  return true;
}

/** Gives nothing for a folder that is too large. That one stays read-only. */
function copyFolder(folder: string, copy: string, tracked: readonly string[]): FolderCopy | undefined {
  const state = (): string => [folder, ...tracked].map(stampOf).join();
  const copiedState = state();
  const stamps = new Map<string, string>();
  mkdirSync(copy);
  for (const file of filesAt(folder)) {
    const target = join(copy, relative(folder, file));
    if (stamps.size >= MOST_FILES || !unlessThrown(() => copyFile(file, target))) return undefined;
    stamps.set(target, stampOf(target));
  }
  const original = (path: string): string => join(folder, relative(copy, path));
  const differs = (path: string): boolean =>
    !entryAt(path) !== !entryAt(original(path)) || readSettings(path) !== readSettings(original(path));
  const unkept = (): string[] =>
    [...new Set([...stamps.keys(), ...filesAt(copy)])]
      .filter((path) => stamps.get(path) !== stampOf(path) && differs(path))
      .map(original);
  return { folder, copy, unkept, isOutOfDate: () => state() !== copiedState };
}

/** The outermost protected folders of the checkouts, unless they hold a secret or a repository. */
export function copyFolders(
  checkouts: readonly Checkout[],
  { hidden, scans }: Protection,
  shared: string,
): FolderCopy[] {
  const uncopied = [...hidden.map(({ path }) => path), ...scans.flatMap(({ gitFolders }) => gitFolders)];
  return checkouts.flatMap(({ gitFolder, folders, tracked }, checkout) =>
    folders.flatMap((folder, index) => {
      const isInner = folders.some((other) => other !== folder && isWithin(folder, other));
      const isPackage = folder.includes('/node_modules/');
      if (!entryAt(gitFolder) || isInner || isPackage || uncopied.some((path) => isWithin(path, folder)))
        return [];
      const files = [...tracked.keys()].filter((file) => isWithin(file, folder));
      return copyFolder(folder, join(shared, `${checkout}.folder-${index}`), files) ?? [];
    }),
  );
}
