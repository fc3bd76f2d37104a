import { once } from 'node:events';
import { realpathSync, rmSync, statSync } from 'node:fs';
import { rename, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { Failure, UsageError, codeOf } from '../../base/errors.js';
import { isWithin } from '../../base/host/paths.js';
import { statePath } from '../../base/host/state.js';

function refuseStateFolder(file: string): void {
  if (isWithin(realpathSync(dirname(resolve(file))), realpathSync(statePath()))) {
    throw new UsageError(`--output: ${file} is in the state folder, where it could replace a log or a key.`);
  }
}

/** Writes text as it is made, to a file that appears only when it is whole, or to stdout at the reader's pace. */
export async function output(pieces: Iterable<string>, file = '-'): Promise<void> {
  if (file === '-') {
    for (const piece of pieces) if (!process.stdout.write(piece)) await once(process.stdout, 'drain');
    return;
  }
  const temporary = `${file}.${process.pid}.tmp`;
  try {
    // A device or a pipe, such as /dev/null, must be written to and not replaced.
    if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) return await writeFile(file, pieces);
    refuseStateFolder(file);
    await writeFile(temporary, pieces, { flag: 'wx' });
    await rename(temporary, file);
  } catch (error) {
    const code = codeOf(error);
    if (code !== 'ENOTDIR') rmSync(temporary, { force: true });
    if (code === undefined) throw error;
    const cause = {
      ENOENT: 'its folder does not exist',
      EISDIR: 'it is a folder',
      ENOSPC: 'the disk is full',
    }[code];
    throw new Failure(`Cannot write ${file}: ${cause ?? code}.`);
  }
}
