// What the report shows, gathered in one pass. Totals cover every entry; lists are bounded, and say what they omit.
import type { AuditEntry } from '../audit/entry.js';
import { weightOf } from '../audit/flood.js';
import { paramsOf } from '../audit/read/query.js';
import { isJournals, isResult } from '../audit/requests.js';
import { type Target, parseTarget } from '../audit/target.js';
import type { Effect } from '../catalog/effects.js';
import { isB2cDomain } from '../catalog/hosts.js';
import { describeEntry } from './describe-entry.js';
import { reasonOf } from './reasons.js';
import { Runs } from './runs.js';
import { Timeline } from './timeline.js';

const ROWS = 1000;
const GROUPS = 200;
const ACTIONS_IN_A_GROUP = 20;

export interface Row {
  entry: AuditEntry;
  service?: string;
  effect?: Effect;
}

export interface DenialGroup {
  service: string;
  reason: string;
  count: number;
  last: number;
  /** The first few actions, each with its count. */
  actions: Map<string, number>;
}

/** The last items of all that were added. */
export class Latest<T> {
  total = 0;
  readonly #ring: T[] = [];

  add(item: T): void {
    this.#ring[this.total++ % ROWS] = item;
  }

  get items(): T[] {
    const oldest = this.total % ROWS;
    return [...this.#ring.slice(oldest), ...this.#ring.slice(0, oldest)];
  }
}

/** Stands in for the service where the path does not tell it. */
function placeOf({ source }: AuditEntry, target: Target | undefined): string {
  if (target) return isB2cDomain(target.host) ? 'B2C hosts' : 'Other hosts';
  return source === 'guard' || source === 'mcp' ? 'Tools' : 'Unknown';
}

export class Digest {
  readonly totals = { allowed: 0, denied: 0, failed: 0 };
  readonly timeline = new Timeline();
  readonly runs = new Runs();
  readonly entries = new Latest<Row>();
  /** Writes are kept apart from all graver changes, so that no number of them pushes a delete out of the report. */
  readonly writes = new Latest<Row>();
  readonly graver = new Latest<Row>();
  readonly policies = new Latest<Row>();
  readonly gaps = new Latest<{ from: number; to: number }>();
  readonly denials = new Map<string, DenialGroup>();

  add(entry: AuditEntry): void {
    const { source, action, outcome, timestamp_ms } = entry;
    const target = parseTarget(action);
    const { service, effect } = target ? describeEntry(entry, target) : {};
    const row = { entry, service, effect };
    this.entries.add(row);
    // What the journal read around a write is not the agent's doing, and a result is no further request.
    if (isJournals(entry) || isResult(entry)) return;
    this.runs.add(entry, target?.method !== undefined);
    if (source === 'openshell' && entry.params_json.startsWith('{"gap_since_ms"')) {
      this.gaps.add({ from: Number(paramsOf(entry).gap_since_ms) || 0, to: timestamp_ms });
    }
    if (outcome === 'denied') this.#addDenial(row, target);
    else if (outcome !== 'success') this.totals.failed += 1;
    else if (source === 'setup' || (source === 'openshell' && action === 'CONFIG:LOADED'))
      this.policies.add(row);
    else if (target ? target.method : source !== 'openshell') this.#addAllowed(row);
  }

  #addAllowed(row: Row): void {
    this.totals.allowed += 1;
    this.timeline.add(row.entry.timestamp_ms, 'allowed', 1);
    if (row.effect === undefined || row.effect === 'read') return;
    (row.effect === 'write' || row.effect === 'cleanup' ? this.writes : this.graver).add(row);
  }

  #addDenial({ entry, service }: Row, target: Target | undefined): void {
    const weight = weightOf(entry);
    this.totals.denied += weight;
    this.timeline.add(entry.timestamp_ms, 'denied', weight);

    let labels = { service: service ?? placeOf(entry, target), reason: reasonOf(entry, target).text };
    if (this.denials.size >= GROUPS && !this.denials.has(JSON.stringify(labels))) {
      labels = { service: service ?? 'Others', reason: 'Further reasons' };
    }
    const key = JSON.stringify(labels);
    const group = this.denials.get(key) ?? {
      ...labels,
      count: 0,
      last: 0,
      actions: new Map<string, number>(),
    };
    this.denials.set(key, group);
    group.count += weight;
    group.last = Math.max(group.last, entry.timestamp_ms);
    if (group.actions.size < ACTIONS_IN_A_GROUP || group.actions.has(entry.action)) {
      group.actions.set(entry.action, (group.actions.get(entry.action) ?? 0) + weight);
    }
  }
}
