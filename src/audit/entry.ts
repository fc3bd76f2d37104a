export const OUTCOMES = ['success', 'denied', 'error', 'timeout'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** What happened, as its source tells it. */
export interface AuditEvent {
  timestamp_ms: number;
  /** Which part of the product saw it: `agent-run`, `undo`, `openshell`, `setup`, `guard` or `mcp`. */
  source: string;
  actor: string;
  action: string;
  params_json: string;
  duration_ms: number;
  outcome: Outcome;
  outcome_detail: string | null;
  /** Set on what passed our own proxy: the `agent run` or undo, and the user who started it. */
  run?: string;
  person?: string;
  /** The server's answer to a request. It is stored as `null`, and readers fill it in; see statuses.ts. */
  status?: number | null;
}

/** An event as a log stores it. */
export interface AuditEntry extends AuditEvent {
  v: number;
  seq: number;
  mac: string;
}
