// Stores a sandbox's log as it is written. The gateway keeps only its last lines, so a later sync misses a burst.
import { setTimeout as sleep } from 'node:timers/promises';
import { openLog } from '../../audit/log.js';
import { messageOf } from '../../base/errors.js';
import { whenStopped } from '../../base/host/ending.js';
import type { Ui } from '../../base/ui.js';
import { OpenShell } from '../gateway/client.js';
import { type SyncResult, emptyResult, importStretch } from './import.js';
import { type SyncOptions, describeSync, syncLog, withCreationTime } from './sync.js';

const RETRY_MS = { first: 1000, longest: 15_000 };
/** A sandbox sends its lines every 500 ms. Another run in the same sandbox may never let the log rest. */
const SETTLE_MS = { quiet: 700, longest: 10_000 };

interface Following {
  total: SyncResult;
  /** When the last lines came. Unset while there is no connection. */
  heardAt?: number;
}

const pause = (ms: number, signal: AbortSignal): Promise<void> =>
  sleep(ms, undefined, { signal }).catch(() => undefined);

/** Ends when `signal` aborts or the sandbox is deleted, and outlasts a gateway's restart. It fails if the audit log does. */
async function follow(options: SyncOptions, state: Following, signal: AbortSignal, ui: Ui): Promise<void> {
  const { name } = options;
  const client = new OpenShell(options.place);
  const { total } = state;
  let ending = '';

  async function* stream(): AsyncGenerator<string> {
    ending = 'The gateway ended the stream.';
    try {
      for await (const text of client.streamLog(name, signal)) {
        state.heardAt = performance.now();
        yield text;
      }
    } catch (error) {
      ending = messageOf(error);
    }
    state.heardAt = undefined;
  }

  const target = await withCreationTime(options);
  let [wait, told] = [RETRY_MS.first, ''];
  while (!signal.aborted) {
    // Each connection starts with the lines that the gateway holds, so most of them were counted before.
    const stretch = emptyResult(options.log);
    await importStretch(target, stream(), stretch, ui);
    total.added += stretch.added;
    total.gap ||= stretch.gap;
    total.diagnostics = Math.max(total.diagnostics, stretch.diagnostics);
    total.notUnderstood = Math.max(total.notUnderstood, stretch.notUnderstood);
    if (stretch.added > 0) {
      // The gateway drops a reader that lags behind a burst, and every moment then costs lines.
      [wait, told] = [RETRY_MS.first, ''];
      continue;
    }
    await pause(wait, signal);
    wait = Math.min(wait * 2, RETRY_MS.longest);
    if (signal.aborted) return;
    if ((await client.sandbox(name).catch(() => 'unknown')) === undefined)
      return ui.step(`The sandbox ${name} no longer exists.`);
    if (ending !== told) ui.warn(`${ending}\nConnecting again.`);
    told = ending;
  }
}

/** `audit sync --follow`: syncs, and then follows until `signal` aborts. */
export async function followLog(options: SyncOptions, signal: AbortSignal, ui: Ui): Promise<SyncResult> {
  const total = await syncLog(options, ui);
  ui.step(`${describeSync(total)}. Following ${options.name}; press Ctrl-C to stop.`);
  await follow(options, { total }, signal, ui);
  return total;
}

/** Follows the log during some work, and until its last lines are in. The work is aborted if they cannot be stored. */
export async function whileFollowing<T>(
  options: SyncOptions,
  ui: Ui,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  await (await openLog(options.log)).close();
  const state: Following = { total: emptyResult(options.log) };
  const [done, broken] = [new AbortController(), new AbortController()];
  const following = follow(options, state, done.signal, ui).catch((error: unknown) => broken.abort(error));
  const storeLastLines = async (): Promise<void> => {
    const deadline = performance.now() + SETTLE_MS.longest;
    do await pause(SETTLE_MS.quiet, broken.signal);
    while (performance.now() < Math.min((state.heardAt ?? 0) + SETTLE_MS.quiet, deadline));
    const wasConnected = state.heardAt !== undefined;
    done.abort();
    await following;
    broken.signal.throwIfAborted();
    if (!wasConnected) {
      await syncLog(options, ui).catch((error: unknown) =>
        ui.warn(`The last entries may be missing from the audit log.\n${messageOf(error)}`),
      );
    }
  };
  let finishing: Promise<void> | undefined;
  const finish = (): Promise<void> => (finishing ??= storeLastLines());
  // A second Ctrl-C often comes just after the command has ended.
  const callOff = whenStopped(finish);
  try {
    return await work(broken.signal);
  } finally {
    await finish().finally(callOff);
  }
}
