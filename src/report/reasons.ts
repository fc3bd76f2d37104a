// Why a request was denied, in words that do not name the request, so that denials can be grouped by them.
import { formatAddress } from '../base/address.js';
import type { AuditEntry } from '../audit/entry.js';
import type { Target } from '../audit/target.js';

export interface Reason {
  text: string;
  /** Set where no rule and no extra host would help. */
  noRemedy?: boolean;
}

const OPENSHELL: [RegExp, Reason][] = [
  [/^(not permitted by policy|refused by policy)/, { text: 'No rule allows the request.' }],
  [/^blocked by deny rule/, { text: 'A deny rule blocks the request.' }],
  [/^policy_dns_ineligible/, { text: 'The host is not in the policy.' }],
  [/^transparent_tcp_policy_denied/, { text: 'The host is not in the policy, or not for this program.' }],
  [/^binary .* not allowed/, { text: 'The host is not open to this program.', noRemedy: true }],
  [
    /^HTTP request-target rejected/,
    { text: 'OpenShell refused the way the path is written.', noRemedy: true },
  ],
  [
    /^(credential_endpoint_mismatch|Provider credential used at an unauthorized)/,
    { text: 'A secret was to be sent where it is not bound.', noRemedy: true },
  ],
  [
    /^(transparent_tcp_mapping_denied|L7 tunnel closed before inspection)/,
    { text: 'The policy had just changed; nothing is missing from it.', noRemedy: true },
  ],
];

export function reasonOf({ source, outcome_detail }: AuditEntry, target: Target | undefined): Reason {
  const detail = outcome_detail ?? 'No reason was given.';
  const known = source === 'openshell' && OPENSHELL.find(([pattern]) => pattern.test(detail));
  if (known) return known[1];
  if (!target) return { text: detail };
  const { method, path = '/' } = target;
  const general = method ? detail.replace(`${method} ${path} `, 'the request ') : detail;
  return { text: general.replace(formatAddress(target), 'the host') };
}
