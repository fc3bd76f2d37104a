// pnpm notes its store's path in node_modules, and stops if it finds another. But a command that could write to the
// user's store could change the packages of all their projects. So it gets a store of its own, at the same path.
import { accessSync, constants, mkdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { unlessThrown } from '../../base/errors.js';
import { entryAt, foldersAbove, isWithin, realPath } from '../../base/host/paths.js';
import { isOnPath } from '../../base/host/programs.js';
import { privateFolder } from '../../base/host/state.js';
import { readSettings } from '../../sandbox/folders/git.js';
import { type Needs, type Place, folderFrom, usersFile } from './toolchain.js';

const STORE_SETTING = /^\s*(?:store-dir\s*=|storeDir:)\s*["']?(.*?)["']?\s*$/m;

/** It lies beside the sandbox's home, as the command could put a link in the place of a folder in there. */
export const privateStoreOf = (home: string): string => `${home}.pnpm-store`;

function configuredStore(): string | undefined {
  const { pnpm_config_store_dir, npm_config_store_dir, NPM_CONFIG_STORE_DIR } = process.env;
  const settings = join(folderFrom('XDG_CONFIG_HOME', '.config'), 'pnpm');
  const files = [join(homedir(), '.npmrc'), join(settings, 'rc'), join(settings, 'config.yaml')];
  const inFiles = files.map((file) => STORE_SETTING.exec(usersFile(file))?.[1]);
  const named = [pnpm_config_store_dir, npm_config_store_dir, NPM_CONFIG_STORE_DIR, ...inFiles].find(Boolean);
  return named?.replace(/^(~|\$\{HOME\})(?=\/)/, homedir());
}

/** pnpm links files from its store, so for a project on another disk it keeps one at the top of that disk. */
function defaultStore(project: string, pnpmHome: string): string {
  const diskOf = (path: string): number | undefined =>
    entryAt([path, ...foldersAbove(path)].map(realPath).find(Boolean) ?? '/')?.dev;
  const canWrite = (folder: string): unknown =>
    unlessThrown(() => accessSync(folder, constants.W_OK) ?? true);
  const disk = diskOf(project);
  const top = foldersAbove(project).findLast((folder) => diskOf(folder) === disk && canWrite(folder));
  return diskOf(pnpmHome) === disk || !top ? join(pnpmHome, 'store') : join(top, '.pnpm-store');
}

export function pnpm({ project, root, home }: Place): Needs {
  const isUsedHere = [project, root].some((folder) => entryAt(join(folder, 'pnpm-lock.yaml')));
  if (!isUsedHere && !isOnPath('pnpm')) return {};
  const isLinux = process.platform === 'linux';
  const usual = join(folderFrom('XDG_DATA_HOME', isLinux ? '.local/share' : 'Library'), 'pnpm');
  const pnpmHome = folderFrom('PNPM_HOME', usual);
  // `.tools` holds the versions that a project's `packageManager` has asked for.
  const tools = realPath(join(pnpmHome, '.tools'));
  const versions: Needs = tools ? { shown: [tools], env: { PNPM_HOME: realpathSync(pnpmHome) } } : {};
  if (!isLinux) {
    const hasOwnStore = [project, root].some((folder) =>
      STORE_SETTING.test(readSettings(join(folder, '.npmrc'))),
    );
    const advice =
      "On macOS, pnpm has another store in the sandbox, and will ask to install again on each side.\nTo share one, put store-dir=.pnpm-store into the project's .npmrc.";
    return { ...versions, warnings: isUsedHere && !hasOwnStore ? [advice] : [] };
  }
  const store = resolve(project, configuredStore() ?? defaultStore(project, pnpmHome));
  const homeFiles = { '.config/pnpm/rc': `store-dir=${store}\n` };
  const settings = { ...versions, homeFiles, env: { ...versions.env, pnpm_config_store_dir: store } };
  if (isWithin(store, root) && !isWithin(homedir(), root)) return settings;
  // A mount needs a folder to lie on, where the one above it is shown read-only.
  if (entryAt(resolve(store, '..'))) unlessThrown(() => mkdirSync(store));
  const source = privateFolder(privateStoreOf(home));
  const paths = new Set([store, realPath(store) ?? store]);
  return { ...settings, mounts: [...paths].map((path) => ({ path, source, access: 'delete' })) };
}
