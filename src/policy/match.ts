import { valuesOf } from './canonical.js';
import { GlobSet, dottedMatcher } from './glob/glob-set.js';
import type { Clause, HostPolicy, Request } from './model.js';

type Query = Request['query'];

/** Tests a query against globs by name. Each name must be there, with `every` value matching or `some`. */
export function queryMatcher(
  globs: Record<string, readonly string[]>,
  need: 'every' | 'some',
): (query: Query) => boolean {
  const tests = Object.entries(globs).map(([name, options]) => ({ name, matches: dottedMatcher(options) }));
  return (query) =>
    tests.every(({ name, matches }) => {
      const values = valuesOf(query, name);
      return values.length > 0 && values[need](matches);
    });
}

type Matcher = (method: string, path: string, query: Query) => Clause[];

function prepare({ clauses }: HostPolicy): Matcher {
  const owners = clauses.flatMap((clause) => {
    const globs = Object.fromEntries(
      Object.entries(clause.query ?? {}).map(([name, glob]) => [name, [glob]]),
    );
    const owner = { clause, admits: queryMatcher(globs, clause.verdict === 'allow' ? 'every' : 'some') };
    return clause.paths.map(() => owner);
  });
  const paths = new GlobSet(clauses.flatMap((clause) => clause.paths));
  return (method, path, query) => {
    const found: Clause[] = [];
    for (const index of paths.match(path)) {
      const owner = owners[index];
      if (owner?.clause.methods.includes(method) && owner.admits(query)) found.push(owner.clause);
    }
    return found;
  };
}

const matchers = new WeakMap<HostPolicy, Matcher>();

/** The clauses of a host that match a request with this canonical path, in order. */
export function matchingClauses(host: HostPolicy, method: string, path: string, query: Query): Clause[] {
  let matcher = matchers.get(host);
  if (!matcher) matchers.set(host, (matcher = prepare(host)));
  return matcher(method, path, query);
}
