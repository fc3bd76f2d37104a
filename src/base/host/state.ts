import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

function xdgFolder(variable: string, fallback: string): string {
  const base = process.env[variable];
  return join(base && isAbsolute(base) ? base : join(homedir(), fallback), 'b2c-openshell');
}

/** A path in the state folder, which holds what no sandbox may reach. */
export function statePath(...segments: string[]): string {
  return join(xdgFolder('XDG_STATE_HOME', '.local/state'), ...segments);
}

/** A path in the folder of the user's own settings. */
export function configPath(...segments: string[]): string {
  return join(xdgFolder('XDG_CONFIG_HOME', '.config'), ...segments);
}

/** A path in the cache folder, which holds what can be made again. */
export function cachePath(...segments: string[]): string {
  return join(xdgFolder('XDG_CACHE_HOME', '.cache'), ...segments);
}

/** A path in the data folder, which holds what sandboxes themselves have stored. */
export function dataPath(...segments: string[]): string {
  return join(xdgFolder('XDG_DATA_HOME', '.local/share'), ...segments);
}

/** Creates a folder that only its owner can enter, and returns it. */
export function privateFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}
