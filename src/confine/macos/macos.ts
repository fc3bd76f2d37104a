import { once } from 'node:events';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import type { AddressInfo, Server } from 'node:net';
import { join } from 'node:path';
import { exitCodeOf, signalGroup } from '../../base/host/child.js';
import { isWithin, realHome } from '../../base/host/paths.js';
import { runProgramSync, startProgram } from '../../base/host/programs.js';
import type { Confined, Confinement, Cover } from '../confinement.js';
import { writeGivenFiles } from '../given-files.js';
import { proxyEnvironment } from '../proxy-env.js';
import { seatbeltProfile } from './seatbelt.js';

/** Where the command starts, and with which variables. */
export function macosStart(
  spec: Confinement,
  staging: string,
  port?: number,
): { cwd: string; env: Record<string, string> } {
  const { proxy } = spec;
  const temporary = join(staging, 'tmp');
  const given = typeof spec.env === 'function' ? spec.env(staging) : spec.env;
  return {
    // In a folder that it cannot read, Node fails at its start.
    cwd: spec.mounts.some(({ path }) => isWithin(spec.cwd, path)) ? spec.cwd : temporary,
    env: {
      TMPDIR: temporary,
      // Claude Code and zsh go by variables of their own, and else use /tmp.
      CLAUDE_CODE_TMPDIR: temporary,
      TMPPREFIX: join(temporary, 'zsh'),
      ...(proxy && port ? proxyEnvironment(given, { proxy, port, filesFolder: staging }) : given),
    },
  };
}

function usersTerminal(): string | undefined {
  const { stdout } = runProgramSync('/usr/bin/tty', [], { stdio: ['inherit', 'pipe', 'ignore'] });
  return /^\/dev\/\w+/.exec(stdout)?.[0];
}

/** Starts the command under Seatbelt. `staging` is needed until it ends. */
export async function confineOnMacos(
  spec: Confinement,
  staging: string,
  listener?: Server,
): Promise<Confined> {
  if (listener) await once(listener.listen(0, '127.0.0.1'), 'listening');
  listener?.on('connection', (socket) => spec.proxy?.accept(socket));
  const proxyPort = (listener?.address() as AddressInfo | undefined)?.port;
  const { cwd, env } = macosStart(spec, staging, proxyPort);
  mkdirSync(join(staging, 'tmp'));
  for (const [name, path] of writeGivenFiles(spec.files, staging, staging))
    if (path !== join(staging, name)) copyFileSync(path, join(staging, name));
  const terminal = spec.stdio === 'inherit' ? usersTerminal() : undefined;
  spec.meanwhile?.();
  const profile = join(staging, 'profile.sb');
  writeFileSync(profile, await seatbeltProfile(spec, { staging, home: realHome(), proxyPort, terminal }));

  // A command on a terminal stays in our process group, to which the terminal sends its signals.
  const detached = spec.stdio === 'pipe' || !process.stdin.isTTY;
  // The host's programs get a PATH without the project's folders, so the shell inside sets the whole one.
  const command = [
    '-f',
    profile,
    '/bin/sh',
    '-c',
    'PATH=$0; exec "$@"',
    env.PATH ?? '/usr/bin:/bin',
    ...spec.command,
  ];
  const child = startProgram('/usr/bin/sandbox-exec', command, { cwd, env, stdio: spec.stdio, detached });
  await once(child, 'spawn');
  const target = String(detached ? -Number(child.pid) : child.pid);
  // macOS has no parent-death signal. This shell waits for its pipe to close, as it does even on SIGKILL.
  const reaper = startProgram('/bin/sh', ['-c', 'read -r _ || kill -s KILL -- "$0"', target], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  const exited = exitCodeOf(child).finally(() => {
    reaper.stdin?.end(detached ? '' : '\n');
  });
  const kill = (signal: NodeJS.Signals): void => {
    if (detached) signalGroup(Number(child.pid), signal);
    else if (signal !== 'SIGINT' && signal !== 'SIGQUIT') child.kill(signal);
  };
  // Seatbelt's rules go by name, so they hold for a file that was replaced. No rule can be added later.
  const ruled = new Set([...spec.mounts, ...(spec.hidden ?? [])].map(({ path }) => path));
  const cover = ({ path }: Cover): Promise<boolean> => Promise.resolve(ruled.has(path));
  return { stdin: child.stdin, stdout: child.stdout, stderr: child.stderr, exited, kill, cover };
}
