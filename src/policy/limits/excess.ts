// What an OpenShell policy that we did not generate allows beyond the limits.
import { type Address, distinctAddresses, isAmong } from '../../base/address.js';
import { CREDENTIALS } from '../../catalog/entries.js';
import { buildPolicy } from '../access.js';
import { decide } from '../decide.js';
import { formatRequest } from '../explain/requests.js';
import type { AccessPolicy, PolicyInput, Request } from '../model.js';
import { compilePolicy } from '../openshell/compile.js';
import { diffPolicies } from '../openshell/diff/diff.js';
import { type PolicyDocument, endpointsOf, portsOf } from '../openshell/document.js';
import { unreachableReason } from '../openshell/reachable.js';
import { customerDataLimit, hostLimit, levelLimit } from './ceilings.js';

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
    rules: level ? [] : [{ path: '/**', action: 'allow' }],
    extraHosts: distinctAddresses(hosts).filter(
      (address) => !unreachableReason(address.host) && !hostLimit(input.ceilings, address),
    ),
  });
}

/** The limit that a request would break, if any bears on its host. */
function limitOn(policy: AccessPolicy, request: Request): string | undefined {
  const { rule } = decide(policy, request);
  if (rule.startsWith('limit in ')) return `the ${rule}`;
  const { ceilings = [] } = policy.input;
  const host = policy.addresses.find(({ host, port }) => host === request.host && port === request.port);
  const onB2c = ceilings.find(
    (ceiling) => customerDataLimit([ceiling]) ?? ceiling.codeVersions ?? ceiling.mrtEnvironments ?? ceiling.sandboxes,
  );
  const [bearing] = [
    ...(host?.ceiling?.sources.values() ?? []),
    ...(host?.ceiling?.host.clauses.flatMap(({ source }) => source ?? []) ?? []),
    ...(host?.kind === 'b2c' || host?.kind === undefined ? [onB2c?.source ?? []].flat() : []),
    ...(host ? [] : [levelLimit(ceilings)?.source ?? []].flat()),
  ];
  return bearing && `the limit in ${bearing}`;
}

/** One sentence for each excess, with an example request. In doubt, a policy exceeds the limits. */
export function excessOver(input: PolicyInput, document: PolicyDocument, exempt: readonly Address[] = []): string[] {
  const [any] = [...(input.ceilings ?? []), ...(input.otherCeilings ?? [])];
  if (!any) return [];
  const vague = endpointsOf(document).find(({ endpoint }) => (endpoint.host ?? '*').includes('*'));
  if (vague)
    return [`${vague.key} names no single host, so it cannot be held to the limit in ${any.source}.`];

  const loosest = loosestPolicy(input, document);
  const everyProgram = ['/**'];
  const reachable = loosest.addresses.filter(({ host }) => !unreachableReason(host));
  const outer = compilePolicy(
    { ...loosest, addresses: reachable },
    { providers: {}, b2cBinaries: everyProgram, agentBinaries: everyProgram },
  ).document;
  const excess = diffPolicies({ ...document, network_policies: outer.network_policies }, document).widened.flatMap(
    ({ what, request }) => {
      if (!request) return what.includes('too complex') ? `Its rules are too complex to hold to the limit in ${any.source}.` : [];
      const limit = !isAmong(request, exempt) && limitOn(loosest, request);
      return limit ? `It allows ${formatRequest(request)}, against ${limit}.` : [];
    },
  );
  return [...new Set(excess)];
}
