import { closeSync, constants, fstatSync, openSync, readFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { unlessThrown } from '../../base/errors.js';
import { MIB } from '../../base/host/files.js';
import { entriesOf, entryAt, realPath } from '../../base/host/paths.js';
import { findProgram } from '../../base/host/programs.js';
import { isSample } from '../secret-files.js';
import { runGit } from '../../base/host/git.js';

/** Files that make git read its settings from elsewhere. Unlike a folder, they have no harmless stand-in. */
export const REDIRECTIONS = ['commondir', 'config.worktree'];

/** A small file that a sandbox may be writing to. Anything else, such as a link or a pipe, reads as empty. */
export function readSettings(file: string, limit = MIB): string {
  const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  const descriptor = entryAt(file)?.isFile() ? unlessThrown(() => openSync(file, flags)) : undefined;
  if (descriptor === undefined) return '';
  try {
    const entry = fstatSync(descriptor);
    return entry.isFile() && entry.size <= limit ? readFileSync(descriptor, 'utf8') : '';
  } finally {
    closeSync(descriptor);
  }
}

function valuesOf(config: string, key: string): string[] {
  return [...config.matchAll(new RegExp(`^\\s*${key}\\s*=\\s*"?([^"#;\\r\\n]*[^"#;\\s])`, 'gim'))].map(
    ([, value = '']) => value,
  );
}

/** Where a file such as `.git` or `commondir` leads. */
export function targetOf(pointer: string): string | undefined {
  const target = readSettings(pointer).replace(/^gitdir: |\r?\n$/g, '');
  // The kernel resolves the path, as it would for git: `resolve` would shorten `link/..` wrongly.
  return target ? realPath(isAbsolute(target) ? target : `${dirname(pointer)}/${target}`) : undefined;
}

/** The folder whose files a git folder tracks: the one beside it, or the one that a worktree or submodule names. */
export function workTreeOf(gitFolder: string): string {
  const pointer = entryAt(join(gitFolder, 'commondir')) && targetOf(join(gitFolder, 'gitdir'));
  if (pointer) return dirname(pointer);
  const [named = '..'] = valuesOf(readSettings(join(gitFolder, 'config')), 'worktree');
  return resolve(gitFolder, named);
}

/** The folders whose hooks git runs for this repository, whether they exist or not. */
export function hookFolders(gitFolder: string): string[] {
  const common = targetOf(join(gitFolder, 'commondir')) ?? gitFolder;
  const configs = [join(common, 'config'), join(gitFolder, 'config.worktree')];
  const configured = configs.flatMap((file) => valuesOf(readSettings(file), 'hooksPath'));
  return [join(common, 'hooks'), ...configured.map((path) => resolve(workTreeOf(gitFolder), path))];
}

/** The other paths that decide what git runs: settings, what they include, and hooks that are links. */
export function gitSettings(gitFolder: string): string[] {
  const config = join(gitFolder, 'config');
  const links = hookFolders(gitFolder).flatMap((folder) =>
    entriesOf(folder).flatMap((entry) => (entry.isSymbolicLink() ? [join(folder, entry.name)] : [])),
  );
  const included = valuesOf(readSettings(config), 'path').map((path) => resolve(gitFolder, path));
  // A worktree's `gitdir` says where its own hooks are.
  return [config, ...[...REDIRECTIONS, 'gitdir'].map((name) => join(gitFolder, name)), ...included, ...links];
}

const HARMLESS: Record<string, RegExp> = {
  core: /^(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|worktree)$/i,
  remote: /^(url|fetch|tagopt|promisor|partialclonefilter)$/i,
  branch: /^(remote|pushremote|merge|rebase|description|vscode-merge-base)$/i,
  submodule: /^(url|active)$/i,
  user: /^(name|email)$/i,
  extensions: /^(objectformat|refstorage)$/i,
};

/** The lines of a git configuration that are known to run nothing. A clean one comes back unchanged. */
export function harmlessConfig(text: string): string {
  let keys: RegExp | undefined;
  const kept = text.split('\n').filter((line) => {
    if (line.includes('[')) {
      const [, section = ''] = /^\[([a-z]+)(?: "[^"\\]*")?\]$/.exec(line) ?? [];
      keys = Object.hasOwn(HARMLESS, section) ? HARMLESS[section] : undefined;
      return keys !== undefined;
    }
    const [, key = ''] = /^\s*([\w-]+) = [^\\]*$/.exec(line) ?? [];
    return line === '' || (keys?.test(key) && !line.includes('::'));
  });
  return kept.join('\n');
}

/** Which secret files, by name or as one of `files`, any commit of the project's repository holds. */
export async function secretsInHistory(
  project: string,
  files: readonly string[],
  signal: AbortSignal,
): Promise<string[]> {
  if (!findProgram('git')) return [];
  const paths = [
    ...['dw.json', '.env*', '*.p12', '*.pfx'].map((name) => `:(glob)**/${name}`),
    ...files.map((file) => `:(literal)${relative(project, file)}`),
  ];
  const log = ['log', '--all', '--format=', '--name-only', '-z', '--no-renames'];
  const inert = ['--no-show-signature', '--no-ext-diff'];
  const args = ['-c', `safe.directory=${project}`, ...log, ...inert, '--', ...paths];
  const { stdout } = await runGit(project, args, { signal });
  const names = stdout.split('\0').map((name) => name.trim());
  return [...new Set(names)].filter((name) => name !== '' && !isSample(basename(name)));
}
