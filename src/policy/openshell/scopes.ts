// OpenShell's rules have no exceptions and see no bodies, so a scope's clauses are spelt out for it.
import { memoize } from '../../base/memoize.js';
import { renderShapes } from '../glob/render.js';
import { shapesOf, subtractShapes } from '../glob/shape.js';
import { type ScopeClause, scopedHost } from '../limits/scopes.js';
import { meetsAny } from './flatten.js';
import type { AccessPolicy, Clause, HostPolicy } from '../model.js';

/** A long list of names leaves thousands of pieces, which braces join again. */
const MAX_PIECES = 20_000;

/** The clause with its exceptions cut out of its paths. One that no glob can cut out is lost, and so refused. */
const spelledOut = memoize((clause: ScopeClause): { clause: Clause; isLossy: boolean } => {
  if (clause.except.length === 0) return { clause, isLossy: false };
  let shapes = clause.paths.flatMap(shapesOf);
  let isLossy = false;
  for (const exception of clause.except.map(shapesOf)) {
    const rests = shapes.map((shape) =>
      shapes.length < MAX_PIECES ? subtractShapes([shape], exception) : undefined,
    );
    isLossy ||= rests.includes(undefined);
    shapes = shapes.flatMap((shape, index) => rests[index] ?? [shape]);
  }
  return { clause: { ...clause, paths: renderShapes(shapes) }, isLossy };
});

/** The scopes' refusals on a host, to go ahead of all its other clauses. */
export function scopeRefusals(policy: AccessPolicy, host: HostPolicy): Clause[] {
  // What is refused whole comes first, and so makes the longer rules within it needless.
  return scopedHost(policy, host)
    .clauses.filter((clause) =>
      meetsAny(
        clause,
        host.clauses.filter(({ verdict }) => verdict === 'allow'),
      ),
    )
    .toSorted((a, b) => a.except.length - b.except.length)
    .map((clause) => spelledOut(clause).clause);
}

/** What is in scope, and allowed otherwise, and still does not work under OpenShell. */
export function scopeWarnings(policy: AccessPolicy): string[] {
  const refused = new Map<string, Set<string>>();
  const lossy = new Set<string>();
  for (const host of policy.addresses) {
    const writes = host.clauses.filter(
      ({ verdict, operation }) => verdict === 'allow' && operation?.effect !== 'read',
    );
    for (const clause of scopedHost(policy, host).clauses) {
      const { source } = clause.scope;
      const matters = meetsAny(clause, writes);
      if (matters && clause.inspection)
        refused.set(source, (refused.get(source) ?? new Set<string>()).add(clause.about ?? ''));
      if (matters && spelledOut(clause).isLossy) lossy.add(source);
    }
  }
  return [
    ...[...refused].map(
      ([source, kinds]) =>
        `OpenShell cannot tell whether these stay within the limit in ${source}, and refuses them: ${[...kinds].join('; ')}. They work with --broker.`,
    ),
    ...[...lossy].map(
      (source) =>
        `OpenShell cannot express every pattern of the limit in ${source}, so it refuses some writes in scope too. Use names, or one * at the end, or --broker.`,
    ),
  ];
}
