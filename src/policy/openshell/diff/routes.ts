// Requests on which two routes may differ. A difference needs a rule or a setting that only one of them has, so
// each of those gets a search of its own, among the paths that it matches.
import { METHODS } from '../../../catalog/operation.js';
import { memoize } from '../../../base/memoize.js';
import { valuesOf } from '../../canonical.js';
import { isInspected, queryGlobsOf } from '../document.js';
import { isBelow } from '../flatten.js';
import { type Route, type Rule, methodMatches } from '../evaluate.js';
import { type Budget, PATHS, PATHS_WITH_ANY_ESCAPE, VALUES, examplesOf } from '../../glob/examples.js';
import { dotted } from '../../glob/syntax.js';
import type { Request } from '../../model.js';

export type Probe = Pick<Request, 'method' | 'path' | 'query'>;

const COST_OF_A_PROBE = 100;
const MAX_QUERIES = 512;

const pathOf = ({ source }: Rule): string => source.path ?? '';
const ofKind = (route: Route | undefined, kind: Rule['kind']): Rule[] =>
  route?.rules.filter((rule) => rule.kind === kind) ?? [];

/** Whether the texts show that `outer` matches every path that `inner` does. */
function holds(outer: string, inner: string): boolean {
  return outer === '**' || isBelow(inner, outer);
}

/** Whether `outer` surely applies to every request that `inner` applies to. */
function repeats(outer: Rule, inner: Rule): boolean {
  const placeOf = ({ placed }: Rule): string => placed.endpoint.path || '**';
  const spans = (glob: string): boolean => holds(glob, pathOf(inner)) || holds(glob, placeOf(inner));
  const { query } = outer.source;
  return (
    (outer.method === '*' || outer.method === inner.method) &&
    spans(pathOf(outer)) &&
    spans(placeOf(outer)) &&
    (!query || JSON.stringify(query) === JSON.stringify(inner.source.query))
  );
}

/** What a route's settings let through at a path, whatever its rules say. */
function leniencyAt(route: Route, path: string): { everything: boolean; slashes: boolean } {
  const endpoints = route.endpoints.map(({ endpoint }) => endpoint);
  const isSkipped = endpoints.some(({ tls }) => tls?.toLowerCase() === 'skip');
  const settings = route.at(path).settings?.endpoint;
  const isAudited = settings !== undefined && settings.enforcement !== 'enforce';
  return {
    everything: isSkipped || isAudited || !endpoints.some(isInspected),
    slashes: isSkipped || settings?.allow_encoded_slash === true,
  };
}

/**
 * One search: among the requests that `method` and `within` match. `helpers` are rules that a gain may need, and
 * `obstacles` are those that settle that a request is none, the more telling ones first.
 */
interface Search {
  within: string;
  method: string;
  helpers?: readonly Rule[];
  obstacles: readonly Rule[];
}

export class GainSearch {
  private readonly methods: string[];
  private readonly language;

  /** Looks for what `wider` allows and `other` does not. `isGain` judges a request, and hears of every gain. */
  constructor(
    private readonly wider: Route,
    private readonly other: Route | undefined,
    private readonly isGain: (probe: Probe) => boolean,
    private readonly budget: Budget,
  ) {
    const routes = [wider, ...(other ? [other] : [])];
    const named = routes
      .flatMap(({ rules }) => rules.map(({ method }) => method))
      .filter((method) => /^[^*]/.test(method));
    let unnamed = 'TRACE';
    while (named.includes(unnamed)) unnamed += 'X';
    this.methods = [...new Set([...METHODS, ...named, unnamed])];
    const takesSlashes = routes.every(({ endpoints }) =>
      endpoints.every(({ endpoint }) => isInspected(endpoint) && endpoint.allow_encoded_slash),
    );
    this.language = takesSlashes ? PATHS_WITH_ANY_ESCAPE : PATHS;
  }

