// What would admit one denied entry, or why nothing is suggested for it.
import { formatAddress } from '../base/address.js';
import type { AuditEntry } from '../audit/entry.js';
import { paramsOf } from '../audit/read/query.js';
import { type Target, parseTarget } from '../audit/target.js';
import { EFFECTS } from '../catalog/effects.js';
import { isB2cDomain } from '../catalog/hosts.js';
import { describeRequest, remedyFor } from '../policy/explain/describe.js';
import { levelOnExtraHost, unsetHostReason } from '../policy/host-remedy.js';
import type { HostEntry } from '../policy/model.js';
import { unreachableReason } from '../policy/openshell/reachable.js';
import type { SafetyLevel, SafetyRule } from '../base/levels.js';
import { REDACTED } from '../base/redaction.js';
import { describeEntry } from './describe-entry.js';
import { reasonOf } from './reasons.js';

/** `deletes` holds the rules for all that only level NONE allows, and for every DELETE. */
export type Advice =
  | { kind: 'rules' | 'deletes'; rule: SafetyRule; does: string }
  | { kind: 'allowHosts'; host: string }
  /** `level` is the least that the request needs on that host. `entry` admits it without that level. */
  | { kind: 'hosts'; host: string; level?: SafetyLevel; entry: HostEntry }
  | { kind: 'others'; reason: string };

/** The deciders, in the embedded sandbox, that a rule or a flag can overrule. */
const OVERRULABLE = /^(level |default$|host list$|Safety Mode rule )/;
const PLAIN_HOST = /^([\w][\w.-]*|[\da-f:.]+)$/i;

/** Writes that are graver than an entry shows, as it holds neither the query nor the configured tenant. */
const GRAVER: [RegExp, string][] = [
  [/^POST .*\/coupons\/[^/]+\/(multiple_)?codes$/, 'can remove coupon codes, by its query'],
  [/\/(organizations\/f_ecom_|tenants\/)\w+_prd(\/|$)/, 'writes to a production tenant'],
];

function none(reason: string): Advice {
  return { kind: 'others', reason };
}

function forHost(entry: AuditEntry, { host, port }: Target, b2cHosts: ReadonlySet<string>): Advice {
  // A B2C host on port 443 opens on no other, but two servers on ports of their own have nothing in common.
  if (isB2cDomain(host) || [port, 443].some((each) => b2cHosts.has(formatAddress({ host, port: each })))) {
    return none(
      'A B2C host is open only if it is configured, and under OpenShell only to the B2C CLI and MCP server.',
    );
  }
  if (!PLAIN_HOST.test(host) || port < 1 || port > 65_535) return none('That is no host name.');
  const unset = unsetHostReason({ host, port });
  if (unset) return none(unset);
  const why = unreachableReason(host);
  if (why && (entry.source === 'openshell' || !why.includes('loopback')))
    return none(`The host stays closed: ${why}.`);
  return { kind: 'allowHosts', host: formatAddress({ host, port }) };
}

/** `b2cHosts` are the addresses that the log shows to be the instance's, whatever their domain. */
export function adviceFor(entry: AuditEntry, b2cHosts: ReadonlySet<string>): Advice {
  const target = parseTarget(entry.action);
  const reason = reasonOf(entry, target);
  const { rule: recorded } = paramsOf(entry);
  const decider = typeof recorded === 'string' ? recorded : 'default';
  if (!target || reason.noRemedy || !OVERRULABLE.test(decider)) return none(reason.text);
  const { host, port, method, path = '/' } = target;
  const hostAdvice = forHost(entry, target, b2cHosts);
  if (method === undefined || (decider === 'host list' && hostAdvice.kind === 'others')) return hostAdvice;
  if (path.includes(REDACTED) || path.endsWith('…')) return none('The log does not hold the whole path.');

  const request = { host, port, method, path };
  const { effect = 'unknown' } = describeEntry(entry, target);
  const { rule, allowHost, hostEntry, text } = remedyFor(request);
  // An override lies in a header, a body or a query value, so a rule for the logged method and path would miss it.
  if (effect === 'hidden' && describeRequest(request).effect !== 'hidden') return none(reason.text);
  if (rule && decider === 'host list') return hostAdvice;
  if (rule) {
    const graver = effect === 'write' && GRAVER.find(([pattern]) => pattern.test(entry.action));
    if (graver) return { kind: 'deletes', rule, does: graver[1] };
    const isGrave = method === 'DELETE' || EFFECTS[effect].level === 'NONE';
    return { kind: isGrave ? 'deletes' : 'rules', rule, does: EFFECTS[effect].does };
  }
  // An extra host refuses by its level. Only a host with a list of requests has a default, and no entry widens it.
  if (hostEntry && recorded === 'default')
    return none(
      "No entry of hosts opens more of this host. For a model, list the request under the agent's model.requests.",
    );
  if (!hostEntry || hostAdvice.kind === 'others') return (allowHost ?? hostEntry) ? hostAdvice : none(text);
  // A host that was open keeps its level.
  const keepsLevel = decider !== 'host list' && hostEntry.allow;
  return {
    kind: 'hosts',
    host: hostEntry.host,
    level: levelOnExtraHost(request),
    entry: keepsLevel ? { ...hostEntry, level: undefined } : hostEntry,
  };
}
