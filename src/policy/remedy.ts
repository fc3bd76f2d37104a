// The least change that would allow a denied request to B2C Commerce.
import { EFFECTS, type Effect } from '../catalog/effects.js';
import { CREDENTIALS, SERVICES } from '../catalog/entries.js';
import { METHODS } from '../catalog/operation.js';
import type { SafetyRule } from '../base/levels.js';
import { kebabCase } from '../base/text.js';
import { excessOf } from './glob/from-minimatch.js';
import type { Remedy, Request } from './model.js';

const JOB_START =
  /^(?:(?:\/s\/[^/]+)?\/dw\/data\/[^/]+|\/operation\/jobs\/[^/]+\/organizations\/[^/]+)\/jobs\/([^/]+)\/executions$/;

/** Escapes a canonical path for minimatch, whose other special characters are percent-encoded there. */
const literal = (text: string): string => text.replace(/[*()]|^!/g, '\\$&');

/** In the names of the CLI's archives. It differs on each run. */
const TIME_STAMP = /(?<=-)\d{13}(?=(-xml|-assets)?(-\d+)?\.zip$)|(?<=\/)\d{8}T\d{9}(?=Z_export\.zip$)/;

/** The narrowest rule for a request with a canonical path, unless no rule can hold that path. */
function ruleFor({ method, path }: Request): SafetyRule | undefined {
  if (excessOf(literal(path))) return undefined;
  const job = method === 'POST' && path.includes('/dw/') ? JOB_START.exec(path)?.[1] : undefined;
  if (job) return { job: literal(job), action: 'allow' };
  return {
    method,
    path: literal(path).replace(TIME_STAMP, (stamp) => stamp.replace(/\d/g, '?')),
    action: 'allow',
  };
}

export function addCredential(service: string): Remedy {
  const [login] = SERVICES.find(({ name }) => name === service)?.logins ?? [];
  const { user, name } = CREDENTIALS.find((credential) => credential.login === login) ?? {};
  const keys = [user, name].flatMap((field) => (field ? kebabCase(field) : []));
  return { text: `Configure ${keys.join(' and ')}.` };
}

export function raiseLevel(effect: Effect): Remedy {
  const { level } = EFFECTS[effect];
  return { text: `Use --safety-level ${level}.`, level };
}

export function levelRemedy(request: Request, effect: Effect): Remedy {
  const rule = ruleFor(request);
  if (!rule) return raiseLevel(effect);
  const { level } = EFFECTS[effect];
  return {
    text: `Add the Safety Mode rule ${JSON.stringify(rule)}, or use --safety-level ${level}.`,
    rule,
    level,
  };
}

/** An allow rule, to stand before the rule that decided, if one did. */
export function changeRule(decider: string | undefined, request: Request): Remedy | undefined {
  const rule = ruleFor(request);
  if (!rule || !METHODS.some((method) => method === request.method)) return undefined;
  return {
    text: `Add the Safety Mode rule ${JSON.stringify(rule)}${decider ? ` before ${decider}` : ''}.`,
    rule,
  };
}
