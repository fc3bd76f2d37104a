import { type Dirent, type Stats, existsSync, lstatSync, readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, sep } from 'node:path';
import { unlessThrown } from '../errors.js';

/** Whether `path` is `folder` or lies below it. Both are absolute and normal. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

// What this user cannot reach, a sandbox of theirs cannot reach either, so each of these treats it as absent.

export function realPath(path: string): string | undefined {
  // An error is slow to make, and many of the paths that are asked for do not exist.
  return existsSync(path) ? unlessThrown(() => realpathSync.native(path)) : undefined;
}

/** Describes a link itself, not its target. */
export function entryAt(path: string): Stats | undefined {
  return unlessThrown(() => lstatSync(path, { throwIfNoEntry: false }));
}

export function entriesOf(folder: string): Dirent[] {
  return unlessThrown(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

export function realHome(): string {
  return realPath(homedir()) ?? homedir();
}

/** The folders that hold `path`, from the nearest to the root. */
export function foldersAbove(path: string): string[] {
  const folder = dirname(path);
  return folder === path ? [] : [folder, ...foldersAbove(folder)];
}
