// From the clauses that match a request to a decision that a person can read and act on.
import { formatAddress } from '../base/address.js';
import { EFFECTS } from '../catalog/effects.js';
import { HARMLESS_SANDBOX_OPERATIONS, SANDBOX_OPERATION } from '../catalog/b2c/sandboxes.js';
import { customerDataDenial } from './customer-data.js';
import type { Clause, Decision, HostPolicy, PolicyInput, Remedy, Request } from './model.js';
import { declareHost } from './host-remedy.js';
import { addCredential, changeRule, levelRemedy, raiseLevel } from './remedy.js';

/** What a header or a body can show a request to be, whatever its method and path say. */
const OVERRIDE = { effect: 'hidden', about: 'a method override' } as const;
const RESET = { effect: 'delete', about: 'resetting a sandbox' } as const;

const MODEL_REQUEST = {
  text: 'Declare an agent in guardrails.yaml that extends this one, and list this request too under model.requests.',
};

export function missingCredential(service: string, path: string): Decision {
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
  { level: sandboxLevel, confirm }: PolicyInput,
  host: HostPolicy,
  request: Request,
  clause: Clause,
  base: Omit<Decision, 'reason'>,
): Decision {
  const { level = sandboxLevel } = clause;
  const isReset =
    clause.operation === SANDBOX_OPERATION &&
    request.operation !== undefined &&
    !HARMLESS_SANDBOX_OPERATIONS.includes(request.operation);
  const isOverride = Boolean(request.overrides?.length);
  const unmasked = isOverride ? OVERRIDE : isReset ? RESET : undefined;
  const effect = unmasked?.effect ?? base.effect ?? 'unknown';
  const about = unmasked?.about ?? clause.about;
  const refusal = confirm && !isOverride ? 'confirm' : 'deny';
  const verdict = unmasked && level !== 'NONE' ? refusal : clause.verdict;
  const what = `this ${clause.service} request ${EFFECTS[effect].does}${about ? ` (${about})` : ''}`;
  if (verdict === 'allow') return { ...base, effect, reason: `${what}, which level ${level} allows` };
  const isBeyondRules = isOverride || (effect === 'hidden' && clause.query);
  const onB2c = (): Remedy => (isBeyondRules ? raiseLevel(effect) : levelRemedy(request, effect));
  const remedy =
    host.kind === 'extra' ? declareHost(request, EFFECTS[effect].level, { isOpen: true }) : onB2c();
  const instead = clause.operation?.instead;
  return {
    ...base,
    verdict,
    effect,
    reason: `${what}, which level ${level} ${verdict === 'confirm' ? 'allows only when confirmed' : 'does not allow'}`,
    remedy: instead ? { ...remedy, text: `${instead} ${remedy.text}` } : remedy,
  };
}

/** `clauses` are those of the host that match the request, whose path is canonical. The first decides. */
export function verdictOf(
  input: PolicyInput,
  host: HostPolicy,
  request: Request,
  clauses: Clause[],
): Decision {
  const { path } = request;
  // A host's allow rule names one method, and so does not cover a request that claims another.
  const isDisguised = host.kind === 'extra' && request.overrides?.length;
  const clause =
    (isDisguised && clauses[0]?.verdict === 'allow' && clauses.find(({ origin }) => origin === 'level')) ||
    clauses[0];
  const known = clauses.find((each) => each.service !== undefined);
  if (!clause) {
    const reason = `${request.method} ${path} is no known operation of ${formatAddress(request)}`;
    return {
      verdict: 'deny',
      rule: 'default',
      reason,
      path,
      effect: 'unknown',
      remedy: host.kind === 'model' ? MODEL_REQUEST : changeRule(undefined, request),
    };
  }
  const { verdict, rule, about } = clause;
  const base = { verdict, rule, path, service: known?.service, effect: known?.operation?.effect };
  switch (clause.origin) {
    case 'level':
      return byLevel(input, host, request, clause, base);
    case 'login':
      return missingCredential(clause.service ?? '', path);
    case 'spelling':
      return { ...base, reason: `${about} is never let through` };
    case 'customerData':
      return { ...base, ...customerDataDenial(input, clause) };
    case 'guard':
      return {
        ...base,
        reason: `${about} could get around ${rule}`,
        remedy: { text: `Send the request on its own and with its real method, or remove ${rule}.` },
      };
    default:
      if (verdict === 'allow') return { ...base, reason: `${rule} allows it` };
      return {
        ...base,
        reason:
          verdict === 'confirm'
            ? `${rule} needs a confirmation, which only the embedded sandbox can ask for`
            : `${rule} blocks it`,
        remedy: changeRule(rule, request),
      };
  }
}
