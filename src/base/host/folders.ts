import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { entriesOf, entryAt } from './paths.js';

/** Go's module cache, for one, has folders that are read-only. Links are not followed. */
function makeWritable(folder: string): void {
  if (!entryAt(folder)?.isDirectory()) return;
  chmodSync(folder, 0o700);
  for (const entry of entriesOf(folder)) if (entry.isDirectory()) makeWritable(join(folder, entry.name));
}

/** Removes a folder that a sandbox has written to. */
export function removeFolder(folder: string): void {
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  try {
    remove();
  } catch {
    makeWritable(folder);
    remove();
  }
}

/** All that is not a folder at or below a path. Links are not followed. */
export function* filesAt(path: string, isFolder = entryAt(path)?.isDirectory()): Generator<string> {
  if (isFolder === false) yield path;
  if (!isFolder) return;
  for (const entry of entriesOf(path)) yield* filesAt(join(path, entry.name), entry.isDirectory());
}
