import { readlinkSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { entriesOf, entryAt, foldersAbove, isWithin, realHome, realPath } from '../base/host/paths.js';
import { hostPath, programAt } from '../base/host/programs.js';
import type { Mount } from './confinement.js';

/** Every sandbox on Linux sees these, read-only. */
export const SYSTEM_FOLDERS = '/usr /bin /sbin /lib /lib32 /lib64 /opt /nix/store'.split(' ');

export const isSystem = (path: string): boolean => SYSTEM_FOLDERS.some((folder) => isWithin(path, folder));

const INTERPRETER = /^(node|python[\d.]*|(ba|da|z)?sh)$/;
/** The links in these lead nowhere else, and are too many to follow on every start. */
const DISTRIBUTIONS_OWN = /^(\/usr)?\/s?bin$/;
/** WSL puts Windows' PATH behind its own. Those programs cannot run in a sandbox, and lie among private files. */
const WINDOWS_DRIVE = /^\/mnt\/[a-z]\//;
const MOST_LINKS = 40;

function packagesAround(path: string): string[] {
  return /^.*?\/node_modules(?=\/)/.exec(path) ?? [];
}

/** A Homebrew package loads the libraries of others, through `opt`. Its `var` and most of `etc` are private. */
function homebrewAround(path: string): string[] {
  const [, prefix] = /^(.*)\/Cellar\//.exec(path) ?? [];
  const parts = [
    'Cellar',
    'opt',
    'bin',
    'lib',
    'libexec',
    'share',
    'etc/ca-certificates',
    'etc/openssl@3/openssl.cnf',
  ];
  return prefix ? parts.map((part) => join(prefix, part)) : [];
}

/** A folder of programs with what they load. Never the whole prefix: ~/.cargo, for one, holds credentials. */
function installation(folder: string, home: string): string[] {
  const prefix = dirname(folder);
  const around = [folder, ...packagesAround(folder), ...homebrewAround(folder)];
  if (basename(folder) === 'shims') return [prefix];
  if (basename(folder) !== 'bin' || isWithin(home, prefix)) return around;
  const parts =
    prefix === join(home, '.local') ? ['lib'] : ['lib', 'lib64', 'libexec', 'include', 'share', 'pyvenv.cfg'];
  return [...around, ...parts.map((part) => join(prefix, part))];
}

/** The links that lead from a path to its file, such as `current` in ~/.nvm/current/bin/node. */
function linksOnTheWay(path: string, left = MOST_LINKS): string[] {
  if (left === 0 || realPath(path) === path) return [];
  const parts = realPath(dirname(path)) === dirname(path) ? [path] : foldersAbove(path).reverse();
  const link = parts.find((part) => entryAt(part)?.isSymbolicLink());
  if (link === undefined) return [];
  const next = resolve(dirname(link), readlinkSync(link)) + path.slice(link.length);
  return [link, ...linksOnTheWay(next, left - 1)];
}

function neededBy(path: string, home: string): string[] {
  const program = programAt(path);
  if (program === undefined) return [];
  const folder = dirname(program);
  const python = join(folder, 'python');
  const isInPythonEnvironment = entryAt(join(folder, '../pyvenv.cfg')) && realPath(python) !== program;
  return [
    ...[program, ...linksOnTheWay(path), ...packagesAround(program), ...homebrewAround(program)],
    ...(basename(folder) === 'bin' ? installation(folder, home) : []),
    ...(isInPythonEnvironment ? neededBy(python, home) : []),
  ];
}

/** What the command line itself names: the program, an interpreter's script, and npm packages. */
function namedBy(command: readonly string[], cwd: string, isWritable: (path: string) => boolean): string[] {
  const [program = '', ...args] = command;
  const script = INTERPRETER.test(basename(program)) && args.find((word) => !word.startsWith('-'));
  // The words of a shell script count too.
  const words = new Set(command.flatMap((text) => [text, ...text.split(/[\s"';&|()=]+/)]));
  return [
    ...(script && entryAt(resolve(cwd, script))?.isFile() ? [resolve(cwd, script)] : []),
    ...(program.includes('/') && !isWritable(resolve(cwd, program))
      ? neededBy(resolve(cwd, program), realHome())
      : []),
    ...[...words].flatMap((word) =>
      word.includes('/') ? packagesAround(realPath(resolve(cwd, word)) ?? '') : [],
    ),
  ];
}

/**
 * What lets a sandbox run `command` and the programs on the user's PATH (nvm, pyenv, global npm packages):
 * read-only mounts, and the PATH to use inside. A link in a `writable` folder leads only to npm packages.
 * `also` are more paths that those programs need.
 */
export function hostPrograms(
  command: readonly string[],
  { cwd, writable, also = [] }: { cwd: string; writable: readonly string[]; also?: readonly string[] },
): { mounts: Mount[]; path: string } {
  const home = realHome();
  // Where the project is the home, its dot folders are hidden, and the tools in them must be shown.
  const isWritable = (path: string): boolean =>
    writable.some(
      (folder) => isWithin(path, folder) && !(isWithin(home, folder) && path.startsWith(`${home}/.`)),
    );
  const folders = new Set<string>();
  const wanted = [...neededBy(process.execPath, home), ...also, ...namedBy(command, cwd, isWritable)];
  for (const given of hostPath()) {
    const folder = realPath(given);
    if (folder === undefined || (process.env.WSL_DISTRO_NAME && WINDOWS_DRIVE.test(folder))) continue;
    if (folders.has(folder)) continue;
    folders.add(folder);
    if (isWritable(given) || isWritable(folder)) wanted.push(...packagesAround(folder));
    else if (!DISTRIBUTIONS_OWN.test(folder)) {
      const links = entriesOf(folder).filter((entry) => entry.isSymbolicLink());
      const targets = new Map(
        links.map(({ name }) => [readlinkSync(join(folder, name)), join(folder, name)]),
      );
      wanted.push(
        ...installation(folder, home),
        ...[...targets.values()].flatMap((link) => neededBy(link, home)),
      );
    }
  }
  const paths = new Set(
    [...new Set(wanted)].filter(
      (path) =>
        !isSystem(path) &&
        !isWritable(path) &&
        !isWithin(home, path) &&
        entryAt(path) &&
        realPath(dirname(path)) === dirname(path),
    ),
  );
  const outermost = [...paths].filter((path) => !foldersAbove(path).some((folder) => paths.has(folder)));
  return {
    mounts: outermost.map((path) => ({
      path,
      access: 'read',
      ...(entryAt(path)?.isSymbolicLink() && { link: readlinkSync(path) }),
    })),
    path: [...folders.add(dirname(process.execPath)).add('/usr/bin').add('/bin')].join(':'),
  };
}
