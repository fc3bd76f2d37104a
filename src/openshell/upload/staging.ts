import { constants, copyFileSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { UploadSelection } from './selection.js';
import { withTemporaryFolder } from '../../base/host/ending.js';

/**
 * Copies a selection into a private temporary folder called `name`, calls `use` with its path, and removes it.
 * The name matters because `openshell sandbox upload` keeps a folder's name.
 */
export function withStagedUpload<T>(
  { root, files, links }: UploadSelection,
  name: string,
  use: (folder: string) => Promise<T>,
): Promise<T> {
  return withTemporaryFolder('b2c-upload-', (temporary) => {
    const folder = join(temporary, name);
    const placeFor = (path: string): string => {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      return join(folder, path);
    };
    mkdirSync(folder);
    for (const path of files) copyFileSync(join(root, path), placeFor(path), constants.COPYFILE_FICLONE);
    for (const { path, target } of links) symlinkSync(relative(dirname(path), target) || '.', placeFor(path));
    return use(folder);
  });
}
