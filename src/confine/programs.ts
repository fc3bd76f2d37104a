import { basename, dirname, join, resolve } from 'node:path';
import { entriesOf, entryAt, isWithin, realHome, realPath } from '../base/host/paths.js';
import { hostPath, programAt } from '../base/host/programs.js';
import type { Mount } from './confinement.js';

/** Every sandbox on Linux sees these, read-only. */
export const SYSTEM_FOLDERS = '/usr /bin /sbin /lib /lib32 /lib64 /opt /nix/store'.split(' ');

export const isSystem = (path: string): boolean => SYSTEM_FOLDERS.some((folder) => isWithin(path, folder));

const INTERPRETER = /^(node|python[\d.]*|(ba|da|z)?sh)$/;

function packagesAround(path: string): string[] {
  return /^.*?\/node_modules(?=\/)/.exec(path) ?? [];
}

/** A folder of programs with what they load. Never the whole prefix: ~/.cargo, for one, holds credentials. */
function installation(folder: string, home: string): string[] {
  const prefix = dirname(folder);
  if (basename(folder) === 'shims') return [prefix];
  if (basename(folder) !== 'bin' || isWithin(home, prefix)) return [folder, ...packagesAround(folder)];
  const parts =
    prefix === join(home, '.local') ? ['lib'] : ['lib', 'lib64', 'libexec', 'share', 'pyvenv.cfg'];
  return [folder, ...parts.map((part) => join(prefix, part)), ...packagesAround(folder)];
}

function neededBy(path: string, home: string): string[] {
  const program = programAt(path);
  if (program === undefined) return [];
  const isInstalled = basename(dirname(program)) === 'bin';
  return [program, ...packagesAround(program), ...(isInstalled ? installation(dirname(program), home) : [])];
}

/**
 * What lets a sandbox run `command` and the programs on the user's PATH (nvm, pyenv, global npm packages):
 * read-only mounts, and the PATH to use inside. A link in a `writable` folder leads only to npm packages.
 */
export function hostPrograms(
  command: readonly string[],
  { cwd, writable }: { cwd: string; writable: readonly string[] },
): { mounts: Mount[]; path: string } {
  const home = realHome();
  const isWritable = (path: string): boolean => writable.some((folder) => isWithin(path, folder));
  const folders = new Set<string>();
  const wanted = neededBy(process.execPath, home);
  for (const given of hostPath()) {
    const folder = realPath(given);
    if (folder === undefined) continue;
    folders.add(folder);
    if (isWritable(given) || isWritable(folder)) wanted.push(...packagesAround(folder));
    else if (!isSystem(folder)) {
      const links = entriesOf(folder).filter((entry) => entry.isSymbolicLink());
      wanted.push(
        ...installation(folder, home),
        ...links.flatMap(({ name }) => neededBy(join(folder, name), home)),
      );
    }
  }
  const [program = '', ...args] = command;
  const script = INTERPRETER.test(basename(program)) && args.find((word) => !word.startsWith('-'));
  if (script && entryAt(resolve(cwd, script))?.isFile()) wanted.push(resolve(cwd, script));
  if (program.includes('/') && !isWritable(resolve(cwd, program)))
    wanted.push(...neededBy(resolve(cwd, program), home));
  // The words of a shell script count too.
  for (const word of new Set(command.flatMap((text) => [text, ...text.split(/[\s"';&|()=]+/)])))
    if (word.includes('/')) wanted.push(...packagesAround(realPath(resolve(cwd, word)) ?? ''));
  const paths = [...new Set(wanted)].filter(
    (path) => realPath(path) === path && !isSystem(path) && !isWritable(path) && !isWithin(home, path),
  );
  const outermost = paths.filter((path) => !paths.some((other) => other !== path && isWithin(path, other)));
  return {
    mounts: outermost.map((path) => ({ path, access: 'read' })),
    path: [...folders.add(dirname(process.execPath)).add('/usr/bin').add('/bin')].join(':'),
  };
}
