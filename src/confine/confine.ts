import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Confined, Confinement } from './confinement.js';
import { confineOnLinux } from './linux/linux.js';
import { proxyFiles } from './proxy-env.js';
import { unsupportedPlatform } from './requirements.js';

const MOST_CONNECTIONS = 2048;

/** A Unix socket's path has room for about 100 bytes. */
function stagingFolder(): string {
  const base = realpathSync(tmpdir());
  return mkdtempSync(join(Buffer.byteLength(base) < 70 ? base : '/tmp', 'b2c-sandbox-'));
}

/**
 * Starts a command in the operating system's sandbox. It rejects, having run nothing, if that cannot be done.
 * To let the command run what is on the user's PATH, add the mounts of `hostPrograms`.
 */
export async function confine(spec: Confinement): Promise<Confined> {
  const { proxy } = spec;
  const isLinux = process.platform === 'linux';
  if (!isLinux && process.platform !== 'darwin') throw unsupportedPlatform();
  const start = isLinux ? confineOnLinux : (await import('./macos/macos.js')).confineOnMacos;
  const staging = stagingFolder();
  const listener = proxy && createServer({ allowHalfOpen: true, noDelay: true });
  if (listener) listener.maxConnections = MOST_CONNECTIONS;
  const removeStaging = (): void => rmSync(staging, { recursive: true, force: true });
  const cleanUp = (): void => {
    listener?.close();
    proxy?.close();
    removeStaging();
  };
  try {
    const confined = await start(
      { ...spec, files: { ...spec.files, ...(proxy && proxyFiles()) } },
      staging,
      listener,
    );
    // A cover that lies on a mask would go with the mask's file.
    const masked = new Set(spec.hidden?.map(({ path }) => path));
    if (isLinux && !spec.covers?.some(({ path }) => masked.has(path))) removeStaging();
    return { ...confined, exited: confined.exited.finally(cleanUp) };
  } catch (error) {
    cleanUp();
    throw error;
  }
}

/** Passes this process's signals on to the command until it ends, and gives its exit code. */
export async function relaySignals(confined: Confined): Promise<number> {
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGWINCH', 'SIGTSTP', 'SIGCONT'] as const;
  const relay = (signal: NodeJS.Signals): void => {
    // In a session of its own the command would ignore Ctrl-Z, and go on reading the terminal.
    confined.kill(signal === 'SIGTSTP' ? 'SIGSTOP' : signal);
    if (signal === 'SIGTSTP') process.kill(process.pid, 'SIGSTOP');
  };
  for (const signal of signals) process.on(signal, relay);
  try {
    return await confined.exited;
  } finally {
    for (const signal of signals) process.off(signal, relay);
  }
}
