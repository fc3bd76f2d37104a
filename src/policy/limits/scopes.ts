// A scope confines writes to the code versions, environments or sandboxes that a limit names.
import { isAmong } from '../../base/address.js';
import { type Inspection, SCOPES, SCOPE_KEYS, type ScopeKey } from '../../catalog/b2c/scopes.js';
import { asPath } from '../canonical.js';
import { nameShapes } from '../glob/from-minimatch.js';
import { GlobSet } from '../glob/glob-set.js';
import { renderShapes } from '../glob/render.js';
import { toBytes } from '../glob/syntax.js';
import { matchingClauses } from '../match.js';
import type { AccessPolicy, Clause, Decision, HostPolicy, Request } from '../model.js';
import { limitsOn } from './ceilings.js';
import { limitDenial } from './verdict.js';

export interface Scope {
  key: ScopeKey;
  /** Patterns, which ignore case. */
  names: readonly string[];
  /** The file and line of its limit. */
  source: string;
}

/** A refusal that spares the paths in `except`. With an `inspection`, only OpenShell refuses, and our proxy looks. */
export interface ScopeClause extends Clause {
  scope: Scope;
  except: string[];
  isExcepted(path: string): boolean;
  inspection?: Inspection;
}

/** The names as globs, each a list of its parts. A pattern that no glob can spell admits nothing. */
function globsOf(names: readonly string[]): string[][] {
  return names.flatMap((pattern) =>
    pattern.split('/').reduce<string[][]>(
      (starts, part) => {
        const { shapes, exact } = nameShapes(part);
        const globs = exact ? renderShapes(shapes).map((glob) => glob.slice(1)) : [];
        return starts.flatMap((start) => globs.map((glob) => [...start, glob]));
      },
      [[]],
    ),
  );
}

export function isInScope({ names }: Scope, name: string): boolean {
  const globs = globsOf(names).map((parts) => parts.join('/'));
  return new GlobSet(globs).match(asPath(toBytes(name))).length > 0;
}

function filledIn(template: string, { names }: Scope): string[] {
  if (!template.includes('<')) return [template];
  // A pattern with a wildcard is meant for names, and could match an id by chance.
  const fitting = template.includes('<id>')
    ? names.filter((name) => /^([\da-f-]{36}|\*)$/i.test(name))
    : names;
  return globsOf(fitting).map(([first = '', second = '']) =>
    template.replace(/<(1|id)>/, () => first).replace('<2>', () => second),
  );
}

function clausesOf(scope: Scope, services: readonly string[]): ScopeClause[] {
  return SCOPES[scope.key].requests
    .filter(({ service }) => services.includes(service))
    .map(({ service, except: templates = [], exceptWithProxy = [], ...requests }) => {
      const except = [...new Set(templates.flatMap((template) => filledIn(template, scope)))];
      const exceptions = new GlobSet([
        ...except,
        ...exceptWithProxy.flatMap((template) => filledIn(template, scope)),
      ]);
      const isExcepted = (path: string): boolean => exceptions.match(path).length > 0;
      // The name stands in policy.yaml, which goes into git, so it does not hold the path of the limit's file.
      const rule = `${service}: a limit on ${scope.key}`;
      return { ...requests, verdict: 'deny', origin: 'rule', rule, scope, except, isExcepted };
    });
}

interface ScopedHost extends HostPolicy {
  clauses: ScopeClause[];
}

const scoped = new WeakMap<HostPolicy, ScopedHost>();

/** The host with the clauses of all scopes in place of its own. A request must pass these as well. */
export function scopedHost({ input, services }: AccessPolicy, host: HostPolicy): ScopedHost {
  let found = scoped.get(host);
  if (!found) {
    const here = services.filter(({ addresses }) => isAmong(host, addresses)).map(({ name }) => name);
    const clauses = SCOPE_KEYS.flatMap((key) =>
      limitsOn(input.ceilings, key).flatMap(({ value, source }) =>
        clausesOf({ key, names: value, source }, here),
      ),
    );
    scoped.set(host, (found = { ...host, clauses }));
  }
  return found;
}

/** The scopes' clauses that cover a request with a canonical path. */
export function scopeClausesFor(policy: AccessPolicy, request: Request): ScopeClause[] {
  const host = policy.addresses.find(
    ({ host, port }) => host === request.host.toLowerCase() && port === request.port,
  );
  const all = host && scopedHost(policy, host);
  if (!all?.clauses.length) return [];
  const matching = matchingClauses(all, request.method, request.path, request.query) as ScopeClause[];
  return matching.filter((clause) => !clause.isExcepted(request.path));
}

/** A scope's denial. `what` says how the request leaves the scope. */
export function outsideScope({ key, names, source }: Scope, what: string): ReturnType<typeof limitDenial> {
  const { noun } = SCOPES[key];
  const allowed = names.length > 0 ? `only the ${noun} ${names.join(', ')}` : `no ${noun}`;
  return limitDenial(`writes may reach ${allowed}, and ${what}`, source);
}

/** The decision, unless the request's path leaves a scope. What only our proxy can check is said in the reason. */
export function withinScopes(decision: Decision, policy: AccessPolicy, request: Request): Decision {
  const clauses = scopeClausesFor(policy, request);
  const refusing = clauses.find(({ inspection }) => !inspection);
  if (refusing) {
    const what = refusing.about ? `that rules out ${refusing.about}` : 'this request reaches further';
    return { ...decision, ...outsideScope(refusing.scope, what) };
  }
  const [open] = clauses;
  if (!open || decision.verdict !== 'allow') return decision;
  const condition = `if it stays within the limit in ${open.scope.source}. OpenShell without the broker cannot tell, and refuses it`;
  return { ...decision, reason: `${decision.reason}, ${condition}` };
}
