import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import type { Server } from 'node:net';
import { join } from 'node:path';
import { isatty } from 'node:tty';
import { UsageError } from '../../base/errors.js';
import { exitCodeOf, saveTerminal, signalGroup } from '../../base/host/child.js';
import { entryAt, isWithin } from '../../base/host/paths.js';
import { publishPorts } from '../../base/host/publish.js';
import { MOST_MASKS, emptySandbox, standing, startBwrap, tooManyFiles } from './bwrap.js';
import { requireExactCase } from './case-check.js';
import type { Confined, Confinement, Cover, Hidden } from '../confinement.js';
import { type Keeper, startKeeper } from './keeper.js';
import type { Programs } from './options.js';
import { writablePaths } from '../mount-plan.js';
import { PROXY_PORT, acceptOrTurnBack, connectInside } from './own-servers.js';
import { type SystemProgram, canWithholdDelete, requirePrograms } from '../requirements.js';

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

function programsFor(spec: Confinement, onTerminal: boolean): Programs {
  const needed: SystemProgram[] = ['bwrap'];
  if (spec.proxy) needed.push('socat', 'setsid');
  if (onTerminal) needed.push('script');
  if (spec.mounts.some(({ access }) => access === 'write') && canWithholdDelete()) needed.push('perl');
  return requirePrograms(needed, writablePaths(spec.mounts));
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
