import { join } from 'node:path';
import { entriesOf, isWithin, realPath } from '../../base/host/paths.js';
import { cachePath, statePath } from '../../base/host/state.js';

/** The real paths of those that exist. */
export const existing = (paths: readonly (string | undefined)[]): string[] => [
  ...new Set(paths.flatMap((path) => (path ? (realPath(path) ?? []) : []))),
];

/** The user's own credentials and ours. They are out of sight anyway, unless a mount happens to hold them. */
export function userPlaces(home: string, shown: readonly string[]): string[] {
  const { XDG_CONFIG_HOME, XDG_DATA_HOME, XDG_RUNTIME_DIR, B2C_CONFIG_DIR, B2C_DATA_DIR, SSH_AUTH_SOCK } =
    process.env;
  const dotted = shown.some((folder) => isWithin(home, folder))
    ? entriesOf(home).filter(({ name }) => (name.startsWith('.') && name !== '.git') || name === 'Library')
    : [];
  return existing([
    ...dotted.map(({ name }) => join(home, name)),
    ...[XDG_CONFIG_HOME, XDG_DATA_HOME, XDG_RUNTIME_DIR, B2C_CONFIG_DIR, B2C_DATA_DIR, SSH_AUTH_SOCK],
    ...[XDG_CONFIG_HOME ?? join(home, '.config'), XDG_DATA_HOME ?? join(home, '.local/share')].map((base) =>
      join(base, 'b2c'),
    ),
    ...[statePath(), cachePath()],
  ]).filter((place) => !shown.includes(place));
}
