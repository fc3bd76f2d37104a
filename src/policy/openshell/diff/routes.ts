// Requests on which two routes may differ. A difference needs a rule or a setting that only one of them has, so
// each of those gets a search of its own, among the paths that it matches.
import { METHODS } from '../../../catalog/operation.js';
import { memoize } from '../../../base/memoize.js';
import { valuesOf } from '../../canonical.js';
import { isInspected, queryGlobsOf } from '../document.js';
import { type Route, type Rule, methodMatches } from '../evaluate.js';
import { type Budget, PATHS, PATHS_WITH_ANY_ESCAPE, VALUES, examplesOf } from '../../glob/examples.js';
import { dotted } from '../../glob/syntax.js';
import type { Request } from '../../model.js';

export type Probe = Pick<Request, 'method' | 'path' | 'query'>;

const COST_OF_A_PROBE = 100;
const MAX_QUERIES = 512;

const pathOf = ({ source }: Rule): string => source.path ?? '';
const identity = ({ kind, source, placed }: Rule): string =>
  JSON.stringify([kind, source, placed.endpoint.path]);

function settingsOf({ endpoints }: Route): string {
  const settings = endpoints.map(
    ({ endpoint: { path, protocol, enforcement, tls, allow_encoded_slash: slash } }) =>
      JSON.stringify([path, protocol, enforcement, tls, slash]),
  );
  return settings.join();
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
    const isAlike = other !== undefined && settingsOf(wider) === settingsOf(other);
    const lacking = (route: Route | undefined): ((rule: Rule) => boolean) => {
      const known = new Set(isAlike ? route?.rules.map(identity) : []);
      return (rule) => !known.has(identity(rule));
    };
    if (!isAlike) {
      this.search('**', '*', []);
      // Only a connection that nothing inspects takes a path like this.
      this.isGain({ method: 'GET', path: '/..' });
    }
    const allows = wider.rules.filter(({ kind }) => kind === 'allow');
    for (const rule of allows.filter(lacking(other))) {
      // One example shows that a whole host or program is new.
      if (this.search(pathOf(rule), rule.method, []) && !other) return;
    }
    for (const rule of other?.rules.filter(({ kind }) => kind === 'deny').filter(lacking(wider)) ?? []) {
      this.search(pathOf(rule), rule.method, allows);
    }
  }

  /**
   * Tries the paths that `within` matches until one is a gain. Any rule but the `helpers` can only stand in the
   * way of a gain, or has a search of its own, so its glob joins in only once an example has run into it.
   */
  private search(within: string, ruleMethod: string, helpers: readonly Rule[]): boolean {
    const { wider, other, budget } = this;
    const methods = this.methods.filter((method) => methodMatches(ruleMethod, method));
    const isRelevant = (rule: Rule): boolean => methods.some((method) => methodMatches(rule.method, method));
    const globs = new Set([
      ...wider.endpointGlobs,
      ...(other?.endpointGlobs ?? []),
      ...helpers.filter(isRelevant).map(pathOf),
    ]);
    for (let known = -1; known < globs.size && budget.left > 0;) {
      known = globs.size;
      for (const path of examplesOf(within, globs, this.language, budget)) {
        const rules = [...wider.at(path).rules, ...(other?.at(path).rules ?? [])].filter(isRelevant);
        if (methods.some((method) => this.tryQueries({ method, path }, rules))) return true;
        for (const rule of rules) globs.add(pathOf(rule));
        if (budget.left <= 0) break;
      }
    }
    return false;
  }

  /** Tries every kind of query that the rules tell apart, with names repeated too. */
  private tryQueries(probe: Probe, rules: readonly Rule[]): boolean {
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
    return probes.some(this.isGain);
  }

  /** The empty value is a kind of its own, and last, only so that examples read well. */
  private readonly values = memoize((globs: string): string[] =>
    [
      ...examplesOf('**', [...(JSON.parse(globs) as string[]).map(dotted), ''], VALUES, this.budget),
    ].reverse(),
  );
}
