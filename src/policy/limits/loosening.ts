// What one set of limits allows that another did not. It serves the consent to a changed file, and `policy diff`.
import { isLooser } from '../../base/levels.js';
import type { Ceiling, LimitKey } from '../../config/guardrails/types.js';
import { nameShapes } from '../glob/from-minimatch.js';
import { subtractShapes } from '../glob/shape.js';
import { describeRule } from '../rules.js';
import { customerDataLimit, levelLimit, limitsOn } from './ceilings.js';

/** One thing that an entry demands. `isKeptBy` tells whether other entries, taken together, demand it too. */
export interface Demand {
  what: string;
  source: string;
  isKeptBy: (ceilings: Ceiling[]) => boolean;
}

/** Whether all that `inner` matches is matched by `outer`. In doubt it is not. */
function covers(outer: string, inner: string): boolean {
  const [outers, inners] = [outer, inner].map((pattern) => pattern.toLowerCase().split('/')) as [
    string[],
    string[],
  ];
  return inners.every(
    (part, index) =>
      subtractShapes(nameShapes(part).shapes, nameShapes(outers[index] ?? '').shapes)?.length === 0,
  );
}

const LISTS = {
  extraHosts: 'extra hosts',
  codeVersions: 'writes to code versions',
  mrtEnvironments: 'writes to Managed Runtime',
  sandboxes: 'writes to on-demand sandboxes',
} as const;

export function demandsOf(ceiling: Ceiling): Demand[] {
  const demands: Demand[] = [];
  const add = (
    key: LimitKey,
    what: string,
    isKeptBy: Demand['isKeptBy'],
    source = ceiling.sources[key],
  ): void => void demands.push({ what, source: source ?? ceiling.source, isKeptBy });

  const level = levelLimit([ceiling])?.value;
  if (level)
    add('level', `level ${level} at most`, (others) => !isLooser(levelLimit(others)?.value ?? 'NONE', level));
  const mode = customerDataLimit([ceiling])?.value;
  if (mode)
    add('customerData', `customer data: ${mode}`, (others) =>
      [mode, 'block'].includes(customerDataLimit(others)?.value ?? ''),
    );
  if (ceiling.undo)
    add('undo', 'only writes that can be undone', (others) => limitsOn(others, 'undo').length > 0);
  for (const [index, rule] of (ceiling.rules ?? []).entries()) {
    const equals = [describeRule(rule), describeRule({ ...rule, action: 'block' })];
    const isKeptBy = (others: Ceiling[]): boolean =>
      others.some(({ rules = [] }) => rules.some((other) => equals.includes(describeRule(other))));
    add('rules', describeRule(rule), isKeptBy, ceiling.ruleSources?.[index]);
  }
  for (const key of Object.keys(LISTS) as (keyof typeof LISTS)[]) {
    const allowed = ceiling[key];
    if (!allowed) continue;
    const isWithin = (pattern: string): boolean => allowed.some((outer) => covers(outer, pattern));
    add(key, `${LISTS[key]}: ${allowed.length > 0 ? `only ${allowed.join(', ')}` : 'none'}`, (others) =>
      limitsOn(others, key).some(({ value }) => value.every(isWithin)),
    );
  }
  return demands;
}

export function describeInstances(instances: readonly string[] | undefined): string {
  return instances?.join(', ') ?? 'every instance';
}

/** Each demand of `before` that `after` does not make, with the instances for which it is lost. */
export function lostLimits(before: readonly Ceiling[], after: readonly Ceiling[]): string[] {
  const lost = before.flatMap((ceiling) =>
    demandsOf(ceiling).flatMap(({ what, isKeptBy }) => {
      const isLostFor = (pattern: string): boolean =>
        !isKeptBy(
          after.filter(({ instances }) => instances?.some((outer) => covers(outer, pattern)) ?? true),
        );
      const instances = (ceiling.instances ?? ['*']).filter(isLostFor);
      return instances.length > 0 ? `"${what}" for ${describeInstances(ceiling.instances && instances)}` : [];
    }),
  );
  return [...new Set(lost)];
}
