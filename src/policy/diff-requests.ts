// The requests that one policy allows and another does not.
import { METHODS } from '../b2c/operation.js';
import {
  type PlacedEndpoint,
  type PolicyDocument,
  type RequestRule,
  endpointsOf,
  isInspected,
  portsOf,
  queryGlobsOf,
} from './document.js';
import { Evaluator, type ProgramRequest, type Route, type Verdict } from './evaluate.js';
import {
  type Budget,
  HOSTS,
  type Language,
  PATHS,
  PATHS_WITH_ANY_ESCAPE,
  PROGRAMS,
  VALUES,
  examplesOf,
} from './glob/examples.js';
import { dotted } from './glob/syntax.js';

/** A request that exactly one of two policies allows. */
export interface Difference {
  request: ProgramRequest;
  before: Verdict;
  after: Verdict;
}

/** About half a second's work. */
const BUDGET = 8_000_000;
const COST_OF_A_VERDICT = 100;
const MAX_QUERIES = 512;

/** The names that are listed, and one for each other kind that the wildcards among them tell apart. */
function samples(names: readonly string[], language: Language, budget: Budget): string[] {
  const exact = [...new Set(names.filter((name) => !name.includes('*')))];
  const wild = names.filter((name) => name.includes('*'));
  if (wild.length === 0) return exact;
  const globs = [...wild, ...exact.map((name) => name.replace(/[?[\]{}\\]/g, '\\$&'))].map(language.spell);
  return [...new Set([...exact, ...examplesOf(globs, language, budget)])];
}

/** Every kind of query that these rules tell apart, with names repeated too. */
function queries(rules: readonly RequestRule[], budget: Budget): Record<string, string[]>[] {
  const globsByName = new Map<string, string[]>();
  for (const [name, globs] of rules.flatMap((rule) => Object.entries(queryGlobsOf(rule)))) {
    globsByName.set(name, [...(globsByName.get(name) ?? []), ...globs.map(dotted)]);
  }
  let found: Record<string, string[]>[] = [{}];
  for (const [name, globs] of globsByName) {
    for (const value of valuesFor(globs, budget)) {
      if (found.length > MAX_QUERIES) budget.left = 0;
      else
        found = [
          ...found,
          ...found.map((query) => ({
            ...query,
            [name]: [...(Object.hasOwn(query, name) ? (query[name] ?? []) : []), value],
          })),
        ];
    }
  }
  return found;
}

const knownValues = new WeakMap<Budget, Map<string, string[]>>();

function valuesFor(globs: string[], budget: Budget): string[] {
  const known = knownValues.get(budget) ?? new Map<string, string[]>();
  knownValues.set(budget, known);
  const key = JSON.stringify(globs);
  // The empty value is a kind of its own only so that the other examples read well.
  if (!known.has(key)) known.set(key, examplesOf([...globs, ''], VALUES, budget).toReversed());
  return known.get(key) ?? [];
}

/**
 * One path for each kind that the routes tell apart. A deny rule that both have can only hide a difference, so
 * its glob joins in only once an example has run into it. That keeps the kinds few.
 */
function samplePaths(routes: readonly Route[], budget: Budget): string[] {
  const [first = [], second = []] = routes.map(({ rules }) =>
    rules.filter(({ kind, source }) => kind === 'deny' && !source.query),
  );
  const identity = ({ source, placed }: Route['rules'][number]): string =>
    JSON.stringify([source, placed.endpoint.path]);
  const ofSecond = new Set(second.map(identity));
  const shared = new Set(first.map(identity).filter((each) => ofSecond.has(each)));
  const globs = new Set(
    routes.flatMap((route) => [
      ...route.endpointGlobs,
      ...route.rules.flatMap((rule) => (shared.has(identity(rule)) ? [] : (rule.source.path ?? ''))),
    ]),
  );
  const takesSlashes = routes.every(({ endpoints }) =>
    endpoints.every(({ endpoint }) => isInspected(endpoint) && endpoint.allow_encoded_slash),
  );
  for (;;) {
    const known = globs.size;
    const paths = examplesOf([...globs], takesSlashes ? PATHS_WITH_ANY_ESCAPE : PATHS, budget);
    for (const { source } of paths.flatMap((path) => routes[0]?.at(path).rules ?? []))
      globs.add(source.path ?? '');
    if (globs.size === known || budget.left <= 0) return paths;
  }
}

/** Requests without a host, one for each kind that the routes tell apart. */
function* probes(
  routes: readonly Route[],
  budget: Budget,
): Generator<Pick<ProgramRequest, 'method' | 'path' | 'query'>> {
  const named = routes
    .flatMap(({ rules }) => rules.map(({ method }) => method))
    .filter((method) => /^[A-Z]/.test(method));
  let other = 'TRACE';
  while (named.includes(other)) other += 'X';
  const methods = [...new Set([...METHODS, ...named, other])];
  for (const path of samplePaths(routes, budget)) {
    const rules = routes.flatMap((route) => route.at(path).rules);
    for (const method of methods) {
      const relevant = rules.filter(
        (rule) => rule.source.query && [method, '*', 'GET'].includes(rule.method),
      );
      for (const query of queries(
        relevant.map(({ source }) => source),
        budget,
      )) {
        if ((budget.left -= COST_OF_A_VERDICT + rules.length) < -BUDGET / 4) return;
        yield { method, path, ...(Object.keys(query).length > 0 && { query }) };
      }
    }
  }
  // Only a connection that nothing inspects takes a path like this.
  yield { method: 'GET', path: '/..' };
}

const contentOf = (endpoints: readonly PlacedEndpoint[] = []): string =>
  JSON.stringify(endpoints.map(({ endpoint }) => endpoint));

/** Calls `found` with requests on which the policies differ, and says whether they cover every difference. */
export function compareRequests(
  before: PolicyDocument,
  after: PolicyDocument,
  found: (difference: Difference) => void,
): boolean {
  const budget = { left: BUDGET };
  const [old, next] = [new Evaluator(before), new Evaluator(after)];
  const all = [...endpointsOf(before), ...endpointsOf(after)];
  const hosts = samples(
    all.map(({ endpoint }) => endpoint.host?.toLowerCase() || '**'),
    HOSTS,
    budget,
  );
  const ports = new Set(all.flatMap(({ endpoint }) => portsOf(endpoint)));
  for (const host of hosts) {
    for (const port of ports) {
      if ((budget.left -= all.length) < 0) return false;
      const binaries = [old, next]
        .flatMap((side) => side.endpointsAt(host, port))
        .flatMap((placed) => placed.binaries);
      for (const binary of samples(binaries, PROGRAMS, budget)) {
        if ((budget.left -= all.length) < 0) return false;
        const routes = [old, next].map((side) => side.route(host, port, [binary]));
        if (contentOf(routes[0]?.endpoints) === contentOf(routes[1]?.endpoints)) continue;
        const [closedBefore, closedAfter] = [old, next].map((side) =>
          side.evaluate({ host, port, binary, method: 'GET', path: '/' }),
        );
        for (const probe of probes(
          routes.filter((route) => route !== undefined),
          budget,
        )) {
          const request = { host, port, ...probe, binary };
          const [was, is] = [
            routes[0]?.judge(request) ?? closedBefore,
            routes[1]?.judge(request) ?? closedAfter,
          ];
          if (was && is && was.allowed !== is.allowed) found({ request, before: was, after: is });
        }
      }
    }
  }
  return budget.left > 0;
}
