// mise's files choose versions, but also set variables, which are often secrets. Only the first part comes along.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { unlessThrown } from '../../base/errors.js';
import { entriesOf, entryAt, isWithin, realPath } from '../../base/host/paths.js';
import { isObject } from '../../base/json.js';
import { withoutUrlLogins } from '../../base/redaction.js';
import { filesAbove } from './managers.js';
import { type Needs, type Place, folderFrom, usersFile, variablesMatching } from './toolchain.js';

const LOCAL_FILES = ['mise.toml', '.mise.toml', 'mise.local.toml', '.mise.local.toml', '.mise/config.toml'];
const TABLES = ['tools', 'alias', 'tool_alias', 'settings'];
const CHOOSES_VERSIONS = /^(experimental|(en|dis)able_tools|(idiomatic|legacy)_version_file\w*)$/;

type Table = Record<string, unknown>;

function chosen(table: string, entries: Table): Table {
  const kept = Object.entries(entries).filter(([key]) => table !== 'settings' || CHOOSES_VERSIONS.test(key));
  const withoutPrivate = (key: string, value: unknown): unknown =>
    /^install_env$|^postinstall$|token$/.test(key) ? undefined : value;
  return JSON.parse(withoutUrlLogins(JSON.stringify(Object.fromEntries(kept), withoutPrivate))) as Table;
}

/** The versions that these files choose, as one file. A later one wins. */
async function versionsIn(files: readonly string[], warnings: string[]): Promise<string> {
  const toml = await import('smol-toml');
  const merged: Record<string, Table> = {};
  for (const file of files) {
    const document = unlessThrown(() => toml.parse(usersFile(file).replace(/^\uFEFF/, '')));
    if (!document) warnings.push(`${file} is not valid TOML, so its versions do not apply in the sandbox.`);
    for (const name of TABLES) {
      const table = document?.[name];
      if (isObject(table)) merged[name] = { ...merged[name], ...chosen(name, table) };
    }
  }
  return toml.stringify(merged);
}

function globalFiles(): string[] {
  const named = process.env.MISE_GLOBAL_CONFIG_FILE;
  if (named) return [named];
  const folder = folderFrom('MISE_CONFIG_DIR', join(folderFrom('XDG_CONFIG_HOME', '.config'), 'mise'));
  const fragments = entriesOf(join(folder, 'conf.d')).map(({ name }) => `conf.d/${name}`);
  const names = [
    ...fragments.filter((name) => name.endsWith('.toml')).sort(),
    'config.toml',
    'mise.toml',
    'config.local.toml',
  ];
  return ['/etc/mise/config.toml', ...names.map((name) => join(folder, name))];
}

export async function mise({ root }: Place): Promise<Needs> {
  const data = realPath(
    folderFrom('MISE_DATA_DIR', join(folderFrom('XDG_DATA_HOME', '.local/share'), 'mise')),
  );
  if (!data) return {};
  const warnings: string[] = [];
  const shown = filesAbove(root, LOCAL_FILES);
  const hidden = shown
    .filter((path) => entryAt(path)?.isFile() && !isWithin(path, root))
    .map(async (path) => ({ path, content: await versionsIn([path], warnings) }));
  return {
    shown: [data, ...shown],
    hidden: await Promise.all(hidden),
    homeFiles: {
      '.config/mise/config.toml': await versionsIn(globalFiles(), warnings),
      '.tool-versions': usersFile(join(homedir(), '.tool-versions')),
    },
    env: {
      ...variablesMatching(/^MISE_(ENV|\w+_VERSION)$/),
      MISE_DATA_DIR: data,
      // Whatever a file makes mise run is confined too.
      MISE_TRUSTED_CONFIG_PATHS: '/',
      MISE_OFFLINE: '1',
    },
    warnings,
  };
}
