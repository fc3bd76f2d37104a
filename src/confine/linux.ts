import type { StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, writeFileSync } from 'node:fs';
import type { Server } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import landlockScript from '../../templates/landlock.pl.hbs';
import initScript from '../../templates/sandbox-init.sh.hbs';
import { Failure } from '../base/errors.js';
import { entryAt, isWithin } from '../base/host/paths.js';
import { shellCommand, shellQuote } from '../base/text.js';
import { exitCodeOf, saveTerminal, signalGroup } from '../base/host/child.js';
import type { Confined, Confinement, Hidden, Mount } from './confinement.js';
import { hostSockets, strayDescriptors, systemLayout } from './linux-system.js';
import {
  type Mask,
  SCRATCH_FOLDERS,
  deletablePaths,
  deletableScratch,
  mountArguments,
  writablePaths,
} from './mount-plan.js';
import { proxyEnvironment } from './proxy-env.js';
import { NAMESPACE_HINT, type SystemProgram, canWithholdDelete, requirePrograms } from './requirements.js';
import { startProgram } from '../base/host/programs.js';

const FILES = '/run/b2c';
const PROXY_PORT = 3128;
/** bubblewrap takes 9,000. */
const MOST_ARGUMENTS = 8900;
const ISOLATION = ['--unshare-all', '--die-with-parent', '--new-session', '--cap-drop', 'ALL'];

type Programs = Partial<Record<SystemProgram, string>>;

function masksFor(hidden: readonly Hidden[], staging: string): Mask[] {
  return hidden.flatMap(({ path, content = '' }, index): Mask[] => {
    const entry = entryAt(path);
    if (!entry) return [];
    if (entry.isDirectory()) return [{ path, access: 'none' }];
    const source = join(staging, `mask-${index}`);
    writeFileSync(source, content, { mode: entry.mode & 0o777 });
    return [{ path, access: 'none', source }];
  });
}

/** The scripts that start the relay, the terminal and Landlock, as far as `programs` has what they take. */
function startScripts(
  spec: Confinement,
  shell: string | undefined,
  programs: Programs,
): Record<string, string> {
  const { setsid, socat, script, perl } = programs;

  const wrapper = perl ? [perl, `${FILES}/landlock.pl`, ...deletablePaths(spec.mounts), '--'] : [];
  const listen = `TCP4-LISTEN:${PROXY_PORT},bind=127.0.0.1,fork,nodelay,backlog=1024`;
  const onTerminal = [
    shell === undefined ? 'unset SHELL' : `SHELL=${shellQuote(shell)}`,
    `exec ${shellCommand([...wrapper, ...spec.command])} ${isatty(2) ? '' : '2>&6'} 6>&-`,
  ];
  const init = initScript({
    relay:
      setsid && socat && shellCommand([setsid, socat, '-b262144', '-t300', listen, `UNIX:${FILES}/proxy`]),
    terminal: script && { script: shellQuote(script), command: shellQuote(onTerminal.join('; ')) },
    wrapper: shellCommand(wrapper),
  });
  return { 'init.sh': init, ...(perl && { 'landlock.pl': landlockScript({}) }) };
}

function bwrapOptions(spec: Confinement, programs: Programs, staging: string): string[] {
  const given = typeof spec.env === 'function' ? spec.env(FILES) : spec.env;
  const { proxy } = spec;
  const env = {
    TMPDIR: deletableScratch(spec.mounts)[0] ?? '/tmp',
    ...(proxy ? proxyEnvironment(given, { proxy, port: PROXY_PORT, filesFolder: FILES }) : given),
  };
  const files = { ...spec.files, ...startScripts(spec, given.SHELL, programs) };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(staging, name), content);

  const system = systemLayout();
  const shown = [...system.mounts, ...spec.mounts];
  const isShown = (path: string): boolean => shown.some((mount) => isWithin(path, mount.path));
  const helpers = Object.values(programs).flatMap((path): Mount[] =>
    isShown(path) ? [] : [{ path, access: 'read' }],
  );
  const hidden = [
    ...(spec.hidden ?? []),
    ...[...hostSockets(), staging].filter(isShown).map((path) => ({ path })),
  ];
  return [
    ...ISOLATION,
    ...['--info-fd', '4', '--dev', '/dev', ...SCRATCH_FOLDERS.flatMap((folder) => ['--tmpfs', folder])],
    ...system.links,
    ...mountArguments([...shown, ...helpers], masksFor(hidden, staging)),
    // One by one, because a file's mount outlasts the staging folder.
    ...[...Object.keys(files), ...(proxy ? ['proxy'] : [])].flatMap((name) => [
      '--ro-bind',
      join(staging, name),
      `${FILES}/${name}`,
    ]),
    ...['--proc', '/proc', '--dir', spec.cwd, '--remount-ro', '/', '--chdir', spec.cwd],
    ...Object.entries(env).flatMap(([name, value]) => ['--setenv', name, value]),
  ];
}

