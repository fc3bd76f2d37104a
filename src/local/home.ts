import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../records.js';
import { dataPath, privateFolder } from '../state.js';

/** Holds every sandbox's home. It is not in the state folder, which no sandbox may reach. */
export function homesFolder(): string {
  return dataPath('homes');
}

/** The home of one sandbox in one project, made if it is new. */
export function privateHome(project: string, name: string): string {
  return realpathSync(privateFolder(join(homesFolder(), `${name}-${sha256(project).slice(0, 12)}`)));
}
