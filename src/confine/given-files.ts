import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Confinement } from './confinement.js';

/** Gives the host's path of each file, by its name. Texts are written into `staging`. The command will find all in `filesFolder`. */
export function writeGivenFiles(
  files: Confinement['files'] = {},
  staging: string,
  filesFolder: string,
): Map<string, string> {
  const paths = new Map<string, string>();
  for (const [name, content] of Object.entries(files)) {
    if (content instanceof URL) paths.set(name, fileURLToPath(content));
    else {
      writeFileSync(join(staging, name), typeof content === 'function' ? content(filesFolder) : content);
      paths.set(name, join(staging, name));
    }
  }
  return paths;
}
