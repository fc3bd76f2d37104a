// A request is in the log before it is sent, and an entry never changes. So the server's status lies in a file beside
// the log, outside the chain. Each entry has a slot there, with the status and the start of the entry's MAC.
import { closeSync, constants, openSync, readSync, writeSync } from 'node:fs';
import { unlessThrown } from '../base/errors.js';
import type { Link } from './chain.js';
import type { AuditEntry } from './entry.js';
import type { LogFiles } from './store.js';

const SLOT = 16;
const MAC_DIGITS = 11;
/** A forged number must not make a reader allocate much. */
const MAX_SLOTS_AT_ONCE = 65_536;

/** A status that cannot be stored is left out: the entry itself is safe. */
export class StatusWriter {
  #fd: number | undefined;

  constructor(private readonly files: LogFiles) {}

  note({ seq, mac }: Link, status: number): void {
    unlessThrown(() => {
      this.#fd ??= openSync(this.files.statuses, constants.O_WRONLY | constants.O_CREAT, 0o600);
      writeSync(this.#fd, `${status} ${mac.slice(0, MAC_DIGITS)}\n`, (seq - 1) * SLOT);
    });
  }

  close(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
  }
}

/** Gives each of these entries, which are in their stored order, the status that it has. */
export function addStatuses(files: LogFiles, entries: AuditEntry[]): void {
  const requests = entries.filter(({ run }) => run !== undefined);
  const [first, last] = [requests[0]?.seq ?? 0, requests.at(-1)?.seq ?? 0];
  const fd = first > 0 && last >= first ? unlessThrown(() => openSync(files.statuses, 'r')) : undefined;
  if (fd === undefined) return;
  const slots = Buffer.alloc(Math.min(last - first + 1, MAX_SLOTS_AT_ONCE) * SLOT);
  unlessThrown(() => readSync(fd, slots, 0, slots.length, (first - 1) * SLOT));
  closeSync(fd);
  for (const entry of requests) {
    const start = (entry.seq - first) * SLOT;
    const slot = slots.toString('latin1', start, start + SLOT);
    if (slot.endsWith(` ${String(entry.mac).slice(0, MAC_DIGITS)}\n`)) entry.status = parseInt(slot);
  }
}
