// The folder 0.1.0 holds what that release stored for the project /srv/shop, after these commands:
//   b2c setup openshell --safety-level READ_ONLY --allow-host docs.example.com
//   b2c agent run --safety-level READ_ONLY -- curl -X DELETE …/Cartridges/version1
//   b2c mcp run echo.json --allow-host api.example.com:443 --yes
// Its secret and keys are made up. Never write these files anew: they stand for what users have.
import { createHash } from 'node:crypto';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { workspace, writeFiles } from '../support/cli.js';

const STORED = join(import.meta.dirname, '0.1.0');
const sha256 = (text) => createHash('sha256').update(text).digest('hex');

/** A workspace that release 0.1.0 has used. What is named after the project's path is renamed as it would name it. */
export function usedByFirstRelease() {
  const space = workspace();
  const { project, state, home } = space;
  cpSync(join(STORED, 'project'), project, { recursive: true });
  cpSync(join(STORED, 'state'), state, { recursive: true });
  for (const [kind, key] of [
    ['embedded', [project]],
    ['openshell-agreed', [project, 'b2c-dev']],
  ]) {
    const file = join(state, kind, 'record.json');
    const name = `${kind}/${sha256(JSON.stringify(key)).slice(0, 32)}.json`;
    writeFiles(state, { [name]: readFileSync(file, 'utf8').replaceAll('/srv/shop', project) });
    rmSync(file);
  }
  const sandboxHome = `.local/share/b2c-openshell/homes/b2c-dev-${sha256(project).slice(0, 12)}`;
  writeFiles(home, { [`${sandboxHome}/note`]: 'kept' });
  return space;
}
