// Tells which events of a stretch of OpenShell's log are stored already. Lines have no id, so each stored entry
// answers for one event like it: two identical requests stay two, and a second sync of them adds none.
// The audit log itself is the only record of this, so a sync that is killed leaves nothing to disagree with it.
import type { AuditEvent } from '../../audit/entry.js';
import { readLines } from '../../audit/lines.js';
import { paramsOf, parseEntry } from '../../audit/query.js';
import { SOURCE, identityOf } from './event.js';

const STORED_TIME = new RegExp(`^\\{"v":\\d+,"seq":\\d+,"timestamp_ms":(\\d+),"source":"${SOURCE}"`);
/** How far lines are expected to be out of order. An older one costs another pass over the log. */
const DISORDER_MS = 60_000;

export class Overlap {
  /** The time of the newest event that other syncs stored. */
  newest: number | undefined;
  /** By identity, the ids (or `undefined`) of the stored events that no event of this stretch has claimed. */
  readonly #unclaimed = new Map<string, unknown[]>();
  #since = Infinity;
  #offset = 0;

  constructor(private readonly file: string) {}

  /** Learns of the stored events from this time on. It reads the whole log, so call it without the lock. */
  cover(time: number): void {
    if (time >= this.#since) return;
    const until = this.#since;
    this.#since = until === Infinity ? time - DISORDER_MS : 0;
    if (until === Infinity) this.catchUp();
    else this.#read(0, this.#offset, until);
  }

  /** Learns of what other processes have stored meanwhile. */
  catchUp(): void {
    this.#offset = this.#read(this.#offset, Infinity, Infinity);
  }

  /** Passes over this stretch's own entries, which end at this offset. */
  skipTo(offset: number): void {
    this.#offset = offset;
  }

  /** Whether the event is stored. The entry that answers for it answers for no other. */
  claim(event: AuditEvent): boolean {
    if (this.#unclaimed.size === 0) return false;
    const identity = identityOf(event);
    const ids = this.#unclaimed.get(identity);
    if (!ids) return false;
    const { uid } = paramsOf(event);
    const index = ids.includes(uid) ? ids.indexOf(uid) : ids.findIndex((id) => !id || !uid);
    if (index < 0) return false;
    ids.splice(index, 1);
    if (ids.length === 0) this.#unclaimed.delete(identity);
    return true;
  }

  #read(from: number, to: number, until: number): number {
    let offset = from;
    for (const { lines, end, unfinished } of readLines(this.file, 'utf8', from, to)) {
      if (unfinished && !parseEntry(lines[0] ?? '')) break;
      offset = end;
      for (const line of lines) {
        const time = Number(STORED_TIME.exec(line)?.[1]);
        if (time > (this.newest ?? -1)) this.newest = time;
        const entry = time >= this.#since && time < until ? parseEntry(line) : undefined;
        if (!entry) continue;
        const identity = identityOf(entry);
        const ids = this.#unclaimed.get(identity);
        if (ids) ids.push(paramsOf(entry).uid);
        else this.#unclaimed.set(identity, [paramsOf(entry).uid]);
      }
    }
    return offset;
  }
}
