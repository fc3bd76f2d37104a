// The command line that `mcp wrap` writes. It must work with a bare PATH, in any folder, and without a shell's variables.
import { basename, dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { UsageError } from '../../base/errors.js';
import { programsNamed } from '../../base/host/programs.js';
import { cachePath, dataPath, statePath } from '../../base/host/state.js';
import { XDG_VARIABLES } from '../request/grants.js';
import type { Entry } from './client-file.js';
import type { Launch } from './launcher.js';

/** Node and this program. This module runs from dist/. */
export const SELF = [process.execPath, fileURLToPath(new URL('../bin/b2c.js', import.meta.url))] as const;
const BARE_PATH = ['/usr/bin', '/bin'];

export interface CommandLine {
  command: string;
  args: string[];
}

export interface WrappedLine {
  target: string;
  name: string;
  bin?: string;
  /** How many arguments are ours. The last of them is `--`. */
  length: number;
}

/** Throws the reason if the entry is no stdio server. */
export function commandLineOf({
  fields: { command, args = [], url, serverUrl, type = 'stdio' },
}: Entry): CommandLine {
  if (url !== undefined || serverUrl !== undefined || (type !== 'stdio' && type !== 'local'))
    throw new UsageError('It is a remote server, so none of its code runs on this machine.');
  if (typeof command !== 'string' || command.trim() === '') throw new UsageError('It has no command.');
  if (!Array.isArray(args) || !args.every((arg) => typeof arg === 'string'))
    throw new UsageError('Its "args" must be a list of strings.');
  return { command: command.trim(), args };
}

/** Whether it starts `mcp run` in any way, also one that the user wrote. */
export function isConfined({ command, args }: CommandLine): boolean {
  const words = [command, ...args];
  return words.some(
    (word, index) =>
      /^b2c(-openshell)?(\.js|@.*)?$/.test(basename(word)) &&
      words[index + 1] === 'mcp' &&
      words[index + 2] === 'run',
  );
}

/** The parts of a line in the form that `wrappedWords` gives. */
export function wrappedLineOf({ args }: CommandLine): WrappedLine | undefined {
  const [program = '', mcp, run, target = ''] = args;
  const own = args.slice(0, args.indexOf('--') + 1);
  const valueOf = (flag: string): string | undefined =>
    own.includes(flag) ? own[own.indexOf(flag) + 1] : undefined;
  const name = valueOf('--name');
  const isOurs =
    program.endsWith('/b2c.js') && mcp === 'mcp' && run === 'run' && /^(npm|pypi|command):/.test(target);
  return isOurs && name !== undefined
    ? { target, name, bin: valueOf('--bin'), length: own.length }
    : undefined;
}

/** The folders of the programs that the start needs, where a bare PATH lacks them. */
function pathFlags(target: string): string[] {
  const needed = ['bwrap', 'socat', 'setsid', 'perl', ...(target.startsWith('pypi:') ? ['python3'] : [])];
  const folders = needed.flatMap((name) => {
    const found = programsNamed(name).map((path) => dirname(path));
    return name !== 'python3' && found.some((folder) => BARE_PATH.includes(folder)) ? [] : found.slice(0, 1);
  });
  const shims = /^command:(\/.*\/shims)\/[^/]+$/.exec(target)?.slice(1) ?? [];
  return [...new Set([...folders, ...shims])].flatMap((folder) =>
    BARE_PATH.includes(folder) ? [] : ['--path', folder],
  );
}

/** Our folders are named where the user's shell or the entry's own variables would move them. */
function xdgFlags(entryVariables: readonly string[]): string[] {
  const folders = [statePath(), cachePath(), dataPath()].map((folder) => dirname(folder));
  return XDG_VARIABLES.flatMap((name, index) =>
    process.env[name] || entryVariables.includes(name) || entryVariables.includes('HOME')
      ? ['--xdg', `${name}=${folders[index]}`]
      : [],
  );
}

/** All that comes before the server's own arguments, the command first. */
export function wrappedWords(
  name: string,
  { target, bin }: Launch,
  flags: readonly string[],
  entryVariables: readonly string[],
): string[] {
  return [
    ...[...SELF, 'mcp', 'run', target, '--name', name],
    ...(bin ? ['--bin', bin] : []),
    ...flags,
    ...pathFlags(target),
    ...xdgFlags(entryVariables),
    '--',
  ];
}
