// What must happen when this process is ended in the middle of its work.
import { mkdtempSync, rmSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;
type Signal = (typeof SIGNALS)[number];

const exitTasks = new Set<() => unknown>();
const signalTasks = new Set<() => unknown>();
/** While a command has the foreground, the signals are meant for it. */
let passOn: ((signal: Signal) => void) | undefined;

let isStopping = false;

/** The newest first: a program is ended before the folder that it works in is removed. */
function runExitTasks(): void {
  for (const task of [...exitTasks].reverse()) task();
}

/** Does a synchronous task if this process exits. Gives the function that calls it off. */
export function atExit(task: () => unknown): () => void {
  if (!process.listeners('exit').includes(runExitTasks)) process.on('exit', runExitTasks);
  exitTasks.add(task);
  return () => void exitTasks.delete(task);
}

async function stop(signal: Signal): Promise<void> {
  isStopping = true;
  await Promise.allSettled([...signalTasks].map((task) => task()));
  process.exit(128 + constants.signals[signal]);
}

const onSignal = (signal: Signal): void => (passOn ? passOn(signal) : void stop(signal));

/** At Ctrl-C, SIGTERM or a closed terminal, waits for the task and then exits. Gives the function that calls it off. */
export function whenStopped(task: () => unknown): () => void {
  if (signalTasks.size === 0) for (const signal of SIGNALS) process.on(signal, onSignal);
  signalTasks.add(task);
  return () => {
    signalTasks.delete(task);
    if (signalTasks.size === 0) for (const signal of SIGNALS) process.off(signal, onSignal);
  };
}

/** Never resolves once a signal has come, so that no new work starts while the last tasks are being done. */
export async function haltIfStopping(): Promise<void> {
  if (isStopping) await new Promise(() => undefined);
}

/** Until the function that this gives is called, a signal goes to `forward`, and does not end this process. */
export function forwardSignals(forward: (signal: Signal) => void): () => void {
  const callOff = whenStopped(() => undefined);
  passOn = forward;
  return () => {
    passOn = undefined;
    callOff();
  };
}

/** Calls `use` with a new private folder, which is removed afterwards, even if a signal ends this process. */
export async function withTemporaryFolder<T>(
  prefix: string,
  use: (folder: string) => Promise<T>,
  parent = tmpdir(),
): Promise<T> {
  const folder = mkdtempSync(join(parent, prefix));
  const remove = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  const registrations = [atExit(remove), whenStopped(() => undefined)];
  try {
    return await use(folder);
  } finally {
    remove();
    for (const callOff of registrations) callOff();
  }
}
