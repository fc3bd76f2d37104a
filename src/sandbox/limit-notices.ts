// What a user should hear, or agree to, about limits: that there is none, that one is idle, or that one is gone.
import { isB2cDomain } from '../catalog/hosts.js';
import type { Instance } from '../config/types.js';
import { appliesTo, matchesPattern } from '../policy/limits/ceilings.js';
import { demandsOf, lostLimits } from '../policy/limits/loosening.js';
import type { PolicyInput } from '../policy/model.js';
import type { Remembered } from './model.js';

const LIVE_NAME = /(^|[._-])(production|prod|prd|staging|stg)\d*([._:-]|$)/i;

/** Whether a hostname or a tenant looks like production or staging. */
export function looksLive(name: string): boolean {
  return LIVE_NAME.test(name);
}

export function unlimitedWarnings({ knownAs }: Instance, input: PolicyInput): string[] {
  const { extraHosts, ceilings = [], otherCeilings = [] } = input;
  const unlimited = extraHosts
    .map(({ host }) => host)
    .filter((host) => isB2cDomain(host) && !otherCeilings.some((ceiling) => appliesTo(ceiling, [host])));
  const name = [...knownAs, ...unlimited].find(looksLive);
  const mayWrite =
    input.level !== 'READ_ONLY' || input.confirm || input.rules.some(({ action }) => action !== 'block');
  if (!name || !mayWrite || ceilings.flatMap(demandsOf).length > 0) return [];
  return [
    `${name} looks like production or staging, and this sandbox may write to it. Run \`b2c policy init\` to set a limit that no flag can loosen.`,
  ];
}

/** A slip in a pattern would leave an instance without its limit. The other files are for many projects. */
export function idlePatternWarnings({ knownAs, othersKnownAs, guardrails }: Instance): string[] {
  const names = [...knownAs, ...othersKnownAs];
  return guardrails.ceilings.flatMap(({ owner, instances = [], sources }) =>
    instances
      .filter((pattern) => owner === 'team' && !names.some((name) => matchesPattern(pattern, name)))
      .map(
        (pattern) =>
          `${sources.instances}: "${pattern}" matches no hostname or tenant of this project's instances.`,
      ),
  );
}

/** The limits that the team's file had last time, and that no file has now. */
export function loosenedLimits({ teamLimits = [] }: Remembered, { guardrails }: Instance): string[] {
  return lostLimits(teamLimits, guardrails.ceilings).map(
    (limit) => `.openshell/guardrails.yaml no longer has the limit ${limit}`,
  );
}
