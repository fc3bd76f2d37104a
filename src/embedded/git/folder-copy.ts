// To switch branches or to stash, git must rewrite folders such as .vscode. Inside, it gets a copy to rewrite.
import { chmodSync, copyFileSync, mkdirSync, readlinkSync, symlinkSync, utimesSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { unlessThrown } from '../../base/errors.js';
import { MIB } from '../../base/host/files.js';
import { filesAt } from '../../base/host/folders.js';
import { entryAt } from '../../base/host/paths.js';
import { readSettings } from '../../sandbox/folders/git.js';

const MOST_FILES = 200;

export interface FolderCopy {
  folder: string;
  copy: string;
  /** The files of `folder` whose copies the command has changed, and which differ from those now. */
  unkept(): string[];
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
export function copyFolder(folder: string, copy: string): FolderCopy | undefined {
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
  return { folder, copy, unkept };
}
