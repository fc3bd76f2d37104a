import { constants, copyFileSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import type { UploadSelection } from './selection.js';

/**
 * Copies a selection into a private temporary folder called `name`, calls `use` with its path, and removes it.
 * The name matters because `openshell sandbox upload` keeps a folder's name.
 */
export async function withStagedUpload<T>(
  { root, files, links }: UploadSelection,
  name: string,
  use: (folder: string) => Promise<T>,
): Promise<T> {
  const temporary = mkdtempSync(join(tmpdir(), 'b2c-upload-'));
  const folder = join(temporary, name);
  const placeFor = (path: string): string => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    return join(folder, path);
  };
  try {
    mkdirSync(folder);
    for (const path of files) copyFileSync(join(root, path), placeFor(path), constants.COPYFILE_FICLONE);
    for (const { path, target } of links) symlinkSync(relative(dirname(path), target) || '.', placeFor(path));
    return await use(folder);
  } finally {
    rmSync(temporary, { recursive: true, force: true });
  }
}
