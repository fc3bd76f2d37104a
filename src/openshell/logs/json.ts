// One record of OpenShell's OCSF export.
import { isTime } from '../../audit/time.js';
import { type Observation, schemeOf } from './event.js';

const CLASSES: Record<number, string> = {
  1007: 'PROC',
  2004: 'FINDING',
  3002: 'AUTH',
  4001: 'NET',
  4002: 'HTTP',
  4007: 'SSH',
  5019: 'CONFIG',
  6002: 'LIFECYCLE',
  6003: 'API',
};
const DENIED = 2;

export function parseJsonRecord(json: string): Observation | undefined {
  let record: unknown;
  try {
    record = JSON.parse(json);
  } catch {
    return undefined;
  }
  const at = (...path: string[]): unknown =>
    path.reduce((value, key) => (value as Record<string, unknown> | null | undefined)?.[key], record);
  const text = (...path: string[]): string | undefined => {
    const value = at(...path);
    return typeof value === 'string' && value !== '' ? value : undefined;
  };
  const [time, classId] = [at('time'), at('class_uid')];
  // Ten digits are a time in seconds, which would file the event under 1970.
  if (!isTime(time) || String(time).length === 10 || typeof classId !== 'number') return undefined;

  const family = CLASSES[classId];
  const method = text('http_request', 'http_method');
  const activity = { HTTP: method, CONFIG: text('state'), FINDING: text('disposition'), API: 'INFERENCE' }[
    family ?? ''
  ];
  const kind = family
    ? `${family}:${(activity ?? text('activity_name') ?? 'UNKNOWN').toUpperCase()}`
    : 'EVENT';
  const host =
    text('http_request', 'url', 'hostname') ?? text('dst_endpoint', 'domain') ?? text('dst_endpoint', 'ip');
  const port = Number(at('http_request', 'url', 'port') ?? at('dst_endpoint', 'port')) || 443;
  const denied = at('action_id') === DENIED;
  const seen: Observation = {
    time,
    kind,
    denied,
    binary: text('actor', 'process', 'name'),
    policy: text('firewall_rule', 'name'),
    engine: text('firewall_rule', 'type'),
    detail:
      text('finding_info', 'title') ?? text('status_detail') ?? text('message') ?? text('process', 'name'),
    uid: text('metadata', 'uid'),
  };
  if (host === undefined) return seen;
  const address = { host: host.toLowerCase(), port };
  if (family === 'HTTP') {
    const path = text('http_request', 'url', 'path');
    return { ...seen, target: { ...address, method: method ?? 'UNKNOWN', path, scheme: schemeOf(port) } };
  }
  if (family === 'NET' && at('action_id'))
    return { ...seen, target: address, detail: denied ? seen.detail : undefined };
  return { ...seen, detail: seen.detail ?? `${host}:${port}` };
}
