import { realpathSync } from 'node:fs';
import { join } from 'node:path';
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
