import { accessSync, constants, existsSync, statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import { Failure, codeOf } from '../../base/errors.js';
import { statePath } from '../../base/host/state.js';
import { type Check, check } from './check.js';

const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));

/** No sandbox starts unless its audit log and what was agreed to can be written. */
export function checkState(): Promise<Check> {
  const folder = statePath();
  const fix = 'Make room or mend its permissions, or choose another place with XDG_STATE_HOME.';
  return check('state', () => {
    const existing = nearestExisting(folder);
    try {
      accessSync(existing, constants.W_OK | constants.X_OK);
    } catch (error) {
      throw new Failure(`${folder} cannot be written (${codeOf(error)}).`, fix);
    }
    const { bavail, blocks } = statfsSync(existing);
    if (blocks > 0 && bavail === 0) throw new Failure(`The disk that holds ${folder} is full.`, fix);
    return `${folder} can be written.`;
  });
}
