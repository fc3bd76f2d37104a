// Of a running sandbox's policy, only the network part can change.
import { isDeepStrictEqual } from 'node:util';
import { diffPolicies } from '../policy/diff.js';
import type { PolicyDocument } from '../policy/document.js';
import { withNetworkOf } from './plan.js';

/** Whether two policies spell their network parts alike. */
export function equalNetwork(live: PolicyDocument, other: PolicyDocument): boolean {
  return isDeepStrictEqual(live, withNetworkOf(other, live));
}

/** Whether they allow the same on the network. A gateway may spell a policy otherwise than it was given. */
export function sameNetwork(live: PolicyDocument, other: PolicyDocument): boolean {
  if (equalNetwork(live, other)) return true;
  const { widened, narrowed } = diffPolicies(live, withNetworkOf(other, live));
  return widened.length + narrowed.length === 0;
}