  run(): void {
    const { wider, other } = this;
    const [allows, denies] = [ofKind(wider, 'allow'), ofKind(wider, 'deny')];
    const [otherAllows, otherDenies] = [ofKind(other, 'allow'), ofKind(other, 'deny')];
    const among = (rule: Rule): Pick<Search, 'within' | 'method'> => ({
      within: pathOf(rule),
      method: rule.method,
    });
    const missingFrom = (rules: Rule[]) => (rule: Rule) => !rules.some((known) => repeats(known, rule));
    const gained = this.gainedLeniency();
    if (gained.everything)
      this.search({ within: '**', method: '*', helpers: otherDenies, obstacles: otherAllows });
    if (gained.slashes) allows.some((rule) => this.search({ ...among(rule), obstacles: denies }));
    // Only a connection that nothing inspects takes a path like this.
    this.isGain({ method: 'GET', path: '/..' });
    for (const rule of allows.filter(missingFrom(otherAllows))) {
      // One example shows that a whole host or program is new.
      if (this.search({ ...among(rule), obstacles: [...otherAllows, ...denies] }) && !other) return;
    }
    for (const rule of otherDenies.filter(missingFrom(denies)))
      this.search({ ...among(rule), helpers: allows, obstacles: denies });
  }

  /** In which ways the settings of `wider` are more lenient than the other's, at some path. */
  private gainedLeniency(): { everything: boolean; slashes: boolean } {
    const { wider, other } = this;
    const gained = { everything: false, slashes: false };
    for (const path of examplesOf('**', this.endpointGlobs(), this.language, this.budget)) {
      const now = leniencyAt(wider, path);
      const then = other && leniencyAt(other, path);
      const gainsSlashes = other !== undefined && now.slashes && !then?.slashes;
      gained.everything ||= now.everything && (!then?.everything || gainsSlashes);
      gained.slashes ||= gainsSlashes;
    }
    return gained;
  }

  private endpointGlobs(): string[] {
    return [...this.wider.endpointGlobs, ...(this.other?.endpointGlobs ?? [])];
  }

  /**
   * Tries one path of each kind until one is a gain. The kinds multiply with every glob, so an obstacle's glob
   * joins in only once an example has run into it, and one obstacle is enough for each example.
   */
  private search({ within, method: ruleMethod, helpers = [], obstacles }: Search): boolean {
    const { wider, other, budget } = this;
    const methods = this.methods.filter((method) => methodMatches(ruleMethod, method));
    const isRelevant = (rule: Rule): boolean => methods.some((method) => methodMatches(rule.method, method));
    const globs = new Set([...this.endpointGlobs(), ...helpers.filter(isRelevant).map(pathOf)]);
    for (let known = -1; known < globs.size && budget.left > 0;) {
      known = globs.size;
      for (const path of examplesOf(within, globs, this.language, budget)) {
        const rules = [...wider.at(path).rules, ...(other?.at(path).rules ?? [])];
        const here = obstacles.filter((rule) => rules.includes(rule));
        for (const probe of methods.flatMap((method) => this.withQueries({ method, path }, rules))) {
          if (this.isGain(probe)) return true;
          const met = here.filter(
            (rule) => methodMatches(rule.method, probe.method) && rule.admits(probe.query),
          );
          const [first] = met;
          if (first && !met.some((rule) => globs.has(pathOf(rule)))) globs.add(pathOf(first));
        }
        if (budget.left <= 0) break;
      }
    }
    return false;
  }

  /** The request with every kind of query that the rules tell apart, with names repeated too. */
  private withQueries(probe: Probe, rules: readonly Rule[]): Probe[] {
    const globsByName = new Map<string, string[]>();
    for (const rule of rules.filter(({ method }) => methodMatches(method, probe.method))) {
      for (const [name, globs] of Object.entries(queryGlobsOf(rule.source))) {
        globsByName.set(name, [...(globsByName.get(name) ?? []), ...globs]);
      }
    }
    let probes = [probe];
    for (const [name, globs] of globsByName) {
      for (const value of this.values(JSON.stringify(globs))) {
        if (probes.length > MAX_QUERIES) this.budget.left = 0;
        else
          probes = [
            ...probes,
            ...probes.map((each) => ({
              ...each,
              query: { ...each.query, [name]: [...valuesOf(each.query, name), value] },
            })),
          ];
      }
    }
    this.budget.left -= probes.length * (COST_OF_A_PROBE + rules.length);
    return probes;
  }

  /** The empty value is a kind of its own, and last, only so that examples read well. */
  private readonly values = memoize((globs: string): string[] =>
    [
      ...examplesOf('**', [...(JSON.parse(globs) as string[]).map(dotted), ''], VALUES, this.budget),
    ].reverse(),
  );
}
