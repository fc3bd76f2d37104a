import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Mount } from './confinement.js';
import { entriesOf, entryAt, isWithin, realPath } from './paths.js';

/** Every sandbox on Linux sees these, read-only. */
export const SYSTEM_FOLDERS = '/usr /bin /sbin /lib /lib32 /lib64 /opt /nix/store'.split(' ');

export const isSystem = (path: string): boolean => SYSTEM_FOLDERS.some((folder) => isWithin(path, folder));

const INTERPRETER = /^(node|python[\d.]*|(ba|da|z)?sh)$/;

function hostPath(): string[] {
  return (process.env.PATH ?? '/usr/bin:/bin').split(':').filter((folder) => isAbsolute(folder));
}

function programAt(path: string): string | undefined {
  const real = realPath(path);
  const entry = real === undefined ? undefined : entryAt(real);
  return entry?.isFile() && entry.mode & 0o111 ? real : undefined;
}

/**
 * The real path of a program that we are about to trust. `npx` and direnv put project folders on PATH,
 * where a sandbox could have planted one, so `untrusted` folders and any node_modules are passed over.
 */
export function findProgram(name: string, untrusted: readonly string[] = []): string | undefined {
  for (const folder of hostPath()) {
    const real = folder.includes('/node_modules/') ? undefined : realPath(folder);
    if (real === undefined || untrusted.some((other) => isWithin(real, other))) continue;
    const program = programAt(join(real, name));
    if (program) return program;
  }
  return undefined;
}

/** Whether a sandbox, whose PATH follows ours, will find this program. */
export function isOnPath(name: string): boolean {
  return hostPath().some((folder) => programAt(join(folder, name)));
}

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
  const home = realPath(homedir()) ?? homedir();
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
