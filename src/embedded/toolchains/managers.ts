// Version managers. Each runs inside as it does outside, and is told where the user's versions are, since the
// sandbox has another home. Asking one on the host would run it on the project's files, which are not trusted.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { foldersAbove, realPath } from '../../base/host/paths.js';
import { type Needs, type Place, folderFrom, usersFile, variablesMatching } from './toolchain.js';

interface Manager {
  /** Names its folder. */
  variable: string;
  /** Its folder otherwise. */
  fallback: string;
  /** What it needs of that folder. By default, all. */
  parts?: string[];
  /** The user's variables that choose a version. */
  choices?: RegExp;
  /** Its files in the user's home. */
  homeFiles?: string[];
}

const managers = (): Manager[] => [
  {
    variable: 'ASDF_DATA_DIR',
    fallback: '.asdf',
    choices: /^ASDF_(\w+_VERSION|(DEFAULT_)?TOOL_VERSIONS_FILENAME)$/,
    homeFiles: ['.tool-versions', '.asdfrc'],
  },
  // Before 0.16, asdf's own scripts can lie elsewhere.
  ...(process.env.ASDF_DIR ? [{ variable: 'ASDF_DIR', fallback: '.asdf' }] : []),
  {
    variable: 'VOLTA_HOME',
    fallback: '.volta',
    // Not hooks.json, whose addresses can hold a login.
    parts: ['bin', 'tools', 'layout.v3', 'layout.v4'],
    choices: /^VOLTA_FEATURE_PNPM$/,
  },
  { variable: 'NVM_DIR', fallback: '.nvm', parts: ['nvm.sh', 'nvm-exec', 'alias', 'versions'] },
  { variable: 'COREPACK_HOME', fallback: join(folderFrom('XDG_CACHE_HOME', '.cache'), 'node/corepack') },
  { variable: 'NODENV_ROOT', fallback: '.nodenv', choices: /^NODENV_VERSION$/ },
  { variable: 'PYENV_ROOT', fallback: '.pyenv', choices: /^PYENV_VERSION$/ },
  { variable: 'RUSTUP_HOME', fallback: '.rustup', choices: /^RUSTUP_TOOLCHAIN$/ },
];

/** A manager takes the nearest of these, which can lie above the project. */
const VERSION_FILES = ['.tool-versions', '.nvmrc', '.node-version', '.python-version'];

function needsOf({ variable, fallback, parts = [''], choices, homeFiles = [] }: Manager): Needs {
  const folder = realPath(folderFrom(variable, fallback));
  if (!folder) return {};
  return {
    shown: parts.map((part) => join(folder, part)),
    env: { [variable]: folder, ...(choices && variablesMatching(choices)) },
    homeFiles: Object.fromEntries(homeFiles.map((name) => [name, usersFile(join(homedir(), name))])),
  };
}

/** A file above the project, with what it leads to if it is a link. */
export function filesAbove(root: string, names: readonly string[]): string[] {
  const paths = foldersAbove(root).flatMap((folder) => names.map((name) => join(folder, name)));
  return paths.flatMap((path) => (realPath(path) ? [path, realPath(path) ?? path] : []));
}

export function versionManagers({ root }: Place): Needs[] {
  return [...managers().map(needsOf), { shown: filesAbove(root, VERSION_FILES) }];
}
