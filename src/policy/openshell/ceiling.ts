// OpenShell has one list of rules for a host, so here a host's rules and those of its ceiling become one. A request
// passes both if an allow rule of each matches it and no deny rule of either does.
import { intersectShapes } from '../glob/intersect.js';
import { renderShapes } from '../glob/render.js';
import { shapesOf, subtractShapes } from '../glob/shape.js';
import { GlobError } from '../glob/syntax.js';
import type { Clause, HostPolicy } from '../model.js';
import { type FlatRule, type Flattened, flatten, isBelow, meetsAny, pathsMeet } from './flatten.js';

const identity = ({ method, path, clause }: FlatRule): string => JSON.stringify([method, path, clause.query]);
/** OpenShell applies a GET rule to HEAD too. */
const coversMethod = (outer: FlatRule, inner: FlatRule): boolean =>
  [inner.method, '*'].includes(outer.method) || (outer.method === 'GET' && inner.method === 'HEAD');
const meet = (a: FlatRule, b: FlatRule): boolean =>
  (coversMethod(a, b) || coversMethod(b, a)) && pathsMeet(a.path)(b.path);

/** True only if these rules together match all that `inner` does. */
function isCovered(inner: FlatRule, rules: readonly FlatRule[]): boolean {
  const paths = rules
    .filter(
      (outer) => coversMethod(outer, inner) && (!outer.clause.query || identity(outer) === identity(inner)),
    )
    .map(({ path }) => path);
  if (paths.some((path) => isBelow(inner.path, path))) return true;
  return (
    subtractShapes(shapesOf(inner.path), paths.filter(pathsMeet(inner.path)).flatMap(shapesOf))?.length === 0
  );
}

/** Allow rules for what both of these match. What cannot be written is left out, and so refused. */
function shared(own: FlatRule, outer: FlatRule): FlatRule[] {
  if (outer.clause.query && own.clause.query) return [];
  const { clause } = outer.clause.query ? outer : own;
  const method = outer.method === 'HEAD' ? 'HEAD' : own.method;
  try {
    const paths = renderShapes(intersectShapes(shapesOf(own.path), shapesOf(outer.path)));
    return paths.map((path) => ({ clause, method, path }));
  } catch (error) {
    if (error instanceof GlobError) return [];
    throw error;
  }
}

function both(own: Flattened, ceiling: Flattened): Flattened {
  const kept = own.allow.filter((rule) => isCovered(rule, ceiling.allow));
  const tooWide = own.allow.filter((rule) => !kept.includes(rule));
  const parts = ceiling.allow.flatMap((outer) => {
    const meeting = tooWide.filter((rule) => meet(rule, outer));
    if (meeting.length === 0 || isCovered(outer, kept)) return [];
    return isCovered(outer, meeting) ? outer : meeting.flatMap((rule) => shared(rule, outer));
  });
  const allow = [...new Map([...kept, ...parts].map((rule) => [identity(rule), rule])).values()];
  const denied = new Set(own.deny.map(identity));
  const deny = ceiling.deny.filter(
    (rule) => !denied.has(identity(rule)) && allow.some((other) => meet(rule, other)),
  );
  return { allow, deny: [...own.deny, ...deny], losses: own.losses };
}

/** Where the level is at its limit, an allow rule can open nothing. It matters only as an exception to a later rule. */
function withoutIdleRules(clauses: readonly Clause[]): Clause[] {
  return clauses.filter(
    (clause, index) =>
      clause.origin !== 'rule' ||
      clause.verdict !== 'allow' ||
      meetsAny(
        clause,
        clauses.slice(index + 1).filter(({ origin, verdict }) => origin !== 'level' && verdict !== 'allow'),
      ),
  );
}

/** The rules for these clauses of a host, which allow nothing that its ceiling does not. */
export function flattenWithin({ ceiling }: HostPolicy, clauses: readonly Clause[]): Flattened {
  if (!ceiling) return flatten(clauses);
  const limit = ceiling.input.level;
  const isAtLimit = limit !== 'NONE' && clauses.some(({ level }) => level === limit);
  return both(flatten(isAtLimit ? withoutIdleRules(clauses) : clauses), flatten(ceiling.host.clauses));
}
