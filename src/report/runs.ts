// The requests of the log, counted by the run that made them.
import type { AuditEntry } from '../audit/entry.js';
import { weightOf } from '../audit/flood.js';

const MAX_RUNS = 100;
const MAX_DENIALS = 5;

export interface RunTotals {
  id: string;
  person: string;
  first: number;
  last: number;
  allowed: number;
  denied: number;
  /** The first few, by action, with the reason. */
  denials: Map<string, string>;
}

/** Keeps the latest runs. */
export class Runs {
  readonly byId = new Map<string, RunTotals>();
  omitted = 0;

  add(entry: AuditEntry, isRequest: boolean): void {
    const { run: id, person = '', timestamp_ms: time, outcome } = entry;
    if (id === undefined) return;
    const run =
      this.byId.get(id) ??
      this.#begin({ id, person, first: time, last: time, allowed: 0, denied: 0, denials: new Map() });
    run.last = time;
    if (outcome === 'success' && isRequest) run.allowed += 1;
    if (outcome !== 'denied') return;
    run.denied += weightOf(entry);
    if (run.denials.size < MAX_DENIALS) run.denials.set(entry.action, entry.outcome_detail ?? '');
  }

  #begin(run: RunTotals): RunTotals {
    this.byId.set(run.id, run);
    if (this.byId.size > MAX_RUNS) {
      this.byId.delete(this.byId.keys().next().value ?? '');
      this.omitted += 1;
    }
    return run;
  }
}
