import { type Dirent, type Stats, lstatSync, readdirSync, realpathSync } from 'node:fs';

/** Whether `path` is `folder` or lies below it. Both are absolute and normal. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === '/' ? '/' : `${folder}/`);
}

function unlessOutOfReach<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

// What this user cannot reach, a sandbox of theirs cannot reach either, so each of these treats it as absent.

export function realPath(path: string): string | undefined {
  return unlessOutOfReach(() => realpathSync.native(path));
}

/** Describes a link itself, not its target. */
export function entryAt(path: string): Stats | undefined {
  return unlessOutOfReach(() => lstatSync(path, { throwIfNoEntry: false }));
}

export function entriesOf(folder: string): Dirent[] {
  return unlessOutOfReach(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}
