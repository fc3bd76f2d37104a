import { join } from 'node:path';
import { isWithin } from '../../base/host/paths.js';
import type { Hidden, Mount } from '../../confine/confinement.js';
import { hostPrograms } from '../../confine/programs.js';
import { readSettings } from '../../sandbox/folders/git.js';
import { versionManagers } from './managers.js';
import { mise } from './mise.js';
import { pnpm } from './pnpm.js';
import { privateFilesAmong } from './private-files.js';
import type { Place } from './toolchain.js';

/** All that lets the user's tools run in the sandbox, in the versions that they have on the host. */
export interface Toolchains {
  mounts: Mount[];
  hidden: Hidden[];
  /** With PATH. */
  env: Record<string, string>;
  /** Only those that the home does not have yet. */
  homeFiles: Record<string, string>;
  warnings: string[];
}

export async function toolchainsFor(
  command: readonly string[],
  { cwd, writable, ...place }: Place & { cwd: string; writable: readonly string[] },
): Promise<Toolchains> {
  const needs = [...versionManagers(place), await mise(place), pnpm(place)];
  const also = needs.flatMap(({ shown = [] }) => shown);
  const programs = hostPrograms(command, { cwd, writable: [...writable, place.home], also });
  // What lies in the work area is hidden with the rest of it.
  const folders = programs.path
    .split(':')
    .filter((folder) => !writable.some((area) => isWithin(folder, area)));
  const env = needs.flatMap((need) => Object.entries(need.env ?? {}));
  const homeFiles = needs
    .flatMap((need) => Object.entries(need.homeFiles ?? {}))
    .filter(([name, text]) => readSettings(join(place.home, name)) !== text);
  return {
    mounts: [...programs.mounts, ...needs.flatMap(({ mounts = [] }) => mounts)],
    hidden: [...needs.flatMap(({ hidden = [] }) => hidden), ...privateFilesAmong(folders, also)],
    env: { ...Object.fromEntries(env), PATH: programs.path },
    homeFiles: Object.fromEntries(homeFiles),
    warnings: needs.flatMap(({ warnings = [] }) => warnings),
  };
}
