// What the limits of all guardrails files come to. They only tighten: every entry applies, and the strictest wins.
import { type Address, hostAndPort } from '../../base/address.js';
import {
  CUSTOMER_DATA_MODES,
  type CustomerDataMode,
  SAFETY_LEVELS,
  type SafetyLevel,
  type SafetyRule,
} from '../../base/levels.js';
import type { Ceiling, LimitKey, Sourced } from '../../config/guardrails/types.js';
import { matchesName, nameShapes } from '../glob/from-minimatch.js';

type Ceilings = readonly Ceiling[] | undefined;

/** Whether a pattern of a limit covers a name, whatever the letter case. `*` crosses dots, but no slash. */
export function matchesPattern(pattern: string, name: string): boolean {
  const [patterns, names] = [pattern, name].map((text) => text.toLowerCase().split('/')) as [
    string[],
    string[],
  ];
  return (
    patterns.length === names.length &&
    patterns.every((part, index) => matchesName(nameShapes(part).shapes, names[index] ?? ''))
  );
}

/** Whether an entry is for an instance that goes by these names. */
export function appliesTo({ instances }: Pick<Ceiling, 'instances'>, names: readonly string[]): boolean {
  return instances?.some((pattern) => names.some((name) => matchesPattern(pattern, name))) ?? true;
}

/** Every limit that is set on a key, each with its file and line. All of them must be met. */
export function limitsOn<Key extends LimitKey>(
  ceilings: Ceilings,
  key: Key,
): Sourced<NonNullable<Ceiling[Key]>>[] {
  return (ceilings ?? []).flatMap((ceiling) => {
    const value = ceiling[key];
    return value === undefined ? [] : [{ value, source: ceiling.sources[key] ?? ceiling.source }];
  });
}

/** The first limit on a list of patterns that leaves this name out. */
export function limitExcluding(
  ceilings: Ceilings,
  key: 'codeVersions' | 'mrtEnvironments' | 'sandboxes' | 'extraHosts',
  ...spellings: string[]
): Sourced<string[]> | undefined {
  return limitsOn(ceilings, key).find(({ value }) => !appliesTo({ instances: value }, spellings));
}

/** The limit that keeps this extra host closed. A pattern without a port covers every port. */
export function hostLimit(ceilings: Ceilings, address: Address): Sourced<string[]> | undefined {
  return limitExcluding(ceilings, 'extraHosts', address.host, hostAndPort(address));
}

function firstIn<Value>(order: readonly Value[], limits: Sourced<Value>[]): Sourced<Value> | undefined {
  return order.flatMap((value) => limits.filter((limit) => limit.value === value))[0];
}

/** The strictest limit on the level, unless that is NONE. */
export function levelLimit(ceilings: Ceilings): Sourced<SafetyLevel> | undefined {
  return firstIn(SAFETY_LEVELS.slice(0, -1), limitsOn(ceilings, 'level'));
}

/** The strictest limit on customer data, unless that is `allow`. */
export function customerDataLimit(ceilings: Ceilings): Sourced<CustomerDataMode> | undefined {
  return firstIn(CUSTOMER_DATA_MODES.slice(0, -1), limitsOn(ceilings, 'customerData'));
}

/** The rules of all limits, each with its file and line. A block comes before any confirmation. */
export function limitRules(ceilings: readonly Ceiling[] = []): { rule: SafetyRule; source: string }[] {
  const all = ceilings.flatMap(({ rules = [], ruleSources, source }) =>
    rules.map((rule, index) => ({ rule, source: ruleSources?.[index] ?? source })),
  );
  return ['block', 'confirm'].flatMap((action) => all.filter(({ rule }) => rule.action === action));
}
