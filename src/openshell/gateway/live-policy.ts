// Of a running sandbox's policy, only the network part can change.
import { isDeepStrictEqual } from 'node:util';
import { type PolicyDiff, diffPolicies } from '../../policy/openshell/diff/diff.js';
import type { PolicyDocument } from '../../policy/openshell/document.js';
import { withNetworkOf } from '../plan/plan.js';

const known = new WeakMap<PolicyDocument, Map<string, PolicyDiff>>();

/** What setting `other` would change. A comparison can take seconds, so each is made once. */
export function networkDiff(live: PolicyDocument, other: PolicyDocument): PolicyDiff {
  const next = withNetworkOf(other, live);
  const [key, diffs] = [JSON.stringify(next), known.get(live) ?? new Map<string, PolicyDiff>()];
  const diff = diffs.get(key) ?? diffPolicies(live, next);
  known.set(live, diffs.set(key, diff));
  return diff;
}

/** Whether two policies spell their network parts alike. */
export function equalNetwork(live: PolicyDocument, other: PolicyDocument): boolean {
  return isDeepStrictEqual(live, withNetworkOf(other, live));
}

/** Whether they allow the same on the network. A gateway may spell a policy otherwise than it was given. */
export function sameNetwork(live: PolicyDocument, other: PolicyDocument): boolean {
  if (equalNetwork(live, other)) return true;
  const { widened, narrowed } = networkDiff(live, other);
  return widened.length + narrowed.length === 0;
}
