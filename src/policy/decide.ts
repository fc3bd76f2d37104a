// The specification of what a sandbox may do. The OpenShell policy is compiled from the same clauses.
import { type Address, formatAddress, isAmong } from '../base/address.js';
import { canonicalPath, redactPlaceholders, valuesOf } from './canonical.js';
import { matchingClauses } from './match.js';
import type { AccessPolicy, Clause, Decision, HostPolicy, Request } from './model.js';
import { allowHost, openHost } from './host-remedy.js';
import { limitOnceOpen } from './limits/ceiling-policy.js';
import { missingCredential, verdictOf } from './verdict.js';
import { withinScopes } from './limits/scopes.js';
import { closedByLimit, limitDenial, withinLimits } from './limits/verdict.js';

function hostAt(policy: AccessPolicy, address: Address): HostPolicy | undefined {
  const host = address.host.toLowerCase();
  return policy.addresses.find((each) => each.host === host && each.port === address.port);
}

/** Whether a connection may be opened at all. */
export function decideConnection(policy: AccessPolicy, address: Address): Decision {
  const name = formatAddress(address);
  if (hostAt(policy, address))
    return { verdict: 'allow', rule: 'host list', reason: `${name} is in the policy`, path: '' };
  const closed = policy.services.find(({ addresses }) => isAmong(address, addresses));
  if (closed) return missingCredential(closed.name, '');
  const limited = closedByLimit(policy.input, address);
  if (limited) return limited;
  const isOtherPort = policy.addresses.some(
    ({ host, port, kind }) => kind !== 'extra' && host === address.host && port === 443,
  );
  return {
    verdict: 'deny',
    rule: 'host list',
    reason: `${name} is not in the policy`,
    path: '',
    remedy: isOtherPort
      ? { text: `Use https://${address.host}: no flag opens another port of it.` }
      : allowHost(address),
  };
}

/** Unlike a connection, a request shows whether opening its host would be enough. */
function decideClosed(policy: AccessPolicy, request: Request): Decision {
  const closed = { ...decideConnection(policy, request), path: request.path };
  if (!closed.remedy?.allowHost) return closed;
  const source = limitOnceOpen(policy.input, request);
  if (source)
    return { ...closed, ...limitDenial(`${closed.reason}, and opening it would not allow this`, source) };
  return { ...closed, remedy: openHost(request, policy.input.level) };
}

export function decide(policy: AccessPolicy, request: Request): Decision {
  const host = hostAt(policy, request);
  if (!host) return decideClosed(policy, request);
  const canonical = canonicalPath(request.path);
  if ('refusal' in canonical || (!host.encodedSlash && canonical.path.includes('%2F'))) {
    const reason =
      'refusal' in canonical
        ? canonical.refusal
        : 'the path holds an encoded slash, which this host does not take';
    return { verdict: 'deny', rule: 'request spelling', reason, path: request.path };
  }
  const { overrides = [] } = request;
  const query =
    overrides.length > 0
      ? { ...request.query, method: [...valuesOf(request.query, 'method'), ...overrides] }
      : request.query;
  const method = request.method.toUpperCase();
  const judged = { ...request, method, path: canonical.path };
  const clausesOf = (each: HostPolicy): Clause[] =>
    matchingClauses(each, method, redactPlaceholders(canonical.path), query);
  const own = verdictOf(policy.input, host, judged, clausesOf(host));
  const limited = host.ceiling ? withinLimits(own, host.ceiling, judged, clausesOf(host.ceiling.host)) : own;
  return policy.input.ceilings?.length ? withinScopes(limited, policy, { ...judged, query }) : limited;
}

/** Which body could change the verdict, and so must be read: a form, for an override, or a sandbox operation. */
export function bodyToRead(
  policy: AccessPolicy,
  request: Request,
  contentType: string | undefined,
): 'form' | 'operation' | undefined {
  const isForm = /x-www-form-urlencoded/i.test(contentType ?? '');
  if (request.method.toUpperCase() !== 'POST' && !isForm) return undefined;
  const { verdict, service, effect, path } = decide(policy, request);
  const changes = (change: Partial<Request>): boolean =>
    verdict !== 'deny' && decide(policy, { ...request, ...change }).verdict !== verdict;
  // Whoever confirms an operation must be told which one it is.
  const isHeld = verdict === 'confirm' && effect === 'operation' && /\/operations$/i.test(path);
  if (isHeld || changes({ operation: 'reset' })) return 'operation';
  // Only OCAPI is known to read a multipart form's fields. Elsewhere such a body is an upload, of any size.
  const hasFields = isForm || (service === 'OCAPI' && /multipart\/form-data/i.test(contentType ?? ''));
  return hasFields && changes({ query: { method: ['DELETE'] } }) ? 'form' : undefined;
}
