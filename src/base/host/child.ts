import type { ChildProcess } from 'node:child_process';
import { constants } from 'node:os';
import { runProgramSync } from './programs.js';

/** The exit code as a shell reports it. */
export function exitCodeOf(child: ChildProcess): Promise<number> {
  return new Promise((resolve) => {
    child.once('error', () => resolve(126));
    child.once('exit', (code, signal) => resolve(code ?? 128 + constants.signals[signal ?? 'SIGKILL']));
  });
}

/** Signals a process group, which may have just ended. */
export function signalGroup(leader: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-leader, signal);
  } catch {
    // Nothing is left to signal.
  }
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Gives the function that puts the terminal's settings back, which a killed sandbox cannot do itself. */
export function saveTerminal(): () => void {
  const stty = (argument: string): string =>
    runProgramSync('/bin/stty', [argument], { stdio: ['inherit', 'pipe', 'ignore'] }).stdout;
  const settings = stty('-g').trim();
  return () => void (settings && stty(settings));
}
