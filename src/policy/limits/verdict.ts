// The stricter of two decisions: the sandbox's own, and that of its limits.
import { type Address, formatAddress } from '../../base/address.js';
import type { Clause, Decision, HostCeiling, PolicyInput, Request } from '../model.js';
import { hostLimit } from './ceilings.js';
import { verdictOf } from '../verdict.js';

/** It advises no flag and no rule, as none would help. */
export function limitDenial(
  what: string,
  source: string,
): Pick<Decision, 'verdict' | 'rule' | 'reason' | 'remedy'> {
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

/** `clauses` are those of the ceiling that match the request. */
export function withinLimits(
  own: Decision,
  ceiling: HostCeiling,
  request: Request,
  clauses: Clause[],
): Decision {
  const sourceOf = (clause: Clause | undefined): string | undefined =>
    clause?.source ?? ceiling.sources.get(clause?.rule ?? `level ${ceiling.input.level}`);
  // A limit that asks must not hide a later one that refuses.
  const firm = clauses.filter(({ verdict }) => verdict !== 'confirm');
  const limit = verdictOf(ceiling.input, ceiling.host, request, firm);
  if (limit.verdict === 'deny') {
    const source = sourceOf(firm[0]);
    // What is never let through, or lacks a credential, is refused without any limit.
    if (source === undefined) return own.verdict === 'deny' ? own : limit;
    return { ...own, effect: limit.effect ?? own.effect, ...limitDenial(limit.reason, source) };
  }
  const question = clauses.find(({ verdict }) => verdict === 'confirm');
  if (!question || own.verdict === 'deny') return own;
  const what = `${question.rule} needs a confirmation, which OpenShell alone cannot ask for`;
  return { ...own, ...limitDenial(what, sourceOf(question) ?? ''), verdict: 'confirm' };
}
