import { formatAddress, isAmong, sameAddress } from '../../base/address.js';
import { EFFECTS } from '../../catalog/effects.js';
import { UsageError } from '../../base/errors.js';
import {
  BASELINE,
  type Endpoint,
  type NetworkRule,
  type PolicyDocument,
  type RequestRule,
} from './document.js';
import { type FlatRule, type Flattened, isBelow } from './flatten.js';
import type { AccessPolicy, Clause, HostPolicy, SecretBinding } from '../model.js';
import { scopedHost } from '../limits/scopes.js';
import { unreachableReason } from './reachable.js';
import { scopeRefusals, scopeWarnings } from './scopes.js';
import { type Comments, toYaml } from './yaml-text.js';
import { flattenWithin } from './ceiling.js';

export interface CompileOptions {
  /** The provider that holds each secret, by variable. A secret without one is bound nowhere. */
  providers: Record<string, string>;
  /** The programs that may reach B2C hosts. */
  b2cBinaries: string[];
  /** The programs that may reach the coding agent's model. */
  agentBinaries?: string[];
  /** A rule that the policy does not give, with its comment in the file. */
  ownRule?: { rule: Required<NetworkRule>; comment: string };
}

/** OpenShell refuses a policy above 256 KiB once encoded, and its JSON is a little longer than that encoding. */
const MAX_BYTES = 256 * 1024;

function commentOn({ origin, rule, about, service, operation }: Clause): string {
  if (origin === 'spelling') return `Never: ${about}`;
  if (origin === 'customerData') return `Customer data: ${about}`;
  if (origin === 'guard') return `Could get around ${rule}: ${about}`;
  if (origin === 'login') return `${service}: no credential for it`;
  return operation ? `${service}: ${EFFECTS[operation.effect].does}${about ? ` (${about})` : ''}` : rule;
}

/** Rules in the order of their clauses, each clause's first with a comment. */
function listRules<T extends object>(
  host: HostPolicy,
  rules: (FlatRule & { repeats?: boolean })[],
  wrap: (rule: RequestRule) => T,
  comments: Comments,
): T[] {
  const clauses = [...host.clauses, ...(host.ceiling?.host.clauses ?? [])];
  const sorted = rules.toSorted((a, b) => clauses.indexOf(a.clause) - clauses.indexOf(b.clause));
  let lastComment = '';
  return sorted.map(({ clause, method, path, repeats }) => {
    const item = wrap({ method, path, ...(clause.query && { query: { ...clause.query } }) });
    const comment = repeats ? 'As on the whole host' : commentOn(clause);
    if (comment !== lastComment) comments.set(item, comment);
    lastComment = comment;
    return item;
  });
}

/** One endpoint for each place of a secret, as only an endpoint's `path` bounds a secret, and one for the rest. */
function endpointsFor(
  host: HostPolicy,
  { allow, deny }: { allow: FlatRule[]; deny: FlatRule[] },
  bindings: (SecretBinding & { provider: string })[],
  comments: Comments,
): Endpoint[] {
  const [anyRule] = allow;
  if (!anyRule) return [];
  const endpoint = (settings: Endpoint, allowed: FlatRule[], denied: FlatRule[]): Endpoint => ({
    host: host.host,
    port: host.port,
    protocol: 'rest',
    enforcement: 'enforce',
    ...settings,
    ...(host.encodedSlash && { allow_encoded_slash: true }),
    rules: listRules(host, allowed, (rule) => ({ allow: rule }), comments),
    ...(denied.length > 0 && { deny_rules: listRules(host, denied, (rule) => rule, comments) }),
  });
  const unbound = allow.filter(({ path }) => !bindings.some((binding) => isBelow(path, binding.path)));
  const bound = bindings.map((binding) => {
    const { path, provider, variable } = binding;
    const own = allow.filter((rule) => isBelow(rule.path, path));
    const settings = {
      path,
      credential_binding: { provider },
      // A secret with `+` or `%` travels in the form, since Account Manager decodes a Basic header.
      ...(binding.places.includes('oauth') && { request_body_credential_rewrite: true }),
    };
    // An endpoint needs a rule. Repeating one adds nothing, as the rules of all a host's endpoints count together.
    const reads = allow
      .filter((rule) => rule.path === '/**' && rule.method === 'GET')
      .map((rule) => ({ ...rule, path, repeats: true }));
    const rules = [...reads, ...own];
    const item = endpoint(settings, rules.length > 0 ? rules : [anyRule], unbound.length > 0 ? [] : deny);
    comments.set(item, `${variable} may be sent here.`);
    return item;
  });
  if (unbound.length === 0) return bound;
  const rest = endpoint({}, unbound, deny);
  if (bound.length > 0)
    comments.set(rest, 'The whole host, without a secret. Its deny rules hold for the endpoints above too.');
  return [...bound, rest];
}

