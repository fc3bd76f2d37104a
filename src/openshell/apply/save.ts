// Where a sandbox's files go before a rebuild. An agent wrote them, so they land where nothing reads them unasked.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { UsageError } from '../../base/errors.js';
import { isWithin } from '../../base/host/paths.js';
import { dataPath } from '../../base/host/state.js';
import type { Ui } from '../../base/ui.js';
import type { Sandbox } from '../gateway/client.js';
import type { SetupChoices } from '../wanted/options.js';
import { isUsable } from '../gateway/phases.js';

export function requireSaveFolder(folder: string, projectDirectory: string): void {
  let nearest = resolve(folder);
  while (!existsSync(nearest)) nearest = dirname(nearest);
  if (!statSync(nearest).isDirectory()) throw new UsageError(`--save: ${nearest} is not a folder.`);
  if (!isWithin(realpathSync(nearest), realpathSync(projectDirectory))) return;
  throw new UsageError(
    `--save: ${folder} is in the project, where the sandbox's files could be read as configuration or be uploaded again.`,
    'Choose a folder outside it, such as ../saved.',
  );
}

function newFolder(parent: string, name: string): string {
  return join(resolve(parent), `${name}-${new Date().toISOString().replace(/[-:.]/g, '')}`);
}

/** The new folder to save to, if the flags or the user want one. `sandbox` is unset if no one has worked in one. */
export async function chooseSaveFolder(
  sandbox: Sandbox | undefined,
  { save, recreate, yes }: SetupChoices,
  ui: Ui,
): Promise<string | undefined> {
  if (!sandbox) {
    if (save) ui.warn('--save: there is no sandbox yet, and so nothing to save.');
    return undefined;
  }
  const { name } = sandbox;
  if (save) return newFolder(save, name);
  if (!recreate) return undefined;
  const offers = isUsable(sandbox) && save === undefined;
  const parent = dataPath('saved');
  const question = `--recreate deletes ${name} with all files inside. Save them first, in ${parent}?`;
  if (offers && !yes && (await ui.ask(question))) return newFolder(parent, name);
  ui.warn(
    `--recreate deletes the sandbox ${name}, and the files inside go with it.${offers ? ' --save DIR downloads them first.' : ''}`,
  );
  return undefined;
}
