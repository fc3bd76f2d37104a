// Tells which events of a stretch of OpenShell's log are stored already. Lines have no id, so each stored entry
// answers for one event like it: two identical requests stay two, and a second sync of them adds none.
// The audit log itself is the only record of this, so a sync that is killed leaves nothing to disagree with it.
import type { AuditEvent } from '../../audit/entry.js';
import { readLines } from '../../audit/store/lines.js';
import { paramsOf, parseEntry } from '../../audit/read/query.js';
import { SOURCE, identityOf } from './event.js';
import { Tallies } from './tallies.js';

const STORED_TIME = new RegExp(`^\\{"v":\\d+,"seq":\\d+,"timestamp_ms":(\\d+),"source":"${SOURCE}"`);
/** How far lines are expected to be out of order. An older one costs another pass over the log. */
const DISORDER_MS = 60_000;

function idOf(event: AuditEvent): string | undefined {
  if (!event.params_json.includes('"uid"')) return undefined;
  const { uid } = paramsOf(event);
  return typeof uid === 'string' && uid ? `${uid} ${identityOf(event)}` : undefined;
}

export class Overlap {
  /** The time of the newest event that other syncs stored. */
  newest: number | undefined;
  /** The stored events that no event of this stretch has claimed, by identity. Only the JSON form has ids. */
  readonly #withoutId = new Tallies();
  readonly #withId = new Tallies();
  readonly #ids = new Tallies();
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
    if (this.#withoutId.isEmpty && this.#withId.isEmpty) return false;
    const identity = identityOf(event);
    const id = idOf(event);
    if (!id) return this.#withoutId.take(identity) || this.#withId.take(identity);
    return (this.#ids.take(id) && this.#withId.take(identity)) || this.#withoutId.take(identity);
  }

  #learn(entry: AuditEvent): void {
    const id = idOf(entry);
    (id ? this.#withId : this.#withoutId).add(identityOf(entry));
    if (id) this.#ids.add(id);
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
        if (entry) this.#learn(entry);
      }
    }
    return offset;
  }
}
