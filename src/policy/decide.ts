// The specification of what a sandbox may do. The OpenShell policy is compiled from the same clauses.
import { type Address, formatAddress, sameAddress } from '../address.js';
import { EFFECTS, type Effect } from '../b2c/effects.js';
import { HARMLESS_SANDBOX_OPERATIONS, SANDBOX_OPERATION } from '../b2c/platform.js';
import { servicesOf } from '../b2c/services.js';
import { canonicalPath, redactPlaceholders, valuesOf } from './canonical.js';
import { matchingClauses } from './match.js';
import type { AccessPolicy, Clause, Decision, HostPolicy, Request } from './model.js';
import { addCredential, allowHost, changeRule, levelRemedy, raiseLevel } from './remedy.js';

function hostAt(policy: AccessPolicy, address: Address): HostPolicy | undefined {
  const host = address.host.toLowerCase();
  return policy.addresses.find((each) => each.host === host && each.port === address.port);
}

const allServices = new WeakMap<AccessPolicy, ReturnType<typeof servicesOf>>();

/** Whether a connection may be opened at all. */
export function decideConnection(policy: AccessPolicy, address: Address): Decision {
  const name = formatAddress(address);
  if (hostAt(policy, address))
    return { verdict: 'allow', rule: 'host list', reason: `${name} is in the policy`, path: '' };
  if (!allServices.has(policy)) allServices.set(policy, servicesOf(policy.input.settings));
  const closed = allServices
    .get(policy)
    ?.find(({ addresses }) => addresses.some((other) => sameAddress(address, other)));
  if (closed) return missingCredential(closed.name, '');
  return {
    verdict: 'deny',
    rule: 'host list',
    reason: `${name} is not in the policy`,
    path: '',
    remedy: allowHost(address),
  };
}

function missingCredential(service: string, path: string): Decision {
  const reason = `${service} is closed, as no credential for it is configured`;
  return {
    verdict: 'deny',
    rule: 'missing credential',
    reason,
    path,
    service,
    remedy: addCredential(service),
  };
}

function byLevel(
  policy: AccessPolicy,
  request: Request,
  clause: Clause,
  base: Omit<Decision, 'reason'>,
): Decision {
  const { level, confirm } = policy.input;
  const isReset =
    clause.operation === SANDBOX_OPERATION &&
    request.operation !== undefined &&
    !HARMLESS_SANDBOX_OPERATIONS.includes(request.operation);
  const isOverride = Boolean(request.overrides?.length);
  const effect: Effect = isOverride ? 'hidden' : isReset ? 'delete' : (base.effect ?? 'unknown');
  const about = isOverride ? 'a method override' : isReset ? 'resetting a sandbox' : clause.about;
  const refusal = confirm && !isOverride ? 'confirm' : 'deny';
  const verdict = (isReset || isOverride) && level !== 'NONE' ? refusal : clause.verdict;
  const what = `this ${clause.service} request ${EFFECTS[effect].does}${about ? ` (${about})` : ''}`;
  if (verdict === 'allow') return { ...base, effect, reason: `${what}, which level ${level} allows` };
  const isExtra = hostAt(policy, request)?.kind === 'extra';
  return {
    ...base,
    verdict,
    effect,
    reason: `${what}, which level ${level} ${verdict === 'confirm' ? 'allows only when confirmed' : 'does not allow'}`,
    remedy:
      isExtra || isOverride || (clause.query && effect === 'hidden')
        ? raiseLevel(effect)
        : levelRemedy({ ...request, path: base.path }, effect),
  };
}

function explain(policy: AccessPolicy, request: Request, path: string, clauses: Clause[]): Decision {
  const [clause] = clauses;
  const known = clauses.find((each) => each.service !== undefined);
  if (!clause) {
    const reason = `${request.method} ${path} is no known operation of ${formatAddress(request)}`;
    return {
      verdict: 'deny',
      rule: 'default',
      reason,
      path,
      effect: 'unknown',
      remedy: changeRule(undefined, { ...request, path }),
    };
  }
  const { verdict, rule, about } = clause;
  const base = { verdict, rule, path, service: known?.service, effect: known?.operation?.effect };
  switch (clause.origin) {
    case 'level':
      return byLevel(policy, request, clause, base);
    case 'login':
      return missingCredential(clause.service ?? '', path);
    case 'spelling':
      return { ...base, reason: `${about} is never let through` };
    case 'guard':
      return {
        ...base,
        reason: `${about} could get around ${rule}`,
        remedy: { text: 'Send the request with its real method, on its own.' },
      };
    default:
      if (verdict === 'allow') return { ...base, reason: `${rule} allows it` };
      return {
        ...base,
        reason:
          verdict === 'confirm'
            ? `${rule} needs a confirmation, which only the embedded sandbox can ask for`
            : `${rule} blocks it`,
        remedy: changeRule(rule, { ...request, path }),
      };
  }
}

export function decide(policy: AccessPolicy, request: Request): Decision {
  const host = hostAt(policy, request);
  if (!host) return { ...decideConnection(policy, request), path: request.path };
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
  const clauses = matchingClauses(host, method, redactPlaceholders(canonical.path), query);
  return explain(policy, { ...request, method }, canonical.path, clauses);
}

/** Which body must be read before `decide` can judge this request: a form that may hold an override, or a sandbox operation. */
export function bodyToRead(
  policy: AccessPolicy,
  request: Request,
  contentType: string | undefined,
): 'form' | 'operation' | undefined {
  if (request.method.toUpperCase() !== 'POST') return undefined;
  const { verdict, service } = decide(policy, request);
  if (verdict === 'deny') return undefined;
  if (decide(policy, { ...request, operation: 'reset' }).verdict !== verdict) return 'operation';
  const isForm = /x-www-form-urlencoded|multipart\/form-data/i.test(contentType ?? '');
  const matters =
    isForm &&
    service === 'OCAPI' &&
    decide(policy, { ...request, overrides: ['DELETE'] }).verdict !== verdict;
  return matters ? 'form' : undefined;
}
