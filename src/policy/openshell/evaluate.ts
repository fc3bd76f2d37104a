// OpenShell's own semantics: whether a policy file lets a request through, and by which rule.
import { canonicalPath, redactPlaceholders } from '../canonical.js';
import {
  type Endpoint,
  type PlacedEndpoint,
  type PolicyDocument,
  type RequestRule,
  allowRulesOf,
  endpointsOf,
  formatRule,
  isInspected,
  portsOf,
  queryGlobsOf,
} from './document.js';
import { GlobSet, dottedMatcher } from '../glob/glob-set.js';
import { queryMatcher } from '../match.js';
import type { Request } from '../model.js';

export interface ProgramRequest extends Request {
  /** Without it, the request passes if it would for some program that the policy lists. */
  binary?: string;
  ancestors?: string[];
}

export interface Verdict {
  allowed: boolean;
  /** The step that decided. */
  by: 'host' | 'program' | 'path' | 'uninspected' | 'audit' | 'allow' | 'deny' | 'default';
  reason: string;
  /** The key of the network rule that decided, or else of one for this host. */
  key?: string;
}

export interface Rule {
  kind: 'allow' | 'deny';
  placed: PlacedEndpoint;
  source: RequestRule;
  method: string;
  admits(query: Request['query']): boolean;
}

/** An endpoint's `path` picks its settings and bounds its secret, loosely: `/a/**` holds `/a`, and `*` crosses `/`. */
export function looseGlobs(path: string | undefined): string[] {
  if (!path || path === '**') return ['**'];
  if (path.endsWith('/**')) return [path.slice(0, -3), path];
  return [path.replace(/\*+/g, '{*,*/**/*}')];
}

/** Of two endpoints that hold a path, the more specific one's settings count. */
export function specificity({ path = '' }: Endpoint): number {
  return path.replaceAll('*', '').length;
}

export function methodMatches(rule: string, method: string): boolean {
  return rule === '*' || rule === method || (rule === 'GET' && method === 'HEAD');
}

/** All that applies to one program's connections to one host and port. */
export class Route {
  readonly rules: Rule[];
  /** Each endpoint's `path` as a strict glob, then as loose ones. */
  readonly endpointGlobs: string[];
  private readonly inspected: PlacedEndpoint[];
  private readonly looseOwners: PlacedEndpoint[];
  private readonly paths: GlobSet;

  constructor(readonly endpoints: readonly PlacedEndpoint[]) {
    this.inspected = endpoints.filter(({ endpoint }) => isInspected(endpoint));
    this.rules = this.inspected.flatMap((placed) => [
      ...(placed.endpoint.deny_rules ?? []).map((source) => toRule('deny', placed, source)),
      ...allowRulesOf(placed.endpoint).map((source) => toRule('allow', placed, source)),
    ]);
    this.looseOwners = this.inspected.flatMap((placed) => looseGlobs(placed.endpoint.path).map(() => placed));
    this.endpointGlobs = [
      ...this.inspected.map(({ endpoint }) => endpoint.path || '**'),
      ...this.inspected.flatMap(({ endpoint }) => looseGlobs(endpoint.path)),
    ];
    this.paths = new GlobSet([...this.rules.map(({ source }) => source.path ?? ''), ...this.endpointGlobs]);
  }

  /** For a canonical path: the rules whose paths match, and the endpoint whose settings count. */
  at(path: string): { rules: Rule[]; settings?: PlacedEndpoint } {
    const rules: Rule[] = [];
    const counted: PlacedEndpoint[] = [];
    let settings: PlacedEndpoint | undefined;
    for (const index of this.paths.match(redactPlaceholders(path))) {
      const rule = this.rules[index];
      const strict = this.inspected[index - this.rules.length];
      const loose = this.looseOwners[index - this.rules.length - this.inspected.length];
      if (rule) rules.push(rule);
      else if (strict) counted.push(strict);
      else if (loose && (!settings || specificity(loose.endpoint) >= specificity(settings.endpoint)))
        settings = loose;
    }
    return { rules: rules.filter(({ placed }) => counted.includes(placed)), settings };
  }

