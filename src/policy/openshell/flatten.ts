// Turns clauses, of which the first match wins, into OpenShell's allow and deny rules, of which a denial always wins.
import { METHODS } from '../../catalog/operation.js';
import { memoize } from '../../base/memoize.js';
import { renderShapes } from '../glob/render.js';
import { type Shape, shapesOf, shapesOverlap, subtractShapes } from '../glob/shape.js';
import type { Clause } from '../model.js';

/** One rule for OpenShell, and the clause that it comes from. */
export interface FlatRule {
  clause: Clause;
  method: string;
  path: string;
}

export interface Flattened {
  allow: FlatRule[];
  deny: FlatRule[];
  /** Where a refusal could not be kept off what an earlier clause allows. */
  losses: { allowed: Clause; refused: Clause }[];
}

/** One path of a clause. `cut` is what is left of it, once part has been taken out. */
interface Region {
  clause: Clause;
  path: string;
  cut?: Shape[];
}

const whole = ({ path }: Region): Shape[] => shapesOf(path);
const remaining = (region: Region): Shape[] => region.cut ?? whole(region);
const allows = ({ clause }: Region): boolean => clause.verdict === 'allow';

const literalStart = memoize((path: string): string => path.slice(0, path.search(/[*?[{\\]|$/)));

/** Compares the globs' texts first, which settles most pairs and keeps each run's start short. */
export const pathsMeet = memoize((a: string) =>
  memoize((b: string): boolean => {
    if (!literalStart(a).startsWith(literalStart(b)) && !literalStart(b).startsWith(literalStart(a)))
      return false;
    return isBelow(a, b) || isBelow(b, a) || shapesOverlap(shapesOf(a), shapesOf(b));
  }),
);

/** Whether a request could match this clause and one of the others. */
export function meetsAny({ methods, paths }: Clause, others: readonly Clause[]): boolean {
  return others.some(
    (other) =>
      other.methods.some((method) => methods.includes(method)) &&
      other.paths.some((path) => paths.some(pathsMeet(path))),
  );
}

/** Whether a glob's text shows that it lies within another. */
export function isBelow(inner: string, outer: string): boolean {
  return inner === outer || (outer.endsWith('/**') && inner.startsWith(outer.slice(0, -2)));
}

const meet = (a: Region, b: Region): boolean => pathsMeet(a.path)(b.path);
const isWithin = (inner: Region, outer: Region): boolean =>
  (!outer.clause.query || outer.clause.query === inner.clause.query) &&
  !outer.cut &&
  isBelow(inner.path, outer.path);

/** Leaves out what a later permission repeats, where no refusal stands between the two. */
function withoutRepeats(regions: readonly Region[]): Region[] {
  return regions.filter((region, index) => {
    if (!allows(region)) return true;
    const later = regions.slice(index + 1);
    const cover = later.findIndex((other) => allows(other) && isWithin(region, other));
    return cover < 0 || later.slice(0, cover).some((other) => !allows(other) && meet(region, other));
  });
}

/**
 * One method's regions. A refusal matters only against later permissions, and must spare earlier ones. It becomes
 * a deny rule with the earlier ones cut out or, if that is unreadable or impossible, is itself cut out of the later ones.
 * `mustDeny` rules out the second way, for a method that another method's rules allow too.
 */
function flattenMethod(all: readonly Region[], mustDeny: boolean, losses: Flattened['losses']): Region[] {
  const regions = withoutRepeats(all);
  const denials: Region[] = [];
  for (const [index, refusal] of regions.entries()) {
    if (allows(refusal) || denials.some((denial) => isWithin(refusal, denial))) continue;
    const clashes = (other: Region): boolean =>
      allows(other) && other.cut?.length !== 0 && meet(refusal, other);
    const after = regions.slice(index + 1);
    if (!mustDeny && !after.findLast(clashes)) continue;
    const earlier = regions.slice(0, index).filter(clashes);
    if (earlier.length === 0) {
      denials.push(refusal);
      continue;
    }

    const later = after.filter(clashes);
    const canTrim = !mustDeny && !refusal.clause.query;
    const trimmed = canTrim
      ? later.map((other) => subtractShapes(remaining(other), whole(refusal)))
      : [undefined];
    // The level's many exceptions would make a deny rule unreadable, and so would one that nothing is left for.
    const prefersTrim =
      earlier.some(({ clause }) => clause.origin === 'level') || trimmed.every((cut) => cut?.length === 0);
    const isTrimmable = !trimmed.includes(undefined);
    const spared = isTrimmable && prefersTrim ? undefined : spare(refusal, earlier);
    if (spared && (spared.lost.length === 0 || !isTrimmable)) {
      denials.push({ ...refusal, cut: spared.shapes });
      losses.push(...spared.lost.map(({ clause }) => ({ allowed: clause, refused: refusal.clause })));
    } else later.forEach((other, at) => (other.cut = trimmed[at]));
  }
  return [...regions.filter(allows), ...denials];
}

/** Cuts out of a refusal those earlier permissions that can be. The rest are lost. */
function spare(refusal: Region, earlier: readonly Region[]): { shapes: Shape[]; lost: Region[] } {
  let shapes = whole(refusal);
  const failed = earlier.filter((other) => {
    const cut = other.clause.query ? undefined : subtractShapes(shapes, whole(other));
    shapes = cut ?? shapes;
    return !cut;
  });
  return { shapes, lost: failed.filter((other) => shapesOverlap(shapes, whole(other))) };
}

export function flatten(clauses: readonly Clause[]): Flattened {
  const result: Flattened = { allow: [], deny: [], losses: [] };
  const regionsFor = (method: string): Region[] =>
    clauses
      .filter(({ methods }) => methods.includes(method))
      .flatMap((clause) => clause.paths.map((path) => ({ clause, path })));
  // OpenShell applies a GET rule to HEAD too, so HEAD needs rules of its own only if a clause names it alone.
  const headOnly = clauses.filter(({ methods }) => methods.includes('HEAD') && !methods.includes('GET'));
  for (const method of METHODS) {
    if (method === 'HEAD' && headOnly.length === 0) continue;
    const regions = flattenMethod(regionsFor(method), method === 'HEAD', result.losses);
    for (const region of regions) {
      const paths = region.cut ? renderShapes(region.cut) : [region.path];
      result[allows(region) ? 'allow' : 'deny'].push(
        ...paths.map((path) => ({ clause: region.clause, method, path })),
      );
    }
  }
  for (const allowed of headOnly.filter(({ verdict }) => verdict === 'allow')) {
    const lost = result.deny.filter(
      (rule) =>
        rule.method === 'GET' &&
        clauses.indexOf(rule.clause) > clauses.indexOf(allowed) &&
        allowed.paths.some((path) => meet({ clause: allowed, path }, rule)),
    );
    result.losses.push(...lost.map(({ clause }) => ({ allowed, refused: clause })));
  }
  return { ...result, deny: withWildcards(result, clauses) };
}

/** Denials of one path become one rule for `*`, where their clause has every method and spares nothing more of any. */
function withWildcards({ allow, deny }: Flattened, clauses: readonly Clause[]): FlatRule[] {
  const positionOf = memoize((clause: Clause) => clauses.indexOf(clause));
  const twinsOf = memoize<Clause, (path: string) => FlatRule[]>(() => memoize(() => []));
  for (const rule of deny) twinsOf(rule.clause)(rule.path).push(rule);
  const isTotal = memoize((first: FlatRule): boolean => {
    const denied = twinsOf(first.clause)(first.path).map(({ method }) => method);
    const yields = (other: FlatRule): boolean =>
      first.clause.methods.includes(other.method) &&
      (positionOf(other.clause) > positionOf(first.clause) || !meet(first, other));
    return denied.length > 1 && allow.every((other) => denied.includes(other.method) || yields(other));
  });
  return deny.flatMap((rule) => {
    const [first = rule] = twinsOf(rule.clause)(rule.path);
    if (!isTotal(first)) return rule;
    return first === rule ? { ...rule, method: '*' } : [];
  });
}
