// An entry as an OCSF event: HTTP Activity for a request, Network Activity for a connection, else a Base Event.
import { isIP } from 'node:net';
import manifest from '../../../package.json' with { type: 'json' };
import type { AuditEntry } from '../entry.js';
import { weightOf } from '../flood.js';
import { type Target, parseTarget } from '../target.js';

const HTTP_ACTIVITIES = ['Connect', 'Delete', 'Get', 'Head', 'Options', 'Post', 'Put', 'Trace', 'Patch'];
const NETWORK = { category_uid: 4, category_name: 'Network Activity' };
const FAILURE = { status_id: 2, status: 'Failure' };
const ALLOWED = { action_id: 1, action: 'Allowed', disposition_id: 1, disposition: 'Allowed' };
const DENIED = { action_id: 2, action: 'Denied', disposition_id: 2, disposition: 'Blocked' };
const FAILED = { ...FAILURE, severity_id: 2, severity: 'Low' };
const VERDICTS = {
  success: { ...ALLOWED, status_id: 1, status: 'Success', severity_id: 1, severity: 'Informational' },
  denied: { ...DENIED, ...FAILURE, severity_id: 3, severity: 'Medium' },
  error: FAILED,
  timeout: FAILED,
};

interface Classified extends Record<string, unknown> {
  class_uid: number;
  activity_id: number;
}

function classify({ action }: AuditEntry, target: Target | undefined): Classified {
  if (!target) {
    const category = { category_uid: 0, category_name: 'Uncategorized' };
    return { class_uid: 0, class_name: 'Base Event', ...category, activity_id: 99, activity_name: action };
  }
  const { host, port, method, path } = target;
  const network = { ...NETWORK, dst_endpoint: { [isIP(host) ? 'ip' : 'domain']: host, port } };
  if (method === undefined) {
    return {
      class_uid: 4001,
      class_name: 'Network Activity',
      ...network,
      activity_id: 1,
      activity_name: 'Open',
    };
  }
  const index = HTTP_ACTIVITIES.findIndex((name) => name.toUpperCase() === method);
  const url_string = action.slice(method.length + 1);
  return {
    class_uid: 4002,
    class_name: 'HTTP Activity',
    ...network,
    activity_id: index + 1 || 99,
    activity_name: HTTP_ACTIVITIES[index] ?? method,
    http_request: {
      // Version 1.8.0 of the schema lists no WebDAV verb. `activity_name` keeps it.
      http_method: index < 0 ? undefined : method,
      url: { url_string, scheme: url_string.split(':')[0], hostname: host, port, path },
    },
  };
}

export function toOcsf(entry: AuditEntry, logName: string): object {
  const classified = classify(entry, parseTarget(entry.action));
  return {
    ...classified,
    type_uid: classified.class_uid * 100 + classified.activity_id,
    time: entry.timestamp_ms,
    duration: Math.round(entry.duration_ms),
    count: weightOf(entry),
    message: entry.action,
    ...VERDICTS[entry.outcome],
    status_detail: entry.outcome_detail ?? undefined,
    actor: {
      app_name: entry.actor,
      user: entry.person && { name: entry.person },
      session: entry.run && { uid: entry.run },
    },
    http_response: entry.status && { code: entry.status },
    metadata: {
      version: '1.8.0',
      product: { name: manifest.name, vendor_name: manifest.name, version: manifest.version },
      profiles: ['security_control', 'host'],
      uid: entry.mac,
      sequence: entry.seq,
      log_name: logName,
      log_provider: entry.source,
    },
    unmapped: { outcome: entry.outcome, params_json: entry.params_json },
  };
}
