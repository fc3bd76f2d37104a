// Which denials get an entry of their own, and which are only counted.
import type { AuditEvent } from './entry.js';

/** How often the counts are stored. */
export const WINDOW_MS = 30_000;
/** Denials that are stored one by one at a stretch; the allowance grows back by `REGAINED` in each window. */
const BURST = 500;
const REGAINED = 15;
/** How often the very same denial is stored in one window. */
const REPEATS = 25;
/** Denials that have a count of their own in one window. The rest share one. */
const COUNTERS = 10;
const OTHERS = 'other denied requests';

export class Flood {
  #allowance = BURST;
  #allowanceAt = 0;
  readonly #stored = new Map<string, number>();
  readonly #counted = new Map<string, { event: AuditEvent; count: number }>();

  /** Whether to store this denial now. If not, it has been counted. */
  admit(event: AuditEvent): boolean {
    const elapsed = Math.max(0, event.timestamp_ms - this.#allowanceAt);
    this.#allowance = Math.min(BURST, this.#allowance + (elapsed / WINDOW_MS) * REGAINED);
    this.#allowanceAt = event.timestamp_ms;
    const repeats = this.#stored.get(event.action) ?? 0;
    if (this.#allowance >= 1 && repeats < REPEATS) {
      this.#allowance -= 1;
      this.#stored.set(event.action, repeats + 1);
      return true;
    }
    const hasCounter = this.#counted.has(event.action) || this.#counted.size < COUNTERS;
    const counted = hasCounter
      ? event
      : { ...event, action: OTHERS, params_json: '{}', outcome_detail: null };
    const count = (this.#counted.get(counted.action)?.count ?? 0) + 1;
    this.#counted.set(counted.action, { event: counted, count });
    return false;
  }

  /** Ends the window, and gives an event for each count. */
  drain(): AuditEvent[] {
    const events = [...this.#counted.values()].map(({ event, count }) => ({
      ...event,
      params_json: JSON.stringify({ count, ...(JSON.parse(event.params_json) as object) }),
      outcome_detail: event.outcome_detail ?? `${count} more denials were counted, not listed`,
    }));
    this.#counted.clear();
    this.#stored.clear();
    return events;
  }
}

/** How many requests an entry stands for. A tool's name has no space, so its `count` parameter is not mistaken. */
export function weightOf({ outcome, action, params_json }: AuditEvent): number {
  if (outcome !== 'denied' || !action.includes(' ')) return 1;
  return Number(/^\{"count":([1-9]\d{0,11})[,}]/.exec(params_json)?.[1] ?? 1);
}
