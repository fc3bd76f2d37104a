// A mount protects a file and not its name: when the host replaces the file, the sandbox sees the new one.
// The keeper lays mounts into the running sandbox. It needs Perl and Linux 5.12.
import keeperScript from '../../../templates/keeper.pl.hbs';
import { entryAt } from '../../base/host/paths.js';
import { findProgram, startProgram } from '../../base/host/programs.js';
import type { Cover } from '../confinement.js';

/** An empty, read-only folder of the sandbox, in which the keeper makes what it mounts. */
export const KEEPER_STORE = '/run/b2c/covers';

/** The numbers of `setns` and `umount2`. The newer calls have one number everywhere. */
const SYSTEM_CALLS: Partial<Record<NodeJS.Architecture, string[]>> = {
  x64: ['308', '166'],
  arm64: ['268', '39'],
};

export interface Keeper {
  /** Enters the sandbox of this process, once its mounts stand. */
  enter(pid: number): void;
  cover(cover: Cover): Promise<boolean>;
  stop(): void;
}

function fieldsOf(cover: Cover): (string | number)[] {
  if (cover.action !== 'hide') return ['source' in cover ? cover.source : '', '', ''];
  const mode = (entryAt(cover.path)?.mode ?? 0o600) & 0o777;
  return [Buffer.from(cover.content ?? '').toString('hex'), mode, cover.modified ?? ''];
}

/** Where no keeper can work, each `cover` gives false. */
export function startKeeper(untrusted: readonly string[]): Keeper {
  const [perl, calls] = [findProgram('perl', untrusted), SYSTEM_CALLS[process.arch]];
  if (!perl || !calls) return { enter() {}, cover: () => Promise.resolve(false), stop() {} };
  const child = startProgram(perl, ['-e', keeperScript({ store: KEEPER_STORE }), ...calls], {
    cwd: '/',
    env: {},
    stdio: ['pipe', 'pipe', 'ignore'],
    detached: true,
  });
  const send = (fields: (string | number)[]): void => void child.stdin?.write(`${fields.join('\0')}\0`);
  const waiting: ((done: boolean) => void)[] = [];
  let hasEnded = false;
  let unfinished = '';
  const end = (): void => {
    hasEnded = true;
    for (const answer of waiting.splice(0)) answer(false);
  };
  child.once('error', end).once('close', end).stdin?.on('error', end);
  child.stdout?.setEncoding('latin1').on('data', (text: string) => {
    const faults = (unfinished + text).split('\n');
    unfinished = faults.pop() ?? '';
    for (const fault of faults) waiting.shift()?.(fault === '');
  });
  return {
    enter: (pid) => send([pid]),
    cover(cover) {
      if (hasEnded) return Promise.resolve(false);
      send([cover.action, cover.path, ...fieldsOf(cover)]);
      return new Promise((answer) => waiting.push(answer));
    },
    stop: () => void child.kill('SIGKILL'),
  };
}
