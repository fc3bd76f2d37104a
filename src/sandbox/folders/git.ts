import { closeSync, constants, fstatSync, openSync, readFileSync, readlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { unlessThrown } from '../../base/errors.js';
import { MIB } from '../../base/host/files.js';
import { entriesOf, entryAt, realPath } from '../../base/host/paths.js';
import { findProgram } from '../../base/host/programs.js';
import { NOT_SEARCHED, isSample } from '../secret-files.js';
import { runGit } from '../../base/host/git.js';

/** Files that make git read its settings from elsewhere. Unlike a folder, they have no harmless stand-in. */
const REDIRECTIONS = ['commondir', 'config.worktree'];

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

const MOST_CONFIG_FILES = 100;
/** A setting whose value is a command that git runs unasked. */
const COMMAND =
  /^\s*(fsmonitor|clean|smudge|process|textconv|driver|external|cmd|\w*command|helper|askpass|editor|pager|program)\s*=.*/gim;

const pathFrom = (folder: string, value: string): string =>
  resolve(folder, value.replace(/^~(?=\/)/, homedir()));
/** The folder with the data and settings that a worktree shares. */
export const commonOf = (gitFolder: string): string => targetOf(join(gitFolder, 'commondir')) ?? gitFolder;
const textAt = (file: string): string => readSettings(realPath(file) ?? file);

/** The files that a repository's settings come from, with all that they include, whether they exist or not. */
export function configFiles(gitFolder: string): string[] {
  const files = new Set([join(commonOf(gitFolder), 'config'), join(gitFolder, 'config.worktree')]);
  for (const file of files) {
    if (files.size > MOST_CONFIG_FILES) break;
    for (const path of valuesOf(textAt(file), 'path')) files.add(pathFrom(dirname(file), path));
  }
  return [...files];
}

/** The folders whose hooks git runs for this repository, whether they exist or not. */
export function hookFolders(gitFolder: string): string[] {
  const configured = configFiles(gitFolder).flatMap((file) => valuesOf(textAt(file), 'hooksPath'));
  const folders = configured.map((path) => pathFrom(workTreeOf(gitFolder), path));
  return [join(commonOf(gitFolder), 'hooks'), ...folders];
}

/** The checkout's own files that settings name in a command. Packages are left out, as an install replaces them. */
function scriptsNamedIn(config: string, gitFolder: string): string[] {
  const words = (config.match(COMMAND) ?? []).flatMap((line) =>
    line
      .trim()
      .split(/[\s"'\\;!=|&()]+/)
      .slice(1),
  );
  return words
    .filter((word) => !word.split('/').some((name) => NOT_SEARCHED.includes(name)))
    .map((word) => pathFrom(workTreeOf(gitFolder), word))
    .filter((path) => entryAt(realPath(path) ?? path)?.isFile());
}

/** The other paths that decide what git runs, whether they exist or not: settings, their scripts, and linked hooks. */
export function gitSettings(gitFolder: string): string[] {
  const configs = configFiles(gitFolder);
  const hooks = hookFolders(gitFolder).flatMap((folder) =>
    entriesOf(folder).flatMap((entry) => (entry.isSymbolicLink() ? [join(folder, entry.name)] : [])),
  );
  const targets = [...configs, ...hooks]
    .filter((path) => entryAt(path)?.isSymbolicLink())
    .map((link) => resolve(realPath(dirname(link)) ?? '/', readlinkSync(link)));
  const scripts = configs.flatMap((file) => scriptsNamedIn(textAt(file), gitFolder));
  // A worktree's `gitdir` says where its own hooks are.
  const names = ['config', ...REDIRECTIONS, ...(entryAt(join(gitFolder, 'gitdir')) ? ['gitdir'] : [])];
  const own = names.map((name) => join(gitFolder, name));
  return [...own, ...configs, ...hooks, ...targets, ...scripts];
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
  // Git would otherwise pass over a stash's untracked files, and a merged branch that added and removed one.
  const log = [
    'log',
    '--all',
    '--reflog',
    '--full-history',
    '--format=',
    '--name-only',
    '-z',
    '--no-renames',
  ];
  const inert = ['--no-show-signature', '--no-ext-diff'];
  const args = ['-c', `safe.directory=${project}`, ...log, ...inert, '--', ...paths];
  const { stdout } = await runGit(project, args, { signal });
  const names = stdout.split('\0').map((name) => name.trim());
  return [...new Set(names)].filter((name) => name !== '' && !isSample(basename(name)));
}