  judge(request: Request): Verdict {
    const key = this.endpoints[0]?.key;
    const verdict = (allowed: boolean, by: Verdict['by'], reason: string, at = key): Verdict => ({
      allowed,
      by,
      reason,
      key: at,
    });
    const skipping = this.endpoints.find(({ endpoint }) => endpoint.tls?.toLowerCase() === 'skip');
    if (skipping)
      return verdict(
        true,
        'uninspected',
        `${skipping.key} has tls: skip, so no request is inspected`,
        skipping.key,
      );
    const canonical = canonicalPath(request.path);
    if ('refusal' in canonical) return verdict(false, 'path', canonical.refusal);
    const { rules, settings } = this.at(canonical.path);
    if (canonical.path.includes('%2F') && !settings?.endpoint.allow_encoded_slash) {
      return verdict(
        false,
        'path',
        'the path holds an encoded slash, and its endpoint has no allow_encoded_slash',
      );
    }
    if (this.inspected.length === 0)
      return verdict(true, 'uninspected', `${key} has no protocol, so no request rule applies`);

    const method = request.method.toUpperCase();
    const matching = rules.filter((rule) => methodMatches(rule.method, method) && rule.admits(request.query));
    const rule = matching.find(({ kind }) => kind === 'deny') ?? matching[0];
    const named = rule && `the ${rule.kind} rule ${formatRule(rule.source)} in ${rule.placed.key}`;
    if (rule?.kind === 'allow') return verdict(true, 'allow', `${named} matches`, rule.placed.key);
    if (settings && settings.endpoint.enforcement !== 'enforce') {
      return verdict(
        true,
        'audit',
        `${settings.key} does not say enforcement: enforce, so it blocks nothing`,
        settings.key,
      );
    }
    return rule
      ? verdict(false, 'deny', `${named} matches`, rule.placed.key)
      : verdict(false, 'default', `no allow rule in ${key} matches`);
  }
}

function toRule(kind: Rule['kind'], placed: PlacedEndpoint, source: RequestRule): Rule {
  const admits = queryMatcher(queryGlobsOf(source), kind === 'allow' ? 'every' : 'some');
  return { kind, placed, source, method: source.method?.toUpperCase() ?? '', admits };
}

export function hostMatcher(
  pattern: string | undefined,
  allowedIps: readonly string[] = [],
): (host: string) => boolean {
  const lowered = pattern?.toLowerCase();
  // An endpoint with addresses and no name is for any name.
  if (!lowered) return () => allowedIps.length > 0;
  return lowered.includes('*') ? dottedMatcher([lowered]) : (host) => host === lowered;
}

function programMatcher(binaries: readonly string[]): (program: string) => boolean {
  const globs = new GlobSet(binaries.filter((path) => path.includes('*')));
  return (program) => binaries.includes(program) || globs.match(program).length > 0;
}

export class Evaluator {
  private readonly endpoints;
  private readonly routes = new Map<string, Route>();

  constructor(document: PolicyDocument) {
    this.endpoints = endpointsOf(document).map((placed, id) => ({
      id,
      placed,
      ports: portsOf(placed.endpoint),
      isHost: hostMatcher(placed.endpoint.host, placed.endpoint.allowed_ips),
      isProgram: programMatcher(placed.binaries),
    }));
  }

  private listed(host: string, port: number): Evaluator['endpoints'] {
    const name = host.toLowerCase();
    return this.endpoints.filter(({ ports, isHost }) => ports.includes(port) && isHost(name));
  }

  /** The endpoints for a host and port, whatever the program. */
  endpointsAt(host: string, port: number): PlacedEndpoint[] {
    return this.listed(host, port).map(({ placed }) => placed);
  }

  /** `programs` is the executable and its ancestors. */
  route(host: string, port: number, programs: readonly string[]): Route | undefined {
    const kept = this.listed(host, port).filter(({ isProgram }) => programs.some(isProgram));
    const key = kept.map(({ id }) => id).join();
    if (kept.length > 0 && !this.routes.has(key))
      this.routes.set(key, new Route(kept.map(({ placed }) => placed)));
    return this.routes.get(key);
  }

  evaluate(request: ProgramRequest): Verdict {
    const { host, port, binary, ancestors = [] } = request;
    const listed = this.endpointsAt(host, port);
    if (listed.length === 0)
      return { allowed: false, by: 'host', reason: `no endpoint lists ${host}:${port}` };
    const candidates =
      binary === undefined
        ? [...new Set(listed.flatMap(({ binaries }) => binaries))].map((path) => [path])
        : [[binary, ...ancestors]];
    const verdicts = candidates.flatMap((programs) => this.route(host, port, programs)?.judge(request) ?? []);
    const reason = `no rule for ${host}:${port} lists ${binary ?? 'any program'}`;
    return (
      verdicts.find(({ allowed }) => allowed) ??
      verdicts[0] ?? { allowed: false, by: 'program', reason, key: listed[0]?.key }
    );
  }
}
