// Programs on the user's PATH.
import { isAbsolute, join } from 'node:path';
import { entryAt, isWithin, realPath } from './paths.js';

export function hostPath(): string[] {
  return (process.env.PATH ?? '/usr/bin:/bin').split(':').filter((folder) => isAbsolute(folder));
}

/** The real path of the executable file that is there, if one is. */
export function programAt(path: string): string | undefined {
  const real = realPath(path);
  const entry = real === undefined ? undefined : entryAt(real);
  return entry?.isFile() && entry.mode & 0o111 ? real : undefined;
}

/**
 * The real path of a program that we are about to trust. `npx` and direnv put project folders on PATH,
 * where a sandbox could have planted one, so `untrusted` folders and any node_modules are passed over.
 */
export function findProgram(name: string, untrusted: readonly string[] = []): string | undefined {
  for (const folder of hostPath()) {
    const real = folder.includes('/node_modules/') ? undefined : realPath(folder);
    if (real === undefined || untrusted.some((other) => isWithin(real, other))) continue;
    const program = programAt(join(real, name));
    if (program) return program;
  }
  return undefined;
}

/** Whether a sandbox, whose PATH follows ours, will find this program. */
export function isOnPath(name: string): boolean {
  return hostPath().some((folder) => programAt(join(folder, name)));
}
