// The advice for all denials of a log, each piece once, with the denials that it answers.
import type { AuditEntry } from '../audit/entry.js';
import { weightOf } from '../audit/flood.js';
import { paramsOf } from '../audit/read/query.js';
import { parseTarget } from '../audit/target.js';
import { formatAddress } from '../base/address.js';
import { decide, decideConnection } from '../policy/decide.js';
import type { AccessPolicy } from '../policy/model.js';
import { type Advice, adviceFor } from './advice.js';
import { describeEntry } from './describe-entry.js';

/** Of each kind. An agent can make up any number of hosts and paths. */
export const MAX_SUGGESTIONS = 500;

export type Suggestion = Advice & { denials: number; example: string };

export type Suggestions = { [Kind in Advice['kind']]: (Suggestion & { kind: Kind })[] } & {
  /** Denials that are past the limit. */
  omitted: number;
};

/** A refused name has no port. Where a connection to that host follows, that one tells which port it needs. */
function withoutGuessedPorts<T extends { host: string }>(hosts: T[], connected: ReadonlySet<string>): T[] {
  const names = new Set([...connected].map((host) => host.replace(/:\d+$/, '')));
  return hosts.filter(({ host }) => connected.has(host) || !names.has(host));
}

/** OpenShell logs no reason for a denial, so only today's policy can tell that a limit is in the way. */
function limitOn(entry: AuditEntry, policy: AccessPolicy | undefined): Advice | undefined {
  const target = policy?.input.ceilings?.length && parseTarget(entry.action);
  if (!policy || !target) return undefined;
  const { method, path = '/' } = target;
  const { rule } = method ? decide(policy, { ...target, method, path }) : decideConnection(policy, target);
  return rule.startsWith('limit in ')
    ? { kind: 'others', reason: `Nothing can allow what the ${rule} refuses.` }
    : undefined;
}

/** `policy` is the configuration's, if there is one. */
export function suggest(blocks: Iterable<AuditEntry[]>, policy?: AccessPolicy): Suggestions {
  const found: Suggestions = { rules: [], deletes: [], allowHosts: [], hosts: [], others: [], omitted: 0 };
  const byAdvice = new Map<string, Suggestion>();
  const b2cHosts = new Set<string>();
  const connected = new Set<string>();

  function noteAllowed(entry: AuditEntry): void {
    const target = parseTarget(entry.action);
    if (target && !b2cHosts.has(formatAddress(target)) && describeEntry(entry, target).service)
      b2cHosts.add(formatAddress(target));
  }

  function noteDenied(entry: AuditEntry): void {
    const advice = limitOn(entry, policy) ?? adviceFor(entry, b2cHosts);
    const key = JSON.stringify(advice);
    let suggestion = byAdvice.get(key);
    if (!suggestion && found[advice.kind].length < MAX_SUGGESTIONS) {
      suggestion = { ...advice, denials: 0, example: entry.action };
      byAdvice.set(key, suggestion);
      (found[advice.kind] as Suggestion[]).push(suggestion);
    }
    if (suggestion) suggestion.denials += weightOf(entry);
    else found.omitted += weightOf(entry);
    if (suggestion?.kind === 'allowHosts' && paramsOf(entry).event !== 'NET:REFUSE')
      connected.add(suggestion.host);
  }

  for (const block of blocks) {
    for (const entry of block) {
      if (entry.outcome === 'denied') noteDenied(entry);
      else noteAllowed(entry);
    }
  }
  return { ...found, allowHosts: withoutGuessedPorts(found.allowHosts, connected) };
}
