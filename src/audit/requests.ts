// What a proxy puts into the log. Only the fields named here are taken, so no header or body can get in.
import { spellingsOf } from '../base/redaction.js';
import type { AuditEvent, Outcome } from './entry.js';
import { Flood, WINDOW_MS } from './flood.js';
import type { ChainedLog } from './log.js';
import { type Target, formatTarget, scrub } from './target.js';

/** Results wait this long and are stored together, as one more write for each request would hold up the next. */
const RESULTS_MS = 250;

/** Who sent a request that the sandbox did not ask for. */
const OWN_ACTOR = 'b2c-openshell';

/** A policy's `Request` fits, and so does a bare `Address`, for a connection. */
export interface RecordedRequest extends Target {
  query?: Record<string, string[]>;
}

/** A policy's `Decision` fits. Settle a `confirm` first: all but `allow` is recorded as denied. */
export interface RecordedDecision {
  verdict: 'allow' | 'deny' | 'confirm';
  reason: string;
  rule?: string;
  effect?: string;
}

export interface RequestRecorder {
  /**
   * Await this before forwarding, and refuse the request if it rejects. `own` is why we ourselves send it.
   * For an allowed request it gives the function that notes the server's status.
   */
  decided(
    request: RecordedRequest,
    decision: RecordedDecision,
    own?: string,
  ): Promise<((status: number) => void) | void>;
  /** An allowed request got no answer from upstream. */
  failed(request: RecordedRequest, reason: string, durationMs?: number): Promise<void>;
  /** What was learned from a request's reply. The entry's action is `RESULT METHOD URL`. */
  ended(request: RecordedRequest, facts: object, durationMs: number): void;
  /** Stores the last results, and the counts of a flood. Call it before closing the log. */
  close(): Promise<void>;
}

export interface RecorderOptions {
  source: string;
  actor: string;
  run?: string;
  person?: string;
  /** Values to blank out wherever a host, a path or a reason holds them. */
  secrets?: readonly string[];
  /** Takes customer data out of the same places. */
  shown?: (text: string) => string;
}

/** Whether the journal sent this request, to read what a write would replace. */
export function isJournals({ run, params_json }: AuditEvent): boolean {
  return run !== undefined && params_json.includes('"own":"journal"');
}

/** Whether an entry only adds to that of an earlier request, as the count of masked values does. */
export function isResult({ action, run }: AuditEvent): boolean {
  return run !== undefined && action.startsWith('RESULT ');
}

/** A word without a value can itself be a token, and so can a long one. */
function queryNames(query: Record<string, string[]> = {}): string[] {
  const names = Object.keys(query).filter((name) => name.length <= 32 && query[name]?.some(Boolean));
  return names.slice(0, 20);
}

export function requestRecorder(
  log: Pick<ChainedLog, 'append' | 'appendRequest' | 'appendAll'>,
  { source, actor, run, person, secrets = [], shown = (text) => text }: RecorderOptions,
): RequestRecorder {
  const spellings = secrets.filter(Boolean).flatMap(spellingsOf);
  const clean = (text: string): string => shown(scrub(text, spellings));
  const flood = new Flood();
  let window: NodeJS.Timeout | undefined;
  const results: AuditEvent[] = [];
  let resultsDue: NodeJS.Timeout | undefined;

  function eventOf(request: RecordedRequest, outcome: Outcome, reason: string, params = {}): AuditEvent {
    const query = queryNames(request.query).map(clean);
    return {
      timestamp_ms: Date.now(),
      source,
      actor,
      action: clean(formatTarget(request)),
      params_json: JSON.stringify(query.length > 0 ? { ...params, query } : params),
      duration_ms: 0,
      outcome,
      outcome_detail: outcome === 'success' ? null : clean(reason),
      run,
      person,
    };
  }

  async function storeResults(): Promise<void> {
    clearTimeout(resultsDue);
    resultsDue = undefined;
    if (results.length > 0) await log.appendAll(() => results.splice(0));
  }

  async function close(): Promise<void> {
    await storeResults();
    clearTimeout(window);
    window = undefined;
    await Promise.all(flood.drain().map((event) => log.append(event)));
  }

  return {
    async decided(request, { verdict, reason, rule, effect }, own) {
      const event = eventOf(request, verdict === 'allow' ? 'success' : 'denied', reason, {
        rule,
        effect,
        own,
      });
      if (own) event.actor = OWN_ACTOR;
      if (verdict === 'allow') return log.appendRequest(event);
      // A log that cannot take the counts refuses the next request too, and that is where it is reported.
      window ??= setTimeout(() => void close().catch(() => undefined), WINDOW_MS).unref();
      if (flood.admit(event)) await log.append(event);
    },
    failed: (request, reason, durationMs = 0) =>
      log.append({ ...eventOf(request, 'error', reason), duration_ms: Math.round(durationMs) }),
    ended(request, facts, durationMs) {
      const event = eventOf(request, 'success', '', facts);
      results.push({ ...event, action: `RESULT ${event.action}`, duration_ms: Math.round(durationMs) });
      resultsDue ??= setTimeout(() => void storeResults().catch(() => undefined), RESULTS_MS).unref();
    },
    close,
  };
}
