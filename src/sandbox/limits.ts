// Holds what a run asks for within the limits: a flag above one is an error, and anything else yields with a notice.
import { type Address, formatAddress, isAmong } from '../base/address.js';
import { UsageError } from '../base/errors.js';
import { isLooser } from '../base/levels.js';
import type { Ceiling } from '../config/guardrails/types.js';
import { hostLimit, levelLimit, limitsOn } from '../policy/limits/ceilings.js';
import type { ChosenLevel } from './level.js';
import type { BackendChoices, Choices } from './model.js';
import type { OwnHost } from '../catalog/own-host.js';

export class AboveLimit extends UsageError {}

/** `flag` is as it was typed, and `limit` says what the limit allows. */
export function aboveLimit(flag: string, limit: string, source: string): UsageError {
  return new AboveLimit(
    `${flag} is above a limit: ${source} allows ${limit}.`,
    'No flag loosens a limit. Stay within it, or ask whoever keeps that file.',
  );
}

export function limitedLevel(
  chosen: ChosenLevel,
  ceilings: Ceiling[],
  { safetyLevel }: Choices,
): ChosenLevel {
  const limit = levelLimit(ceilings);
  if (!limit || !isLooser(chosen.level, limit.value)) return chosen;
  if (safetyLevel) throw aboveLimit(`--safety-level ${safetyLevel}`, `${limit.value} at most`, limit.source);
  const from = chosen.source ? ` from ${chosen.level}` : '';
  const notice = `The level is lowered${from} to ${limit.value}, the limit in ${limit.source}.`;
  return { level: limit.value, source: limit.source, warnings: [notice] };
}

/** A limit is on the whole sandbox, so it also lowers a host's own level. */
export function limitedOwnHosts(
  hosts: readonly OwnHost[],
  ceilings: Ceiling[],
  warnings: string[],
): OwnHost[] {
  const limit = levelLimit(ceilings);
  return limitedHosts(hosts, ceilings, {}, warnings).map((host) => {
    if (!limit || !host.level || !isLooser(host.level, limit.value)) return host;
    warnings.push(
      `The level of ${formatAddress(host)} is lowered to ${limit.value}, the limit in ${limit.source}.`,
    );
    return { ...host, level: limit.value };
  });
}

export function limitedHosts<Host extends Address>(
  hosts: readonly Host[],
  ceilings: Ceiling[],
  { allowHost = [] }: Choices,
  warnings: string[],
): Host[] {
  return hosts.filter((host) => {
    const limit = hostLimit(ceilings, host);
    if (!limit) return true;
    const allowed = limit.value.length > 0 ? `only ${limit.value.join(', ')}` : 'no extra host';
    if (isAmong(host, allowHost))
      throw aboveLimit(`--allow-host ${formatAddress(host)}`, allowed, limit.source);
    warnings.push(`${formatAddress(host)} stays closed: the limit in ${limit.source} allows ${allowed}.`);
    return false;
  });
}

/**
 * The limits that follow from `undo: required`. Only our own proxy sees a write in time to keep what it replaces, so
 * under OpenShell alone no write can be undone, and none passes.
 */
export function undoLimits(
  ceilings: Ceiling[],
  { undo, backend, safetyLevel = 'READ_ONLY' }: BackendChoices,
  warnings: string[],
): Ceiling[] {
  const source = limitsOn(ceilings, 'undo')[0]?.source;
  if (!source) return [];
  if (undo === false) throw aboveLimit('--no-undo', 'only writes that can be undone', source);
  if (backend !== 'openshell' || levelLimit(ceilings)?.value === 'READ_ONLY') return [];
  const cause = `OpenShell alone cannot undo a write, so the limit "undo: required" in ${source} makes it READ_ONLY.`;
  const advice = 'To write, set the sandbox up with --broker and a --safety-level, or use `b2c agent run`.';
  if (safetyLevel !== 'READ_ONLY')
    throw new AboveLimit(`--safety-level ${safetyLevel} is above a limit. ${cause}`, advice);
  warnings.push(`${cause} ${advice}`);
  return [{ level: 'READ_ONLY', source, sources: {} }];
}
