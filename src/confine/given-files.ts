import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Confinement } from './confinement.js';

/** Writes the files into `staging`. The command will find them in `filesFolder`. */
export function writeGivenFiles(
  files: Confinement['files'] = {},
  staging: string,
  filesFolder: string,
): void {
  for (const [name, content] of Object.entries(files))
    writeFileSync(join(staging, name), typeof content === 'function' ? content(filesFolder) : content);
}
