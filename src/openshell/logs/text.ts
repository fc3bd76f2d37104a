// One line of `openshell logs`, of the supervisor's own log, or of the OCSF export.
import type { Target } from '../../audit/target.js';
import { isTime } from '../../audit/time.js';
import { type Observation, isOwnRelay, schemeOf } from './event.js';
import { parseJsonRecord } from './json.js';

/** A line without `seen` is one of OpenShell's own diagnostics, which is no audit event. */
interface LogLine {
  time: number;
  seen?: Observation;
}

const GATEWAY_LINE = /^\[(\d+\.\d{3})\]\s+\[[\w ]+\]\s+\[(\w*) *\]\s+\[[^\]]*\]\s*(.*)$/s;
const SUPERVISOR_LINE = /^(\d{4}-\d\d-\d\dT[\d:.]+Z)\s+(OCSF-JSON|OCSF|TRACE|DEBUG|INFO|WARN|ERROR)\s+(.*)$/s;
const EVENT =
  /^([A-Z]+(?::[^[\]]+?)?) \[(?:INFO|LOW|MED|HIGH|CRIT|FATAL)\] ?(?:(ALLOWED|DENIED|BLOCKED|OTHER)\b ?)?(.*)$/s;
const PROGRAM = /^(?!\S+ \w+:\/\/)(.+?)\(\d+\)(?: -> |$)/s;
const REQUEST = /^(\S+) +(\w+):\/\/([^/?#\s]+)(.*)$/s;
const DESTINATION = /^\[?([^\s/]+?)\]?(?::(\d{1,5}))?(?:\/\w+)?$/;

function parseDestination(text: string, defaultPort: number): { host: string; port: number } | undefined {
  const [, host, port] = DESTINATION.exec(text.slice(text.lastIndexOf('@') + 1)) ?? [];
  return host === undefined ? undefined : { host: host.toLowerCase(), port: Number(port ?? defaultPort) };
}

/** `METHOD URL`. The URL is missing where a credential was misdirected. */
function parseRequest(subject: string): Target | undefined {
  const [, method, scheme, authority = '', path] = REQUEST.exec(subject) ?? [];
  const address = parseDestination(authority, scheme === 'http' ? 80 : 443);
  return address && { host: address.host, port: address.port, method, path, scheme: schemeOf(address.port) };
}

/** `[program(pid) -> ]subject [policy:KEY engine:NAME] [reason:TEXT]`, in which the reason can hold brackets. */
function parseDecision({ time, kind, denied }: Observation, text: string): Observation | undefined {
  const contextAt = text.search(/(?:^| )\[[a-z_]+:|$/);
  const context = text.slice(contextAt);
  const [program = '', binary] = PROGRAM.exec(text.slice(0, contextAt)) ?? [];
  const subject = text.slice(program.length, contextAt).trim();
  const [, policy, engine] = /^ ?\[policy:(\S*) engine:([^\s\]]*)\]/.exec(context) ?? [];
  const detail = /[[ ]reason:(.*)/s.exec(context)?.[1]?.replace(/\][^\]]*$/, '');
  const target = kind.startsWith('NET:') ? parseDestination(subject, 443) : parseRequest(subject);
  // A denial is kept even if its subject makes no sense, so that no odd spelling keeps one out of the log.
  if (!target && !denied && subject.includes(' ')) return undefined;
  return { time, kind, denied, target, binary, policy, engine, detail };
}

function parseEvent(time: number, message: string): Observation | undefined {
  const [, kind, verdict, rest = ''] = EVENT.exec(message) ?? [];
  if (kind === undefined) return undefined;
  const seen = {
    time,
    kind,
    denied: verdict === 'DENIED' || verdict === 'BLOCKED' || kind === 'FINDING:BLOCKED',
  };
  if (kind.startsWith('HTTP:') || (kind.startsWith('NET:') && verdict)) return parseDecision(seen, rest);
  // A command line can hold anything, a secret too.
  return { ...seen, detail: /^"(.*)" \[type:/s.exec(rest)?.[1] ?? rest.replace(/ \[cmd:.*/s, '') };
}

function withEvent(seen: Observation | undefined): LogLine | undefined {
  return seen && { time: seen.time, seen: isOwnRelay(seen) ? undefined : seen };
}

/** Gives `undefined` for a line that is not understood. The line comes trimmed. */
export function parseLogLine(line: string): LogLine | undefined {
  if (line.startsWith('{')) return withEvent(parseJsonRecord(line));
  const [, stamp = '', level, message = ''] = GATEWAY_LINE.exec(line) ?? SUPERVISOR_LINE.exec(line) ?? [];
  const time = stamp.endsWith('Z') ? Date.parse(stamp) : Number(stamp.replace('.', ''));
  if (level === undefined || !isTime(time)) return undefined;
  if (level === 'OCSF-JSON') return withEvent(parseJsonRecord(message));
  if (level === 'OCSF') return withEvent(parseEvent(time, message));
  // With CR alone for a line end, a whole file would pass as one diagnostic.
  return message.includes('\r') ? undefined : { time };
}

/** Whether a last line that has no line break stops inside a decision, as in a file that is still being written. */
export function isCutShort(line: string): boolean {
  return !/[\]}]$/.test(line) && / (?:HTTP:|NET:\w+ \[\w+\] [A-Z])/.test(line);
}