function reachWarnings(policy: AccessPolicy): string[] {
  return policy.addresses.flatMap((host) => {
    const reason = unreachableReason(host.host);
    if (!reason) return [];
    const message = `OpenShell can never reach ${formatAddress(host)}: ${reason}.`;
    // A declared host may be meant for the embedded sandbox alone.
    if (host.kind !== 'extra' || isAmong(host, policy.input.ownHosts ?? [])) return message;
    throw new UsageError(message, 'Leave this host out. For a server on this machine, use `b2c agent run`.');
  });
}

/** One warning for each rule that OpenShell honours only in part. */
function lossWarnings(losses: Flattened['losses']): string[] {
  return [...new Set(losses.map(({ allowed }) => allowed.rule))].map((rule) => {
    const refusals = losses
      .filter(({ allowed }) => allowed.rule === rule)
      .map(({ refused }) =>
        refused.origin === 'level' ? `the refusal of ${refused.about ?? refused.service}` : refused.rule,
      );
    return `OpenShell cannot except ${rule} from ${[...new Set(refusals)].join(', or from ')}. A request that matches both is denied. A path that is spelt from its start, without a leading /**, can be excepted.`;
  });
}

const HEADER = (level: string): string[] => [
  `What this sandbox may do, at safety level ${level}. Made by \`b2c setup openshell\`.`,
  'A request passes if an allow rule matches it and no deny rule does. A GET rule covers HEAD.',
  'In a path, * is one segment, ** any number, {a,b} either, and [Aa] a letter in either case.',
  'If you edit this file it is kept, and flags no longer change it. `b2c policy diff` shows what an edit means.',
];

function toDocument(
  policy: AccessPolicy,
  options: CompileOptions,
): { document: PolicyDocument; comments: Comments; losses: Flattened['losses'] } {
  const losses: Flattened['losses'] = [];
  const comments: Comments = new Map();
  const network: Record<string, Required<NetworkRule>> = {};
  const binaries = { b2c: options.b2cBinaries, model: options.agentBinaries ?? [], extra: ['/**'] };
  for (const host of policy.addresses) {
    if (host.kind === 'extra' && unreachableReason(host.host)) continue;
    const rules = flattenWithin(host, [...scopeRefusals(policy, host), ...host.clauses]);
    losses.push(...rules.losses);
    const bindings = policy.secrets.flatMap((secret) => {
      const provider = options.providers[secret.variable];
      return provider && !secret.embeddedOnly && sameAddress(secret, host) ? { ...secret, provider } : [];
    });
    const endpoints = endpointsFor(host, rules, bindings, comments);
    if (endpoints.length === 0) continue;
    network[host.key] ??= {
      name: host.key,
      binaries: binaries[host.kind].map((path) => ({ path })),
      endpoints: [],
    };
    network[host.key]?.endpoints.push(...endpoints);
  }
  if (options.ownRule) {
    const { rule, comment } = options.ownRule;
    network[rule.name] = rule;
    for (const endpoint of rule.endpoints) comments.set(endpoint, comment);
  }
  const document: PolicyDocument = {
    version: 1,
    filesystem_policy: {
      include_workdir: true,
      read_only: [...BASELINE.read_only, '/opt'],
      read_write: ['/sandbox', ...BASELINE.read_write, '/dev/shm'],
    },
    landlock: { compatibility: 'best_effort' },
    network_policies: network,
  };
  if (JSON.stringify(document).length > MAX_BYTES) {
    const hasScopes = policy.addresses.some((host) => scopedHost(policy, host).clauses.length > 0);
    throw new UsageError(
      `The Safety Mode rules ${hasScopes ? "and the limits' scopes " : ''}make a policy above OpenShell's limit of 256 KiB.`,
      hasScopes
        ? 'Use --broker, which has no such limit. Or name fewer and shorter patterns, each with any * at its end.'
        : 'Use fewer rules, or fewer exceptions to block rules.',
    );
  }
  return { document, comments, losses };
}

/** Each rule is compared with all the others. Trying the first 128, 256 and so on refuses too many of them early. */
function refuseTooManyRules(policy: AccessPolicy, options: CompileOptions): void {
  const isRule = ({ origin }: Clause): boolean => origin === 'rule' || origin === 'guard';
  for (let kept = 128; kept * 2 < policy.input.rules.length; kept *= 2) {
    const addresses = policy.addresses.map((host) => {
      const dropped = new Set(host.clauses.filter(isRule).slice(kept));
      return { ...host, clauses: host.clauses.filter((clause) => !dropped.has(clause)) };
    });
    toDocument({ ...policy, addresses }, options);
  }
}

/** The OpenShell policy that allows what `decide` allows or, where that cannot be written, less. */
export function compilePolicy(
  policy: AccessPolicy,
  options: CompileOptions,
): { document: PolicyDocument; yaml: string; warnings: string[] } {
  const unreachable = reachWarnings(policy);
  refuseTooManyRules(policy, options);
  const { document, comments, losses } = toDocument(policy, options);
  return {
    document,
    yaml: toYaml(document, HEADER(policy.input.level), comments),
    warnings: [...unreachable, ...lossWarnings(losses), ...scopeWarnings(policy)],
  };
}