/** The standard three, then pipes for options, process id and readiness. `nothing` replaces any other. */
function descriptors(stdio: Confinement['stdio'], nothing: number): StdioOptions {
  const ours = [stdio, stdio, stdio, 'pipe', 'pipe', 'pipe'] as const;
  const stray = strayDescriptors();
  const length = Math.max(ours.length, ...stray.map((fd) => fd + 1));
  return Array.from({ length }, (_, fd) => ours[fd] ?? (stray.includes(fd) ? nothing : 'ignore'));
}

/** Starts the command under bubblewrap. Once this resolves, `staging` is no longer needed. */
export async function confineOnLinux(
  spec: Confinement,
  staging: string,
  listener?: Server,
): Promise<Confined> {
  const terminal = spec.stdio === 'inherit' && isatty(0) && isatty(1);
  const needed: SystemProgram[] = ['bwrap'];
  if (listener) needed.push('socat', 'setsid');
  if (terminal) needed.push('script');
  if (spec.mounts.some(({ access }) => access === 'write') && canWithholdDelete()) needed.push('perl');
  const writable = writablePaths(spec.mounts);
  const { bwrap = 'bwrap', ...programs } = requirePrograms(needed, writable);

  if (listener) await once(listener.listen({ path: join(staging, 'proxy'), backlog: 1024 }), 'listening');
  const options = bwrapOptions(spec, programs, staging);
  if (options.some((option) => option.includes('\0')))
    throw new Failure('A path or variable holds a NUL character.');
  if (options.length + spec.command.length > MOST_ARGUMENTS) {
    throw new Failure(
      `There are too many files to hide: ${spec.hidden?.length}. Nothing was run.`,
      'Move key and configuration files that the command does not need out of the folder.',
    );
  }

  const restoreTerminal = terminal ? saveTerminal() : undefined;
  const nothing = openSync('/dev/null', 'r');
  // The options hold the environment, so they travel through a pipe. Detached, bwrap is spared Ctrl-C.
  const child = startProgram(bwrap, ['--args', '3', '/bin/sh', `${FILES}/init.sh`, ...spec.command], {
    env: {},
    detached: true,
    stdio: descriptors(spec.stdio, nothing),
  });
  closeSync(nothing);
  const exited = exitCodeOf(child).finally(restoreTerminal);
  const [optionsPipe, infoPipe, readyPipe] = child.stdio.slice(3) as [Duplex, Duplex, Duplex];
  optionsPipe.on('error', () => child.kill('SIGKILL')).end(`${options.join('\0')}\0`);
  const [info, isReady] = await Promise.all([
    text(infoPipe),
    new Promise((resolve) => readyPipe.once('data', () => resolve(true)).once('close', () => resolve(false))),
  ]);
  if (!isReady) {
    const said = child.stderr ? await text(child.stderr) : '';
    await exited;
    throw new Failure(`The sandbox did not start, so nothing was run. ${said}`.trim(), NAMESPACE_HINT);
  }

  const leader = (JSON.parse(info) as { 'child-pid': number })['child-pid'];
  const kill = (signal: NodeJS.Signals): void => {
    if (child.exitCode === null && child.signalCode === null) signalGroup(leader, signal);
  };
  return { stdin: child.stdin, stdout: child.stdout, stderr: child.stderr, exited, kill };
}
