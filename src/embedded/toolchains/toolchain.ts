import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { realPath } from '../../base/host/paths.js';
import type { Hidden, Mount } from '../../confine/confinement.js';
import { readSettings } from '../../sandbox/folders/git.js';

/** What a tool needs in the sandbox, beyond the programs on PATH, in order to behave as it does on the host. */
export interface Needs {
  /** Paths of the host to show, read-only. Those that do not exist are passed over. */
  shown?: string[];
  /** Those of them that are shown in part. */
  hidden?: Hidden[];
  mounts?: Mount[];
  env?: Record<string, string>;
  /** Files of the sandbox's home, by their paths there. */
  homeFiles?: Record<string, string>;
  warnings?: string[];
}

export interface Place {
  project: string;
  /** The top of what the command can write to. */
  root: string;
  /** The sandbox's home. */
  home: string;
}

/** The folder that a variable names, or else the one at `fallback`, which may be relative to the user's home. */
export function folderFrom(variable: string, fallback: string): string {
  const named = process.env[variable];
  if (named && isAbsolute(named)) return named;
  return isAbsolute(fallback) ? fallback : join(homedir(), fallback);
}

/** A file of the user's, which is often a link into their dot files. */
export function usersFile(path: string): string {
  return readSettings(realPath(path) ?? path);
}

export function variablesMatching(pattern: RegExp): Record<string, string> {
  const matching = Object.entries(process.env).filter(([name]) => pattern.test(name));
  return Object.fromEntries(matching.map(([name, value = '']) => [name, value]));
}
