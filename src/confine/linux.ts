import type { ChildProcess, StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import type { Server } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { Failure, UsageError, unlessThrown } from '../base/errors.js';
import { exitCodeOf, saveTerminal, signalGroup } from '../base/host/child.js';
import { entryAt, isWithin } from '../base/host/paths.js';
import { startProgram } from '../base/host/programs.js';
import { publishPorts } from '../base/host/publish.js';
import { requireExactCase } from './case-check.js';
import type { Confined, Confinement, Cover, Hidden } from './confinement.js';
import { type Keeper, startKeeper } from './keeper.js';
import { FILES, type Programs, bwrapOptions } from './linux-options.js';
import { strayDescriptors } from './linux-system.js';
import { writablePaths } from './mount-plan.js';
import { PROXY_PORT, acceptOrTurnBack, connectInside } from './own-servers.js';
import { NAMESPACE_HINT, type SystemProgram, canWithholdDelete, requirePrograms } from './requirements.js';

/** bubblewrap reads the whole mount table for each mount, so the keeper hides the files beyond this number. */
const MOST_MASKS = 200;
/** bubblewrap takes 9,000. */
const MOST_ARGUMENTS = 8900;
const EMPTYING_MS = 2000;

function tooManyFiles({ hidden = [] }: Confinement): Failure {
  return new Failure(
    `There are too many files to hide or protect (${hidden.length} to hide). Nothing was run.`,
    `More than ${MOST_MASKS} need Perl and Linux 5.12. Or move those that the command does not need out of the folder.`,
  );
}

/** The hidden and read-only paths that lie in a folder which the command is shown. */
function coveredPaths({ hidden = [], mounts }: Confinement): string[] {
  const covered = [...hidden, ...mounts.filter(({ access }) => access === 'read')].map(({ path }) => path);
  return covered.filter((path) => mounts.some((mount) => mount.path !== path && isWithin(path, mount.path)));
}

/** The hidden files that are left to the keeper. Folders are not, as other mounts can lie in them. */
function surplusOf({ hidden = [], mounts }: Confinement): Set<Hidden> {
  const isShownFile = ({ path }: Hidden): boolean =>
    mounts.some((mount) => isWithin(path, mount.path)) && Boolean(entryAt(path)?.isFile());
  return new Set(hidden.slice(MOST_MASKS).filter(isShownFile));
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

function programsFor(spec: Confinement, onTerminal: boolean): Programs {
  const needed: SystemProgram[] = ['bwrap'];
  if (spec.proxy) needed.push('socat', 'setsid');
  if (onTerminal) needed.push('script');
  if (spec.mounts.some(({ access }) => access === 'write') && canWithholdDelete()) needed.push('perl');
  return requirePrograms(needed, writablePaths(spec.mounts));
}

function startBwrap(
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
async function standing(child: ChildProcess): Promise<{ leader: number; begin(this: void): void }> {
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
async function emptySandbox(leader: number): Promise<void> {
  const children = (): string | undefined =>
    unlessThrown(() => readFileSync(`/proc/${leader}/task/${leader}/children`, 'latin1'));
  // The first process dies with bubblewrap, and takes all others with it.
  for (let waited = 0; children() && waited < EMPTYING_MS; waited++) await sleep(1);
}

/** Starts the command under bubblewrap. Once this resolves, `staging` is no longer needed. */
export async function confineOnLinux(
  spec: Confinement,
  staging: string,
  listener?: Server,
): Promise<Confined> {
  const { proxy, publish = [], covers } = spec;
  if (publish.includes(PROXY_PORT))
    throw new UsageError(`--publish ${PROXY_PORT}: the sandbox's proxy has that port.`, 'Choose another.');
  const onTerminal = spec.stdio === 'inherit' && isatty(0) && isatty(1);
  const programs = programsFor(spec, onTerminal);
  const surplus = surplusOf(spec);
  requireExactCase(coveredPaths(spec));
  if (listener) await once(listener.listen({ path: join(staging, 'proxy'), backlog: 1024 }), 'listening');

  let leader = 0;
  let child: ChildProcess | undefined;
  let keeper: Keeper | undefined;
  const cover = async (wanted: Cover): Promise<boolean> => (await keeper?.cover(wanted)) ?? false;
  const unpublish = await publishPorts(publish, (port) => connectInside(leader, port));
  const restoreTerminal = onTerminal ? saveTerminal() : undefined;
  const cleanUp = (): void => {
    keeper?.stop();
    unpublish();
    restoreTerminal?.();
  };
  try {
    const hidden = spec.hidden?.filter((file) => !surplus.has(file));
    const bwrap = (child = startBwrap({ ...spec, hidden }, programs, staging));
    const exited = exitCodeOf(bwrap);
    if (covers || surplus.size > 0) keeper = startKeeper(writablePaths(spec.mounts));
    spec.meanwhile?.();
    const sandbox = await standing(bwrap);
    leader = sandbox.leader;
    keeper?.enter(leader);
    if (proxy) listener?.on('connection', (socket) => acceptOrTurnBack(socket, proxy, leader));
    const areHidden = await Promise.all([...surplus].map((file) => cover({ action: 'hide', ...file })));
    if (areHidden.includes(false)) throw tooManyFiles(spec);
    await Promise.all(covers?.map(cover) ?? []);
    sandbox.begin();

    const kill = (signal: NodeJS.Signals): void => {
      if (bwrap.exitCode === null && bwrap.signalCode === null) signalGroup(leader, signal);
    };
    const { stdin, stdout, stderr } = bwrap;
    return {
      stdin,
      stdout,
      stderr,
      exited: exited.finally(() => emptySandbox(leader)).finally(cleanUp),
      kill,
      cover,
    };
  } catch (error) {
    child?.kill('SIGKILL');
    cleanUp();
    throw error;
  }
}
