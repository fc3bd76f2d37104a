// The requests that one policy allows and another does not, host by host and program by program.
import { GainSearch, type Probe } from './routes.js';
import { type PolicyDocument, endpointsOf, portsOf } from '../document.js';
import { Evaluator, type ProgramRequest, type Route, type Verdict } from '../evaluate.js';
import { type Budget, HOSTS, type Language, PROGRAMS, examplesOf } from '../../glob/examples.js';

export interface Gain {
  request: ProgramRequest;
  /** The verdicts of the policy that allows the request and of the one that does not. */
  open: Verdict;
  closed: Verdict;
}

/** About half a second's work. */
const BUDGET = 8_000_000;

/** The names that are listed, and one for each other kind that the wildcards among them tell apart. */
function samples(names: readonly string[], language: Language, budget: Budget): string[] {
  const exact = [...new Set(names.filter((name) => !name.includes('*')))];
  const wild = names.filter((name) => name.includes('*'));
  if (wild.length === 0) return exact;
  const globs = [...wild, ...exact.map((name) => name.replace(/[?[\]{}\\]/g, '\\$&'))].map(language.spell);
  return [...new Set([...exact, ...examplesOf('**', globs, language, budget)])];
}

const contentOf = (route: Route | undefined): string =>
  JSON.stringify(route?.endpoints.map(({ endpoint }) => endpoint) ?? []);

/** Requests that `wider` allows and `other` does not. Unless `isComplete` is false, there is one if any exists. */
export function requestGains(
  other: PolicyDocument,
  wider: PolicyDocument,
): { gains: Gain[]; isComplete: boolean } {
  const budget = { left: BUDGET };
  const gains: Gain[] = [];
  const open = new Evaluator(wider);
  const closed = new Evaluator(other);
  const all = [...endpointsOf(wider), ...endpointsOf(other)];
  const hosts = samples(
    all.map(({ endpoint }) => endpoint.host?.toLowerCase() || '**'),
    HOSTS,
    budget,
  );
  const ports = new Set(all.flatMap(({ endpoint }) => portsOf(endpoint)));
  const canGoOn = (): boolean => (budget.left -= all.length) > 0;
  for (const host of hosts) {
    for (const port of ports) {
      if (!canGoOn()) return { gains, isComplete: false };
      const binaries = [open, closed]
        .flatMap((side) => side.endpointsAt(host, port))
        .flatMap((placed) => placed.binaries);
      for (const binary of samples(binaries, PROGRAMS, budget)) {
        if (!canGoOn()) return { gains, isComplete: false };
        const route = open.route(host, port, [binary]);
        const otherRoute = closed.route(host, port, [binary]);
        if (!route || contentOf(route) === contentOf(otherRoute)) continue;
        const isGain = (probe: Probe): boolean => {
          const request = { host, port, ...probe, binary };
          const verdict = route.judge(request);
          const refusal = verdict.allowed && (otherRoute?.judge(request) ?? closed.evaluate(request));
          if (!refusal || refusal.allowed) return false;
          gains.push({ request, open: verdict, closed: refusal });
          return true;
        };
        new GainSearch(route, otherRoute, isGain, budget).run();
      }
    }
  }
  return { gains, isComplete: budget.left > 0 };
}
