// OpenShell has one list of rules for a host, so here a host's clauses and its ceiling's become one list.
import { intersectShapes } from '../glob/intersect.js';
import { renderShapes } from '../glob/render.js';
import { shapesOf } from '../glob/shape.js';
import { GlobError } from '../glob/syntax.js';
import type { Clause, HostPolicy } from '../model.js';
import { pathsMeet } from '../openshell/flatten.js';
import { ANY_REQUEST } from './ceiling-policy.js';

const allows = ({ verdict }: Clause): boolean => verdict === 'allow';
const identity = ({ service, methods, paths, query }: Clause): string => JSON.stringify([service, methods, paths, query]);

function meets(a: Clause, b: Clause): boolean {
  return (
    a.methods.some((method) => b.methods.includes(method)) && a.paths.some((path) => b.paths.some(pathsMeet(path)))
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

/** A permission, cut along the clauses of the ceiling. Each piece has the ceiling's verdict. */
function cutAlong(ceiling: readonly Clause[], permission: Clause): Clause[] {
  const met = ceiling.filter((outer) => meets(outer, permission));
  const needed = met.at(-1) === ANY_REQUEST ? met.slice(0, met.findLastIndex((outer) => !allows(outer)) + 1) : met;
  return [...needed.flatMap((outer) => partOf(outer, permission)), ...(needed === met ? [] : [permission])];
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
  const levelName = `level ${host.ceiling.input.level}`;

  const within = (clause: Clause, index: number): Clause | Clause[] => {
    if (!allows(clause)) return clause;
    // Both list the level's operations in the same order, so each has its twin.
    const twin = clause.origin === 'level' && verdicts.get(identity(clause));
    if (twin) return allows(twin) ? clause : twin;
    // Where only the limit's own level follows, a permission can add nothing to that.
    const later = host.clauses.slice(index + 1).filter((other) => !allows(other) || other.origin === 'level');
    const addsNothing = later.every((other) => other.rule === levelName || !meets(other, clause));
    return addsNothing && rest.at(-1) !== ANY_REQUEST && later.some(({ rule }) => rule === levelName)
      ? []
      : cutAlong(rest, clause);
  };
  return { ...host, clauses: [...ahead, ...host.clauses.flatMap(within)] };
}
