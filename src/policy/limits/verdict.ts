// The stricter of two decisions: the sandbox's own, and that of its limits.
import { type Address, formatAddress } from '../../base/address.js';
import type { Clause, Decision, HostCeiling, PolicyInput } from '../model.js';
import { hostLimit } from './ceilings.js';

/** It advises no flag and no rule, as none would help. */
export function limitDenial(what: string, source: string): Pick<Decision, 'verdict' | 'rule' | 'reason' | 'remedy'> {
  return {
    verdict: 'deny',
    rule: `limit in ${source}`,
    reason: `${what}. That is a limit, set in ${source}`,
    remedy: { text: 'Nothing can loosen a limit. Ask whoever keeps that file, or do this yourself.' },
  };
}

/** For a host that is not open, and that a limit would keep closed. */
export function closedByLimit({ ceilings }: PolicyInput, address: Address): Decision | undefined {
  const limit = hostLimit(ceilings, address);
  return limit && { ...limitDenial(`${formatAddress(address)} may not be opened`, limit.source), path: '' };
}

/** `clause` is the one of the ceiling that gave `limit`. */
export function withinLimit(own: Decision, limit: Decision, clause: Clause | undefined, ceiling: HostCeiling): Decision {
  if (limit.verdict === 'allow') return own;
  const source = clause?.source ?? ceiling.sources.get(clause?.rule ?? `level ${ceiling.input.level}`);
  // What is never let through, or lacks a credential, is refused without any limit.
  if (source === undefined) return own.verdict === 'deny' ? own : limit;
  if (limit.verdict === 'deny') return { ...own, effect: limit.effect ?? own.effect, ...limitDenial(limit.reason, source) };
  return own.verdict === 'deny' ? own : { ...own, ...limitDenial(limit.reason, source), verdict: 'confirm' };
}
