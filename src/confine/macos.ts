import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import type { AddressInfo, Server } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { isWithin } from '../base/host/paths.js';
import { shellCommand, shellQuote } from '../base/text.js';
import { exitCodeOf, signalGroup } from '../base/host/child.js';
import type { Confined, Confinement, Cover } from './confinement.js';
import { writablePaths } from './mount-plan.js';
import { proxyEnvironment } from './proxy-env.js';
import { startProgram } from '../base/host/programs.js';

/** Seatbelt shows all that is not denied, so these are denied and the mounts allowed back. */
const USER_DATA = ['/Users', '/Volumes', '/private/tmp', '/private/var/folders', '/private/var/root'];

/** What srt is to enforce. Without a proxy port its own proxy answers, and admits no host. */
export function srtConfig(spec: Confinement, staging: string, port?: number): SandboxRuntimeConfig {
  const writable = writablePaths(spec.mounts);
  const readOnly = spec.mounts.filter(({ access }) => access === 'read').map(({ path }) => path);
  const hidden = (spec.hidden ?? []).map(({ path }) => path);
  // A denial of writing beats any permission, so it must not cover a writable mount.
  const guarded = [...readOnly, ...hidden].filter((path) => !writable.some((inner) => isWithin(inner, path)));
  return {
    network: {
      allowedDomains: [],
      deniedDomains: [],
      ...(port && { httpProxyPort: port, socksProxyPort: port }),
    },
    filesystem: {
      denyRead: [...USER_DATA, homedir(), ...hidden],
      allowRead: [...readOnly, ...writable, staging],
      allowWrite: [...writable, join(staging, 'tmp')],
      denyWrite: guarded,
    },
    allowPty: spec.stdio === 'inherit',
  };
}

/** Starts the command under Seatbelt, through srt. `staging` is needed until it ends. */
export async function confineOnMacos(
  spec: Confinement,
  staging: string,
  listener?: Server,
): Promise<Confined> {
  if (listener) await once(listener.listen(0, '127.0.0.1'), 'listening');
  const port = (listener?.address() as AddressInfo | undefined)?.port;
  const given = typeof spec.env === 'function' ? spec.env(staging) : spec.env;
  const { proxy } = spec;
  listener?.on('connection', (socket) => proxy?.accept(socket));
  const env = {
    TMPDIR: join(staging, 'tmp'),
    ...(proxy && port ? proxyEnvironment(given, { proxy, port, filesFolder: staging }) : given),
  };
  mkdirSync(join(staging, 'tmp'));
  for (const [name, content] of Object.entries(spec.files ?? {})) writeFileSync(join(staging, name), content);

  // srt's wrapper is a shell on the host, which must not see HOME or BASH_ENV. So the variables travel under
  // other names, and get their own inside.
  const variables = Object.entries(env);
  const carried = Object.fromEntries(variables.map(([, value], index) => [`B2C_CARRIED_${index}`, value]));
  const restore = variables.map(
    ([name], index) => `export ${shellQuote(name)}="$B2C_CARRIED_${index}"; unset B2C_CARRIED_${index}; `,
  );

  const { SandboxManager } = await import('@anthropic-ai/sandbox-runtime');
  const config = srtConfig(spec, staging, port);
  await SandboxManager.initialize(config);
  const inner = `${restore.join('')}exec ${shellCommand(spec.command)}`;
  const wrapped = await SandboxManager.wrapWithSandbox(inner, '/bin/sh', config);
  // A command on a terminal stays in our process group, to which the terminal sends its signals.
  const detached = spec.stdio === 'pipe' || !process.stdin.isTTY;
  const child = startProgram('/bin/sh', ['-c', `exec ${wrapped}`], {
    cwd: spec.cwd,
    env: { PATH: '/usr/bin:/bin', ...carried },
    stdio: spec.stdio,
    detached,
  });
  await once(child, 'spawn');
  const target = String(detached ? -Number(child.pid) : child.pid);
  // macOS has no parent-death signal. This shell waits for its pipe to close, as it does even on SIGKILL.
  const reaper = startProgram('/bin/sh', ['-c', 'read -r _ || kill -s KILL -- "$0"', target], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  const exited = exitCodeOf(child).finally(() => {
    reaper.stdin?.end(detached ? '' : '\n');
    return SandboxManager.reset();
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
