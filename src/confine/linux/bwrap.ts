// The bubblewrap process: its start, the sign that the sandbox stands, and its end.
import type { ChildProcess, StdioOptions } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, unlessThrown } from '../../base/errors.js';
import { startProgram } from '../../base/host/programs.js';
import type { Confinement } from '../confinement.js';
import { FILES, type Programs, bwrapOptions } from './options.js';
import { strayDescriptors } from './system.js';
import { NAMESPACE_HINT } from '../requirements.js';

/** bubblewrap reads the whole mount table for each mount, so the keeper hides the files beyond this number. */
export const MOST_MASKS = 200;
/** bubblewrap takes 9,000. */
const MOST_ARGUMENTS = 8900;
const EMPTYING_MS = 2000;

export function tooManyFiles({ hidden = [] }: Confinement): Failure {
  return new Failure(
    `There are too many files to hide or protect (${hidden.length} to hide). Nothing was run.`,
    `More than ${MOST_MASKS} need Perl and Linux 5.12. Or move those that the command does not need out of the folder.`,
  );
}

/** The standard three, then pipes for options, process id and readiness. */
const OWN_DESCRIPTORS = 6;

/** Those, and then `files`. `nothing` replaces any other. */
function descriptors(stdio: Confinement['stdio'], files: readonly number[], nothing: number): StdioOptions {
  const ours = [stdio, stdio, stdio, 'pipe', 'pipe', 'pipe', ...files] as const;
  const stray = strayDescriptors();
  const length = Math.max(ours.length, ...stray.map((fd) => fd + 1));
  return Array.from({ length }, (_, fd) => ours[fd] ?? (stray.includes(fd) ? nothing : 'ignore'));
}

export function startBwrap(
  spec: Confinement,
  { bwrap = 'bwrap', ...programs }: Programs,
  staging: string,
): ChildProcess {
  const files: string[] = [];
  const options = bwrapOptions(spec, programs, staging, (path) => OWN_DESCRIPTORS + files.push(path) - 1);
  if (options.some((option) => option.includes('\0')))
    throw new Failure('A path or variable holds a NUL character.');
  if (options.length > MOST_ARGUMENTS) throw tooManyFiles(spec);
  const nothing = openSync('/dev/null', 'r');
  const opened = files.map((path) => openSync(path, 'r'));
  // The options hold the environment, so they travel through a pipe. Detached, bwrap is spared Ctrl-C.
  const child = startProgram(bwrap, ['--args', '3', '/bin/sh', `${FILES}/init.sh`, ...spec.command], {
    env: {},
    detached: true,
    stdio: descriptors(spec.stdio, opened, nothing),
  });
  for (const descriptor of [nothing, ...opened]) closeSync(descriptor);
  (child.stdio[3] as Duplex).on('error', () => child.kill('SIGKILL')).end(`${options.join('\0')}\0`);
  return child;
}

/** Waits until the sandbox stands. Gives its first process, and the function that lets the command begin. */
export async function standing(child: ChildProcess): Promise<{ leader: number; begin(this: void): void }> {
  const [infoPipe, readyPipe] = child.stdio.slice(4) as [Duplex, Duplex];
  readyPipe.on('error', () => child.kill('SIGKILL'));
  const [info, isReady] = await Promise.all([
    text(infoPipe),
    new Promise((resolve) => readyPipe.once('data', () => resolve(true)).once('close', () => resolve(false))),
  ]);
  if (!isReady) {
    const said = child.stderr ? await text(child.stderr) : '';
    throw new Failure(`The sandbox did not start, so nothing was run. ${said}`.trim(), NAMESPACE_HINT);
  }
  const leader = (JSON.parse(info) as { 'child-pid': number })['child-pid'];
  return { leader, begin: () => void readyPipe.end('\n') };
}

/** Ends what the command has left running, and waits for that: afterwards, nothing writes to the project. */
export async function emptySandbox(leader: number): Promise<void> {
  const children = (): string | undefined =>
    unlessThrown(() => readFileSync(`/proc/${leader}/task/${leader}/children`, 'latin1'));
  // The first process dies with bubblewrap, and takes all others with it.
  for (let waited = 0; children() && waited < EMPTYING_MS; waited++) await sleep(1);
}
