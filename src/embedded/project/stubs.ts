// Linux can make a path read-only only if it exists, so reserved folder names get an empty folder, which git ignores.
// Runs in one project share these. Each lists the ones it relies on, and the last to end removes them.
import type { ChildProcess } from 'node:child_process';
import { mkdirSync, rmSync, rmdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { removeFolder } from '../../base/host/folders.js';
import { withLock } from '../../base/host/lock.js';
import { entriesOf, entryAt } from '../../base/host/paths.js';
import { readRecord, recordFiles, sha256, writeRecord } from '../../base/host/records.js';
import { statePath } from '../../base/host/state.js';
import { isAlive } from '../../base/host/child.js';
import { startProgram } from '../../base/host/programs.js';

interface Run {
  version: 1;
  stubs: string[];
}

export interface Stubs {
  /** Sees to it that the folders go even if this process is killed. */
  insure(this: void): void;
  /** Removes the folders that are still empty, unless another run relies on them. */
  release(): Promise<void>;
}

/** Does what `release` does if its input ends early, as when we are killed. The sandbox gets time to die first. */
const JANITOR = `read -r _ && exit; sleep 0.2; rm -rf -- "$0" "$1"; shift
  rmdir -- "\${0%/*}" && rmdir -- "$@"`;

function succeeds(change: (path: string) => void, path: string): boolean {
  try {
    change(path);
    return true;
  } catch {
    return false;
  }
}

function runsFolder(project: string): string {
  return statePath('runs', sha256(project).slice(0, 32));
}

/** The ids of the processes that have a command running in the project. */
export function runningIn(project: string): number[] {
  return entriesOf(runsFolder(project))
    .map(({ name }) => parseInt(name))
    .filter(isAlive);
}

/** `scratch` is the run's own folder, which goes when the run ends. */
export async function holdStubs(project: string, paths: readonly string[], scratch: string): Promise<Stubs> {
  const lock = statePath('runs', 'lock');
  const runs = runsFolder(project);
  const own = join(runs, `${process.pid}.json`);
  const stubs = await withLock(lock, () => {
    const others = recordFiles(runs);
    const inherited = others.flatMap((file) => readRecord<Run>(file, 1)?.stubs ?? []);
    const all = [...new Set([...inherited, ...paths.filter((path) => !entryAt(path))])];
    writeRecord<Run>(own, { version: 1, stubs: all });
    for (const file of others) if (!isAlive(parseInt(basename(file)))) rmSync(file, { force: true });
    return all;
  });
  let janitor: ChildProcess | undefined;
  for (const path of paths) succeeds(mkdirSync, path);
  return {
    insure() {
      janitor = startProgram('/bin/sh', ['-c', JANITOR, own, scratch, ...stubs], {
        env: { PATH: '/usr/bin:/bin' },
        stdio: ['pipe', 'ignore', 'ignore'],
        detached: true,
      });
      janitor.unref();
    },
    release: () =>
      withLock(lock, () => {
        janitor?.stdin?.on('error', () => undefined).end('\n');
        rmSync(own, { force: true });
        removeFolder(scratch);
        if (succeeds(rmdirSync, runs)) for (const stub of stubs) succeeds(rmdirSync, stub);
      }),
  };
}
