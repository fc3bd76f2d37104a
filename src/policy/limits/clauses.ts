// OpenShell has one list of rules for a host, so here a host's clauses and its ceiling's become one list.
import { intersectShapes } from '../glob/intersect.js';
import { renderShapes } from '../glob/render.js';
import { shapesOf } from '../glob/shape.js';
import { GlobError } from '../glob/syntax.js';
import type { Clause, HostPolicy } from '../model.js';
import { pathsMeet } from '../openshell/flatten.js';
import { ANY_REQUEST } from './ceiling-policy.js';

const allows = ({ verdict }: Clause): boolean => verdict === 'allow';
const identity = ({ service, methods, paths, query }: Clause): string =>
  JSON.stringify([service, methods, paths, query]);

function meets(a: Clause, b: Clause): boolean {
  return (
    a.methods.some((method) => b.methods.includes(method)) &&
    a.paths.some((path) => b.paths.some(pathsMeet(path)))
  );
}

/** The part of a clause of the ceiling that a permission covers. If that cannot be written, a refusal stays whole. */
function partOf(outer: Clause, permission: Clause): Clause[] {
  const methods = outer.methods.filter((method) => permission.methods.includes(method));
  const query = outer.query ?? (allows(outer) ? permission.query : undefined);
  const part = { ...(allows(outer) ? permission : outer), methods, query };
  try {
    const shared = intersectShapes(outer.paths.flatMap(shapesOf), permission.paths.flatMap(shapesOf));
    return [{ ...part, paths: renderShapes(shared) }];
  } catch (error) {
    if (!(error instanceof GlobError)) throw error;
    return allows(outer) ? [] : [part];
  }
}

/**
 * A permission, cut along the clauses of the ceiling. Each piece has the ceiling's verdict. `anyway` holds the
 * operations that the clauses after the permission allow, and that therefore need no piece.
 */
function cutAlong(ceiling: readonly Clause[], permission: Clause, anyway: ReadonlySet<string>): Clause[] {
  const pieces: Clause[] = [];
  for (const outer of ceiling.filter((each) => meets(each, permission)).reverse()) {
    // Any other piece matters only where a later one would decide otherwise.
    const overrules = (clause: Clause): boolean =>
      pieces.some((later) => allows(later) !== allows(outer) && meets(later, clause));
    const opensMore = allows(outer) && !anyway.has(identity(outer)) && pieces.at(-1) !== permission;
    if (outer === ANY_REQUEST) pieces.push(permission);
    else if (opensMore || overrules(outer))
      pieces.unshift(...partOf(outer, permission).filter((piece) => opensMore || overrules(piece)));
  }
  return pieces;
}

/** The host with clauses that allow only what both it and its ceiling allow. */
export function withinCeiling(host: HostPolicy): HostPolicy {
  if (!host.ceiling) return host;
  const outer = host.ceiling.host.clauses;
  // The refusals that come before every permission of the ceiling have no exception, and go ahead of all rules.
  const firstPermission = outer.findIndex(allows);
  const ahead = firstPermission < 0 ? outer : outer.slice(0, firstPermission);
  const rest = outer.slice(ahead.length);
  const verdicts = new Map(rest.toReversed().map((clause) => [identity(clause), clause]));

  const within = (clause: Clause, index: number): Clause | Clause[] => {
    if (!allows(clause)) return clause;
    // Both list the level's operations in the same order, so each has its twin.
    const twin = clause.origin === 'level' && verdicts.get(identity(clause));
    if (twin) return allows(twin) ? clause : twin;
    const later = host.clauses.slice(index + 1);
    const isException = later.some(
      (other) => other.origin !== 'level' && !allows(other) && meets(other, clause),
    );
    const anyway = isException ? [] : later.filter((other) => other.origin === 'level' && allows(other));
    return cutAlong(rest, clause, new Set(anyway.map(identity)));
  };
  return { ...host, clauses: [...ahead, ...host.clauses.flatMap(within)] };
}
