// The least change that would allow a denied request.
import { type Address, formatAddress } from '../address.js';
import { EFFECTS, type Effect } from '../b2c/effects.js';
import { METHODS } from '../b2c/operation.js';
import type { SafetyRule } from '../safety.js';
import type { Remedy, Request } from './model.js';

const JOB_START =
  /^(?:(?:\/s\/[^/]+)?\/dw\/data\/[^/]+|\/operation\/jobs\/[^/]+\/organizations\/[^/]+)\/jobs\/([^/]+)\/executions$/;

/** Escapes a canonical path for minimatch, whose other special characters are percent-encoded there. */
const literal = (text: string): string => text.replace(/[*()]|^!/g, '\\$&');

/** The narrowest rule for a request with a canonical path. The time stamp of the CLI's archives differs on each run. */
function ruleFor({ method, path }: Request): SafetyRule {
  const job = method === 'POST' && path.includes('/dw/') ? JOB_START.exec(path)?.[1] : undefined;
  if (job) return { job: literal(job), action: 'allow' };
  return { method, path: literal(path).replace(/(?<=-)\d{13}(?=\.zip$)/, '?'.repeat(13)), action: 'allow' };
}

export function allowHost(address: Address): Remedy {
  const allowHost = formatAddress(address);
  return { text: `Add --allow-host ${allowHost}.`, allowHost };
}

export function addCredential(service: string): Remedy {
  const keys = service.startsWith('Managed Runtime')
    ? 'mrt-api-key'
    : service === 'Debugger'
      ? 'username and password'
      : 'client-id and client-secret';
  return { text: `Configure ${keys}.` };
}

export function raiseLevel(effect: Effect): Remedy {
  const { level } = EFFECTS[effect];
  return { text: `Use --safety-level ${level}.`, level };
}

export function levelRemedy(request: Request, effect: Effect): Remedy {
  const rule = ruleFor(request);
  const { level } = EFFECTS[effect];
  return {
    text: `Add the Safety Mode rule ${JSON.stringify(rule)}, or use --safety-level ${level}.`,
    rule,
    level,
  };
}

/** An allow rule, to stand before the rule that decided, if one did. */
export function changeRule(decider: string | undefined, request: Request): Remedy | undefined {
  if (!METHODS.some((method) => method === request.method)) return undefined;
  const rule = ruleFor(request);
  return {
    text: `Add the Safety Mode rule ${JSON.stringify(rule)}${decider ? ` before ${decider}` : ''}.`,
    rule,
  };
}
