// Anyone who can write to a project can change its configuration. This finds what such a change would gain.
import { type Address, formatAddress, isAmong } from '../base/address.js';
import { SERVICES, SETTINGS, type SettingName } from '../catalog/entries.js';
import { servicesOf } from '../catalog/services.js';
import { flag } from '../config/variables.js';
import { type SafetyRule, isLooser } from '../base/levels.js';
import { isOpen } from '../policy/hosts.js';
import type { PolicyInput } from '../policy/model.js';
import { describeRule } from '../policy/rules.js';
import { secretBindings } from '../policy/secrets.js';
import { customerDataChanges } from './customer-data.js';
import { declaredQuestions } from './declared.js';
import type { Choices } from './model.js';

/** The settings that name a host or the tenant. */
const DESTINATIONS = ['tenantId', ...SERVICES.flatMap(({ host }) => host.settings ?? [])] as SettingName[];

/** The last input, as if it had had what this run's flags ask for. */
function withRequested(last: PolicyInput, next: PolicyInput, flags: Choices): PolicyInput {
  const flagged = DESTINATIONS.filter((name) => flag(flags, ...(SETTINGS[name].flags ?? []))).map(
    (name) => [name, next.settings[name]] as const,
  );
  return {
    ...last,
    settings: { ...last.settings, ...Object.fromEntries(flagged) },
    level: flags.safetyLevel ?? last.level,
    extraHosts: [...last.extraHosts, ...(flags.allowHost ?? [])],
    // Those of a trusted file need no consent, and those of the project's file have questions of their own.
    ownHosts: next.ownHosts,
    model: flags.agent ? next.model : last.model,
  };
}

function movedSecrets(last: PolicyInput, next: PolicyInput): string[] {
  const before = secretBindings(last);
  return secretBindings(next).flatMap((binding) => {
    const earlier = before.filter(({ variable }) => variable === binding.variable);
    if (isAmong(binding, earlier)) return [];
    const was = [...new Set(earlier.map(formatAddress))].join(', ');
    return `${binding.variable} would go to ${formatAddress(binding)}${was ? `; last time it went to ${was}` : ', and was not used last time'}`;
  });
}

function openHosts(input: PolicyInput): Address[] {
  const services = servicesOf(input.settings).filter((service) => isOpen(service, input));
  return [
    ...services.flatMap((service) => service.addresses),
    ...input.extraHosts,
    ...(input.model?.endpoints ?? []),
  ];
}

/** A rule can gain something by being new and permissive, by being gone, or by overtaking a stricter one. */
function loosenedRules(last: readonly SafetyRule[], next: readonly SafetyRule[]): string[] {
  const before = last.map(describeRule);
  const after = next.map(describeRule);
  const strictness = (rule: string): number =>
    ['allow', 'confirm', 'block'].findIndex((action) => rule.startsWith(action));
  const added = after.filter((rule) => strictness(rule) < 2 && !before.includes(rule));
  const removed = before.filter((rule) => strictness(rule) > 0 && !after.includes(rule));
  const moved = after.filter((rule) =>
    before
      .slice(0, Math.max(0, before.indexOf(rule)))
      .some((other) => strictness(other) > strictness(rule) && after.indexOf(other) > after.indexOf(rule)),
  );
  return [
    ...added.map((rule) => `The Safety Mode rule "${rule}" is new`),
    ...removed.map((rule) => `The Safety Mode rule "${rule}" is gone`),
    ...moved.map((rule) => `The Safety Mode rule "${rule}" now comes before a stricter one`),
  ];
}

/** What to show, and get consent for, before a real run. `last` is what the sandbox ran with last time, if it has. */
export function unrequestedChanges(
  last: PolicyInput | undefined,
  next: PolicyInput,
  flags: Choices,
  packageJsonHosts: readonly string[],
): string[] {
  const declared = declaredQuestions(last, next);
  if (!last) {
    const named = packageJsonHosts.map(
      (host) => `package.json names the host ${host}, which would receive a secret or a token`,
    );
    return [...named, ...declared];
  }
  const known = withRequested(last, next, flags);
  const reached = openHosts(known);
  const { tenantId } = next.settings;
  const changes = [
    ...declared,
    ...movedSecrets(known, next),
    ...openHosts(next).flatMap((host) =>
      isAmong(host, reached) ? [] : `${formatAddress(host)} would be reachable`,
    ),
    isLooser(next.level, known.level) && `The level would go from ${last.level} to ${next.level}`,
    next.confirm &&
      !last.confirm &&
      next.level !== 'NONE' &&
      'What the level refuses would become a question',
    tenantId && tenantId !== known.settings.tenantId && `SCAPI writes would be for the tenant ${tenantId}`,
    ...loosenedRules(last.rules, next.rules),
    ...customerDataChanges(last, next, flags),
  ];
  return [...new Set(changes.filter((change) => typeof change === 'string'))];
}
