// The limits as a policy of their own. A request must pass it as well as the sandbox's, so no rule, level or
// confirmation can reach past a limit, and a limit has the same guards against overrides and batches as a rule.
import { type Address, hostAndPort, isAmong, sameAddress } from '../../base/address.js';
import { isLooser } from '../../base/levels.js';
import { isB2cDomain } from '../../catalog/hosts.js';
import { METHODS } from '../../catalog/operation.js';
import { GlobSet } from '../glob/glob-set.js';
import { levelOnExtraHost } from '../host-remedy.js';
import type { AccessPolicy, Clause, HostPolicy, PolicyInput, Request } from '../model.js';
import { describeRule, isForCliOnly, ruleClauses } from '../rules.js';
import { appliesTo, levelLimit, limitRules } from './ceilings.js';
import { otherInstanceClauses, otherTenantClauses } from './other-instances.js';

/** What only the level would refuse, no limit does while the level has none. */
const ANY_REQUEST: Clause = {
  verdict: 'allow',
  origin: 'rule',
  rule: 'no limit',
  methods: METHODS,
  paths: ['/**'],
};

/** The clauses that keep this host from being a way to an instance that a limit is for. */
function detourClauses(host: HostPolicy, input: PolicyInput): Clause[] {
  if (host.kind === 'extra') return extraHostDetours(host, input);
  return host.key === 'b2c_scapi' ? (input.otherCeilings ?? []).flatMap(otherTenantClauses) : [];
}

function extraHostDetours(host: Address, { ceilings = [], otherCeilings = [] }: PolicyInput): Clause[] {
  const names = [host.host, hostAndPort(host), sandboxTenant(host)];
  // A lone * stands for every instance, and makes no host one.
  const named = [...ceilings, ...otherCeilings].filter(({ instances = [] }) =>
    appliesTo({ instances: instances.filter((pattern) => pattern !== '*') }, names),
  );
  return [...new Set([...named, ...(isB2cDomain(host.host) ? ceilings : [])])].flatMap(otherInstanceClauses);
}

function sandboxTenant({ host }: Address): string {
  return /^(\w{4})-(\w{3})\.dx\./.exec(host)?.slice(1).join('_') ?? host;
}

/** The file and line of a limit that would refuse a request to a closed host, were that opened as an extra host. */
export function limitOnceOpen(input: PolicyInput, request: Request): string | undefined {
  const [level, needed] = [levelLimit(input.ceilings), levelOnExtraHost(request)];
  if (level && needed && isLooser(needed, level.value)) return level.source;
  const byRules = limitRules(input.ceilings).flatMap(({ rule, source }) =>
    ruleClauses([rule], undefined).clauses.flatMap((clause) => (clause.only ? [] : { ...clause, source })),
  );
  return [...extraHostDetours(request, input), ...byRules].find(
    ({ verdict, methods, paths, query }) =>
      verdict === 'deny' &&
      !query &&
      methods.includes(request.method.toUpperCase()) &&
      new GlobSet(paths).match(request.path).length > 0,
  )?.source;
}

/** Gives each host that a limit bears on its `ceiling`. `build` makes a policy without regard to limits. */
export function withCeilings(
  policy: AccessPolicy,
  build: (input: PolicyInput) => AccessPolicy,
): AccessPolicy {
  const { ceilings = [], otherCeilings = [], settings, logins } = policy.input;
  if (ceilings.length + otherCeilings.length === 0) return policy;

  const level = levelLimit(ceilings);
  const sources = new Map(level ? [[`level ${level.value}`, level.source]] : []);
  const rules = limitRules(ceilings).flatMap(({ rule, source }) => {
    const label = `the rule "${describeRule(rule)}" of a limit`;
    if (!sources.has(label)) sources.set(label, source);
    return isForCliOnly(rule) ? [] : { ...rule, label };
  });
  const extraHosts = policy.addresses
    .filter(({ kind }) => kind === 'extra')
    .map(({ host, port }) => ({ host, port }));
  const input: PolicyInput = {
    settings,
    logins,
    level: level?.value ?? 'NONE',
    confirm: false,
    rules,
    extraHosts,
  };
  const outer = level || rules.length > 0 ? build(input) : undefined;
  // Safety Mode leaves extra hosts alone, but a limit is on the whole sandbox.
  const onExtraHosts = ruleClauses(rules, undefined).clauses.filter(({ only }) => only === undefined);

  const addresses = policy.addresses.map((host): HostPolicy => {
    if (host.kind === 'model') return host;
    const detours = detourClauses(host, policy.input);
    if (!outer && detours.length === 0) return host;
    const clauses = [
      ...detours,
      ...(isAmong(host, extraHosts) ? onExtraHosts : []),
      ...(outer?.addresses.find((each) => sameAddress(each, host))?.clauses ?? []),
      ...(level ? [] : [ANY_REQUEST]),
    ];
    return { ...host, ceiling: { host: { ...host, clauses }, input, sources } };
  });
  const warnings = (outer?.warnings ?? []).flatMap((warning) => {
    const label = rules.find(({ label }) => warning.startsWith(label))?.label;
    return label ? `${sources.get(label)}: ${warning.replace(/ Put \{.*/, '')}` : [];
  });
  return { ...policy, addresses, warnings: [...policy.warnings, ...warnings] };
}
