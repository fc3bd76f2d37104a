// Finds and starts every program that runs on the host. `npx`, `npm run` and direnv put the project's folders on
// PATH, and an agent can write there, so no program comes from the project or from a node_modules.
import { type ChildProcess, type SpawnOptions, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { isAbsolute, join } from 'node:path';
import { debug, withoutKnownSecrets } from '../debug.js';
import { Failure, codeOf } from '../errors.js';
import { shellCommand } from '../text.js';
import { atExit } from './ending.js';
import { entryAt, isWithin, realHome, realPath } from './paths.js';

export interface Output {
  /** Null if a signal ended the program. */
  exitCode: number | null;
  stdout: string;
  stderr: string;
}

const projects = new Set<string>();

/** Names a project. Until one is named, the working directory counts as the project. */
export function distrustProject(folder: string): void {
  projects.add(realPath(folder) ?? folder);
}

/** A "project" that holds the whole home or system is only where the user happens to stand. */
function untrustedFolders(): string[] {
  const folders = projects.size > 0 ? [...projects] : [process.cwd()];
  return folders.filter((folder) => !isWithin(realHome(), folder) && !isWithin('/usr/bin', folder));
}

export function hostPath(path = process.env.PATH ?? '/usr/bin:/bin'): string[] {
  return path.split(':').filter((folder) => isAbsolute(folder));
}

function trustedPath(path: string | undefined, untrusted: readonly string[]): string[] {
  const isTrusted = (folder: string): boolean =>
    !folder.split('/').includes('node_modules') && !untrusted.some((other) => isWithin(folder, other));
  return hostPath(path).filter((folder) => isTrusted(folder) && isTrusted(realPath(folder) ?? folder));
}

/** The real path of the executable file that is there, if one is. */
export function programAt(path: string): string | undefined {
  const real = realPath(path);
  const entry = real === undefined ? undefined : entryAt(real);
  return entry?.isFile() && entry.mode & 0o111 ? real : undefined;
}

/** All trusted programs of this name, in the order of PATH. Links stay links: snaps and shims go by their name. */
export function programsNamed(name: string, alsoUntrusted: readonly string[] = []): string[] {
  const untrusted = [...untrustedFolders(), ...alsoUntrusted];
  return hostPath().flatMap((folder) => {
    const path = join(folder, name);
    const real = programAt(path);
    const isOutside = real !== undefined && !untrusted.some((other) => isWithin(real, other));
    return isOutside && trustedPath(folder, untrusted).length > 0 ? [path] : [];
  });
}

/** The real path of a trusted program. `alsoUntrusted` are further folders that a sandbox can write to. */
export function findProgram(name: string, alsoUntrusted?: readonly string[]): string | undefined {
  const [path] = programsNamed(name, alsoUntrusted);
  return path && realPath(path);
}

/** Whether a sandbox, whose PATH follows ours, will find this program. */
export function isOnPath(name: string): boolean {
  return hostPath().some((folder) => programAt(join(folder, name)));
}

/** The path of a trusted program, or a failure. `install` says how to get it. */
export function requireProgram(name: string, install = `Install ${name}.`): string {
  const [path] = programsNamed(name);
  if (path) return path;
  const passedOver = isOnPath(name) ? ' The one in the project or in a node_modules is never run.' : '';
  throw new Failure(`${name} is not on the PATH.${passedOver}`, install);
}

/** The child's own PATH is cleaned too, as it starts further programs: `node`, `ssh`, a credential helper. */
function prepare(
  program: string,
  args: readonly string[],
  env = process.env,
): { file: string; env: NodeJS.ProcessEnv } {
  const file = isAbsolute(program) ? program : requireProgram(program);
  debug('run', () => shellCommand([file, ...args].map(withoutKnownSecrets)));
  if (env.PATH === undefined) return { file, env };
  // An empty PATH would mean the working directory.
  return { file, env: { ...env, PATH: trustedPath(env.PATH, untrustedFolders()).join(':') || '/usr/bin' } };
}

/** Starts a program, given by its name or by an absolute path that the caller vouches for. */
export function startProgram(
  program: string,
  args: readonly string[],
  options: SpawnOptions = {},
): ChildProcess {
  const { file, env } = prepare(program, args, options.env);
  return spawn(file, args, { ...options, env });
}

/** Waits for a program's end. It does not outlive this process. An aborted `signal` is an end like any other. */
export async function outputOf(
  child: ChildProcess,
  streams: readonly ('stdout' | 'stderr')[] = ['stdout', 'stderr'],
): Promise<Output> {
  const forget = atExit(() => child.kill());
  const output = { stdout: '', stderr: '' };
  for (const name of streams) {
    child[name]?.setEncoding('utf8').on('data', (text: string) => (output[name] += text));
    // What a killed program has started may hold its pipes open.
    child.once('exit', () => child.killed && child[name]?.destroy());
  }
  try {
    await once(child, 'close');
  } catch (error) {
    if (codeOf(error) !== 'ABORT_ERR') throw error;
  } finally {
    forget();
  }
  return { exitCode: child.exitCode, ...output };
}

/** Runs a program to its end, with `input` or nothing on its standard input. */
export async function runProgram(
  program: string,
  args: readonly string[],
  { input, ...options }: SpawnOptions & { input?: string } = {},
): Promise<Output> {
  const stdin = input === undefined ? 'ignore' : 'pipe';
  const child = startProgram(program, args, { stdio: [stdin, 'pipe', 'pipe'], ...options });
  // A program that stops reading says why through its exit code.
  child.stdin?.on('error', () => undefined).end(input);
  return outputOf(child);
}

export function runProgramSync(program: string, args: readonly string[], options: SpawnOptions = {}): Output {
  const { file, env } = prepare(program, args, options.env);
  const { status, stdout, stderr } = spawnSync(file, args, { ...options, env, encoding: 'utf8' });
  return { exitCode: status, stdout: stdout ?? '', stderr: stderr ?? '' };
}
