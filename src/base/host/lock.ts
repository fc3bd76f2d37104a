// A lock between processes is a folder that holds one empty file, the token. Its name is `free` or its holder's,
// and taking, giving back and taking over from the dead are each one rename, which only one process can win.
// Locks that expire by age either stall everyone after a kill or let a second process in beside a slow holder.
import {
  mkdtempSync,
  readFileSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { uptime } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, codeOf, unlessThrown } from '../errors.js';
import { privateFolder } from './state.js';

const FREE = 'free';
const PATIENCE_MS = 15_000;
/** A holder in another container cannot be asked after, so it counts as dead when it has not touched its token for this long. */
const FOREIGN_HOLD_MS = 10_000;

/** On Linux, what tells a process from an earlier one with its id. A zombie has none. */
function birthOf(pid: number | string): string | undefined {
  const stat = unlessThrown(() => readFileSync(`/proc/${pid}/stat`, 'utf8'));
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
  return fields?.[0] === 'Z' ? 'ended' : fields?.[19];
}

const NAMESPACE = unlessThrown(() => readlinkSync('/proc/self/ns/pid').replace(/\D/g, '')) ?? '0';
const SELF = `${process.pid}-${birthOf(process.pid) ?? 0}-${NAMESPACE}`;

function isDead(folder: string, holder: string): boolean {
  const [pid = '', birth, namespace] = holder.split('-');
  const heldFor = Date.now() - (unlessThrown(() => statSync(join(folder, holder)).ctimeMs) ?? Date.now());
  if (namespace !== NAMESPACE) return heldFor > FOREIGN_HOLD_MS;
  const born = birthOf(pid);
  if (born !== undefined) return born !== birth;
  try {
    process.kill(Number(pid), 0);
    return heldFor > uptime() * 1000;
  } catch (error) {
    return codeOf(error) !== 'EPERM';
  }
}

/** False if another process was quicker. */
function move(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if (['ENOENT', 'ENOTEMPTY', 'EEXIST'].includes(codeOf(error) ?? '')) return false;
    throw error;
  }
}

/** A rename replaces a folder only if that is empty, so there is never a second token. */
function create(folder: string): boolean {
  privateFolder(dirname(folder));
  const draft = mkdtempSync(`${folder}.`);
  try {
    writeFileSync(join(draft, SELF), '', { mode: 0o600 });
    return move(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** Takes the lock, and gives the function that releases it, or `undefined` while a living process holds it. */
function tryLock(folder: string): (() => void) | undefined {
  const free = `${folder}/${FREE}`;
  const mine = `${folder}/${SELF}`;
  const release = (): void => void move(mine, free);
  if (move(free, mine)) return release;
  const tokens = unlessThrown(() => readdirSync(folder)) ?? [];
  const holder = tokens.find((name) => /^\d+-\d+-\d+$/.test(name));
  if (holder) return isDead(folder, holder) && move(join(folder, holder), mine) ? release : undefined;
  return tokens.length === 0 && create(folder) ? release : undefined;
}

/** Keeps the token fresh until the work has ended, and then releases the lock. */
function holdDuring<T>(folder: string, work: Promise<T>, release: () => void): Promise<T> {
  const touch = (): void => unlessThrown(() => utimesSync(join(folder, SELF), new Date(), new Date()));
  const refresher = setInterval(touch, FOREIGN_HOLD_MS / 5).unref();
  return work.finally(() => {
    clearInterval(refresher);
    release();
  });
}

/** Runs work under the lock in `folder`. If the lock is free, synchronous work is done before this returns. */
export async function withLock<T>(
  folder: string,
  work: () => T | Promise<T>,
  { patienceMs = PATIENCE_MS, onWait }: { patienceMs?: number; onWait?: () => void } = {},
): Promise<T> {
  const started = process.uptime();
  let release = tryLock(folder);
  if (!release) onWait?.();
  while (!release) {
    const waited = (process.uptime() - started) * 1000;
    if (waited > patienceMs) {
      throw new Failure(
        `Another process has held the lock ${folder} for ${patienceMs / 1000} seconds.`,
        'The name of the file in that folder starts with its process id. Resume or end that process.',
      );
    }
    await sleep(1 + Math.random() * 3 + Math.min(waited / 200, 200));
    release = tryLock(folder);
  }
  let result: T | Promise<T> | undefined;
  try {
    result = work();
    return result instanceof Promise ? holdDuring(folder, result, release) : result;
  } finally {
    if (!(result instanceof Promise)) release();
  }
}
