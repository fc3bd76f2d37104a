import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import placeFiles from '../../templates/home-files.sh.hbs';
import { sha256 } from '../base/host/records.js';
import { dataPath, privateFolder } from '../base/host/state.js';

/** Holds every sandbox's home. It is not in the state folder, which no sandbox may reach. */
export function homesFolder(): string {
  return dataPath('homes');
}

export function homePath(project: string, name: string): string {
  return join(homesFolder(), `${name}-${sha256(project).slice(0, 12)}`);
}

/** The home of one sandbox in one project, made if it is new. */
export function privateHome(project: string, name: string): string {
  return realpathSync(privateFolder(homePath(project, name)));
}

/**
 * A command that first puts these files into the home. The sandbox does that itself: it can plant a link
 * there at any time, which the host would follow to a place that the sandbox cannot reach.
 */
export function withHomeFiles(command: readonly string[], files: Record<string, string> = {}): readonly string[] {
  return Object.keys(files).length > 0
    ? ['/bin/sh', '-c', placeFiles({}), 'b2c', ...Object.entries(files).flat(), '--', ...command]
    : command;
}
