// The least change that would allow a request to a host outside B2C Commerce. It never loosens the sandbox's level,
// which would open the instance too.
import { type Address, formatAddress } from '../base/address.js';
import { type SafetyLevel, isLooser } from '../base/levels.js';
import { CODING_AGENTS } from '../catalog/agents/built-in.js';
import { EFFECTS } from '../catalog/effects.js';
import { isB2cDomain } from '../catalog/hosts.js';
import { isRequestPath } from '../catalog/own-host.js';
import { extraService } from '../catalog/services.js';
import { canonicalPath } from './canonical.js';
import { GlobSet } from './glob/glob-set.js';
import type { HostEntry, Remedy, Request } from './model.js';

/** What scripts make of a variable that is not set. */
const UNSET = /(^|\.)(undefined|null)(\.|$)|^(none|nil|nan|false)$|^[$%]/i;

export function unsetHostReason({ host }: Address): string | undefined {
  if (!UNSET.test(host)) return undefined;
  return `"${host}" is no real host: a variable is probably not set in the sandbox. Pass it with --env NAME.`;
}

function agentAdvice({ host }: Address): string {
  const agent = CODING_AGENTS.find(({ model }) => model.url.split('/')[2] === host);
  return agent
    ? `For ${agent.title}, use --agent ${agent.name}, which keeps the key outside. For another program: `
    : '';
}

export function allowHost(address: Address): Remedy {
  const unset = unsetHostReason(address);
  if (unset) return { text: unset };
  const allowHost = formatAddress(address);
  const text = isB2cDomain(address.host)
    ? `Configure this B2C host and a credential for it. To reach it without one, add --allow-host ${allowHost}.`
    : `${agentAdvice(address)}Add --allow-host ${allowHost}.`;
  return { text, allowHost };
}

/** The level that a request needs on an extra host, where only its method and path tell. */
export function levelOnExtraHost(request: Request): SafetyLevel | undefined {
  const known = extraService(request).operations.find(
    ({ methods, paths }) =>
      methods.includes(request.method.toUpperCase()) && new GlobSet(paths).match(request.path).length > 0,
  );
  return known && EFFECTS[known.effect].level;
}

/** An item of `hosts` in guardrails.yaml, on one line. Items for one host add up. */
export function formatHostEntry({ host, level, allow }: HostEntry): string {
  const rules = allow?.map(({ method, path }) => `{ method: ${method}, path: ${JSON.stringify(path)} }`);
  const keys = [
    `host: ${JSON.stringify(host)}`,
    level && `level: ${level}`,
    rules && `allow: [${rules.join(', ')}]`,
  ];
  return `- { ${keys.filter(Boolean).join(', ')} }`;
}

/** An allow rule or, where none can name the request, a level for that host alone. A closed host opens no further than it must. */
function hostEntryFor(request: Request, needed: SafetyLevel, { isOpen }: { isOpen: boolean }): HostEntry {
  const host = formatAddress(request);
  const canonical = canonicalPath(request.path);
  const path = 'path' in canonical ? canonical.path : '';
  if (request.overrides?.length || path.includes('*') || !isRequestPath(path)) return { host, level: needed };
  return {
    host,
    ...(!isOpen && { level: 'READ_ONLY' }),
    allow: [{ method: request.method.toUpperCase(), path }],
  };
}

export function declareHost(request: Request, needed: SafetyLevel, state: { isOpen: boolean }): Remedy {
  const hostEntry = hostEntryFor(request, needed, state);
  const lines = `hosts:\n  ${formatHostEntry(hostEntry)}`;
  return {
    text: `${agentAdvice(request)}Add this to .openshell/guardrails.yaml, below its hosts if it has some:\n${lines}`,
    hostEntry,
  };
}

/** For a closed host that `--allow-host` could open. The flag will do if the level allows the request there. */
export function openHost(request: Request, level: SafetyLevel): Remedy {
  const flag = allowHost(request);
  const needed = levelOnExtraHost(request);
  if (!flag.allowHost || !needed || !isLooser(needed, level)) return flag;
  if (isB2cDomain(request.host)) return { text: 'Configure this B2C host and a credential for it.' };
  return { ...flag, ...declareHost(request, needed, { isOpen: false }) };
}
