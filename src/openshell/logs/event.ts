// What OpenShell's two log formats both say about an event, and the audit event that it becomes.
import type { AuditEvent } from '../../audit/entry.js';
import { type Target, formatTarget, scrub } from '../../audit/target.js';
import { blankUrl } from '../../masking/text/text.js';

export const SOURCE = 'openshell';
const CREDENTIAL_MISMATCH = 'credential_endpoint_mismatch';

export interface Observation {
  time: number;
  /** As the text log has it, such as `HTTP:GET`, `NET:OPEN` or `CONFIG:LOADED`. */
  kind: string;
  denied: boolean;
  /** Where a decision was about a connection or a request. */
  target?: Target;
  binary?: string;
  policy?: string;
  engine?: string;
  /** The reason for a decision, or the message of another event. */
  detail?: string;
  /** The event's own id, which only the JSON export has. */
  uid?: string;
}

/** OpenShell's own channel for `exec` and uploads opens and closes. That is nothing that the sandbox did. */
export function isOwnRelay({ kind, denied, target, detail = '' }: Observation): boolean {
  return /^NET:(OPEN|CLOSE)$/.test(kind) && !denied && !target && /^(\[msg:)?ssh relay /.test(detail);
}

/** OpenShell shows HTTPS as `http://host:443`, so only the port tells the two apart. */
export function schemeOf(port: number): Target['scheme'] {
  return port === 80 ? 'http' : 'https';
}

/** `L7_REQUEST deny PUT host:443/a reason=PUT /a blocked by deny rule` says its target twice more. */
function shorten(detail: string): string {
  const [, verdict, reason = ''] = /^L7_REQUEST (\S+) (?:.*? reason=(.*))?/s.exec(detail) ?? [];
  if (verdict === undefined) return detail;
  if (verdict.startsWith('allow')) return '';
  const cause = /(?:not permitted by policy|blocked by deny rule)$/.exec(reason)?.[0];
  const text =
    cause ??
    (reason && !reason.endsWith('...') ? reason : 'refused by policy; OpenShell cut the reason short');
  return verdict === 'audit' ? `passed in audit mode: ${text}` : text;
}

function label(text: string | undefined): string | undefined {
  return text?.slice(0, 256);
}

export function toAuditEvent(seen: Observation, sandbox: string): AuditEvent {
  const { time, kind, denied, target, binary, policy, engine, uid } = seen;
  const withoutUrl = kind.startsWith('HTTP:') ? `${kind.slice(5)} (no URL was logged)` : kind;
  const detail = scrub(shorten(seen.detail ?? '')).replace(/\?[^\s=?]*=\S*/g, '');
  return {
    timestamp_ms: time,
    source: SOURCE,
    actor: scrub(binary || sandbox),
    action: scrub(target ? formatTarget(target) : withoutUrl),
    params_json: JSON.stringify({
      event: label(kind),
      policy: label(policy),
      engine: label(engine),
      uid: label(uid),
    }),
    duration_ms: 0,
    outcome: denied ? 'denied' : /:(FAIL|ERROR)/.test(kind) ? 'error' : 'success',
    outcome_detail: detail || null,
  };
}

/** OpenShell logs whole paths, and with them the logins and email addresses that it refused to look up. */
export function withoutCustomerData(event: AuditEvent): AuditEvent {
  const { action, outcome_detail: detail } = event;
  return { ...event, action: blankUrl(action), outcome_detail: detail && blankUrl(detail) };
}

/** The same for an event in either format, with or without its customer data. For a misdirected credential, only the JSON names the host. */
export function identityOf({ timestamp_ms, action, outcome, outcome_detail }: AuditEvent): string {
  const what = outcome_detail === CREDENTIAL_MISMATCH ? action.split(' ')[0] : blankUrl(action);
  return [timestamp_ms, outcome, what].join(' ');
}
