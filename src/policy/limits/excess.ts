// What an OpenShell policy that we did not generate allows beyond the limits.
import { type Address, distinctAddresses, isAmong, sameAddress } from '../../base/address.js';
import { CREDENTIALS } from '../../catalog/entries.js';
import { SECRET_IN_PATH, buildPolicy } from '../access.js';
import { decide } from '../decide.js';
import { formatRequest } from '../explain/requests.js';
import type { AccessPolicy, HostPolicy, PolicyInput, Request } from '../model.js';
import { compilePolicy } from '../openshell/compile.js';
import { diffPolicies } from '../openshell/diff/diff.js';
import { type PolicyDocument, endpointsOf, portsOf } from '../openshell/document.js';
import { Evaluator, type ProgramRequest } from '../openshell/evaluate.js';
import { unreachableReason } from '../openshell/reachable.js';
import { hostLimit, levelLimit, limitRules, limitsOn } from './ceilings.js';

/** The policy that allows all that the limits do, on the hosts of this document. */
function loosestPolicy(input: PolicyInput, document: PolicyDocument): AccessPolicy {
  const hosts = endpointsOf(document).flatMap(({ endpoint }) =>
    portsOf(endpoint).map((port) => ({ host: endpoint.host?.toLowerCase() ?? '', port })),
  );
  const level = levelLimit(input.ceilings)?.value;
  return buildPolicy({
    ...input,
    logins: CREDENTIALS.map(({ login }) => login),
    level: level ?? 'NONE',
    confirm: false,
    // OpenShell cannot mask, so what it lets through by itself must hold no customer data.
    customerData: input.customerData && { ...input.customerData, mode: 'block' },
    rules: level ? [] : [{ path: '/**', action: 'allow' }],
    extraHosts: distinctAddresses(hosts).filter(
      (address) => !unreachableReason(address.host) && !hostLimit(input.ceilings, address),
    ),
  });
}

/** A secret in a path is refused on the hosts that get one, but no limit asks for that. */
function withSecretInPath({ ceiling, ...host }: HostPolicy): HostPolicy {
  return {
    ...host,
    clauses: host.clauses.filter((clause) => clause !== SECRET_IN_PATH),
    ceiling: ceiling && { ...ceiling, host: withSecretInPath(ceiling.host) },
  };
}

/** What keeps B2C hosts narrower than the level alone would, if anything does. */
function narrowingOf({ customerData, ceilings }: PolicyInput): string | undefined {
  const scopes = (['codeVersions', 'mrtEnvironments', 'sandboxes'] as const).flatMap((key) =>
    limitsOn(ceilings, key),
  );
  const source = customerData?.limit?.source ?? scopes[0]?.source;
  return source ? `the limit in ${source}` : customerData && '--customer-data';
}

/** The limit that a request would break. It is only an example, so any limit that bears on its host counts. */
function limitOn(policy: AccessPolicy, request: Request): string | undefined {
  const { rule } = decide(policy, request);
  if (rule.startsWith('limit in ')) return `the ${rule}`;
  const host = policy.addresses.find((each) => sameAddress(each, request));
  const narrowing = host?.kind === 'extra' ? undefined : narrowingOf(policy.input);
  const { ceilings } = policy.input;
  const [source] = host
    ? [
        ...(host.ceiling?.sources.values() ?? []),
        ...(host.ceiling?.host.clauses.flatMap((clause) => clause.source ?? []) ?? []),
      ]
    : [levelLimit(ceilings)?.source ?? limitRules(ceilings)[0]?.source];
  return narrowing ?? (source && `the limit in ${source}`);
}

/** Where a whole host is open, the first request found may be an odd read. A write that a limit refuses says more. */
function plainestExample(
  policy: AccessPolicy,
  document: PolicyDocument,
  found: ProgramRequest,
): ProgramRequest {
  const evaluator = new Evaluator(document);
  const paths = [found.path, '/on/demandware.servlet/webdav/Sites/Cartridges/version1/a.js'];
  const writes = paths.flatMap((path) => ['DELETE', 'PUT'].map((method) => ({ ...found, method, path })));
  const isRefusedByLimit = (request: ProgramRequest): boolean => {
    const { rule, effect } = decide(policy, request);
    return rule.startsWith('limit in ') && effect !== 'unknown' && evaluator.evaluate(request).allowed;
  };
  return [found, ...writes].find(isRefusedByLimit) ?? found;
}

/** One sentence for each excess, with an example request. In doubt, a policy exceeds the limits. */
export function excessOver(
  input: PolicyInput,
  document: PolicyDocument,
  exempt: readonly Address[] = [],
): string[] {
  const [first] = [...(input.ceilings ?? []), ...(input.otherCeilings ?? [])];
  const anyLimit = first ? `the limit in ${first.source}` : narrowingOf(input);
  if (!anyLimit) return [];
  const vague = endpointsOf(document).find(({ endpoint }) => (endpoint.host ?? '*').includes('*'));
  if (vague) return [`${vague.key} names no single host, so it cannot be held to ${anyLimit}.`];

  const loosest = loosestPolicy(input, document);
  const everyProgram = ['/**'];
  const reachable = loosest.addresses.filter(({ host }) => !unreachableReason(host)).map(withSecretInPath);
  const outer = compilePolicy(
    { ...loosest, addresses: reachable },
    { providers: {}, b2cBinaries: everyProgram, agentBinaries: everyProgram },
  ).document;
  const excess = diffPolicies(
    { ...document, network_policies: outer.network_policies },
    document,
  ).widened.flatMap(({ what, request }) => {
    if (!request)
      return what.includes('too complex') ? `Its rules are too complex to hold to ${anyLimit}.` : [];
    if (isAmong(request, exempt)) return [];
    const example = plainestExample(loosest, document, request);
    const limit = limitOn(loosest, example);
    return limit ? `It allows ${formatRequest(example)}, against ${limit}.` : [];
  });
  return [...new Set(excess)];
}
