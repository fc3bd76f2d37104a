// Joins a sandbox's change with what was done to the same file here, as `git merge` would.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withTemporaryFolder } from '../../base/host/ending.js';
import { runGit } from '../../base/host/git.js';
import type { Change } from './fetch.js';
import { type Version, isBinary, isSame, readVersion } from './version.js';

export interface Merged {
  /** By path. Empty if the project stays as it is. */
  writes: [string, Version][];
  /** What is left for the user to settle. */
  conflict?: string;
}

/** Gives `undefined` for what git cannot merge. */
function mergeText(
  here: Version,
  { uploaded, inside }: Change,
): Promise<{ bytes: Buffer; isClean: boolean } | undefined> {
  return withTemporaryFolder('b2c-merge-', async (folder) => {
    const sides = { project: here, upload: uploaded, sandbox: inside };
    for (const [name, { bytes }] of Object.entries(sides)) writeFileSync(join(folder, name), bytes);
    const { exitCode } = await runGit(folder, ['merge-file', ...Object.keys(sides)]);
    // The exit code counts the conflicts, up to 127.
    if (exitCode === null || exitCode > 127) return undefined;
    return { bytes: readVersion(folder, 'project').bytes, isClean: exitCode === 0 };
  });
}

/** `isTaken` keeps a copy of the sandbox's file from replacing another, such as the copy of an earlier pull. */
export async function merge(
  change: Change,
  here: Version,
  isTaken: (path: string) => boolean,
): Promise<Merged> {
  const { path, uploaded, inside } = change;
  if (isSame(here, inside) || isSame(here, uploaded)) return { writes: [[path, inside]] };
  if (inside.kind === 'deleted')
    return { writes: [], conflict: 'deleted in the sandbox and changed here; yours stays' };
  if (here.kind === 'deleted')
    return {
      writes: [[path, inside]],
      conflict: "deleted here and changed in the sandbox; the sandbox's is put back",
    };
  const isText = here.kind !== 'large' && ![here, uploaded, inside].some(isBinary);
  const merged = isText ? await mergeText(here, change) : undefined;
  if (!merged) {
    let beside = `${path}~sandbox`;
    for (let number = 2; isTaken(beside); number++) beside = `${path}~sandbox-${number}`;
    return {
      writes: [[beside, inside]],
      conflict: `cannot be merged; yours stays, and the sandbox's is ${beside}`,
    };
  }
  const kind = inside.kind === uploaded.kind ? here.kind : inside.kind;
  return {
    writes: [[path, { kind, bytes: merged.bytes }]],
    conflict: merged.isClean ? undefined : 'changed on both sides; see the <<<<<<< marks in it',
  };
}
