import { CREDENTIALS } from '../../catalog/entries.js';
import type { Credential } from '../../catalog/entry.js';
import { OWN_SUFFIX, PROVIDER_KINDS } from '../../catalog/providers.js';
import { destinationsOf } from '../../catalog/services.js';
import {
  type PlacedEndpoint,
  type PolicyDocument,
  endpointsOf,
  formatEndpoint,
  isInspected,
  portsOf,
} from './document.js';
import type { AccessPolicy } from '../model.js';
import { unreachableReason } from './reachable.js';

/** The credential that a provider of ours holds, told by the end of its name. */
function credentialIn(provider: string): Credential | undefined {
  if (provider.includes(OWN_SUFFIX)) return undefined;
  const kind = PROVIDER_KINDS.find(({ suffix }) => provider.endsWith(`-${suffix}`));
  return CREDENTIALS.find(({ variables }) => variables[0] === kind?.variable);
}

function isUsualHost(credential: Credential, host: string): boolean {
  const isDefault = destinationsOf(credential, {}).some((usual) => usual.host === host);
  return isDefault || (!host.includes('*') && Boolean(credential.usualHosts?.test(host)));
}

function foreignSecret(
  { endpoint }: PlacedEndpoint,
  provider: string,
  policy: AccessPolicy | undefined,
): string | false {
  const host = endpoint.host?.toLowerCase() ?? '';
  const ours = credentialIn(provider);
  const warning = `would receive the secret of ${provider}, and is not that secret's own host`;
  if (!policy) {
    const isUnusual = ours !== undefined && !isUsualHost(ours, host);
    return isUnusual && `${warning}, unless your configuration names it`;
  }
  const homes = policy.secrets.filter(
    (secret) => secret.host === host && (!ours || secret.variable === ours.variables[0]),
  );
  return !portsOf(endpoint).every((port) => homes.some((home) => home.port === port)) && warning;
}

function weaknesses(
  placed: PlacedEndpoint,
  policy: AccessPolicy | undefined,
): (string | false | undefined)[] {
  const { endpoint } = placed;
  const provider = endpoint.credential_binding?.provider;
  const unreachable = unreachableReason(endpoint.host ?? '');
  return [
    endpoint.tls === 'skip' && 'has tls: skip, so no request to this host is inspected',
    !isInspected(endpoint) && 'has no protocol, so no request rule applies to it. Add protocol: rest',
    isInspected(endpoint) &&
      endpoint.enforcement !== 'enforce' &&
      `${endpoint.enforcement ? 'has enforcement: audit' : 'has no enforcement, which means audit'}, so it blocks nothing. Write enforcement: enforce`,
    provider && foreignSecret(placed, provider, policy),
    provider &&
      /^\/?\**$/.test(endpoint.path ?? '') &&
      `has no path, so the secret of ${provider} can be sent to any path`,
    endpoint.allow_uninspected_credentials &&
      'has allow_uninspected_credentials, so a secret can pass unchecked',
    unreachable && `can never be reached: ${unreachable}`,
  ];
}

/** Warnings on what quietly turns protection off in a policy file. With `policy`, a secret's own hosts are known. */
export function reviewPolicy(document: PolicyDocument, policy?: AccessPolicy): string[] {
  const warnings = endpointsOf(document).flatMap((placed) =>
    weaknesses(placed, policy).flatMap((weakness) =>
      weakness ? `${formatEndpoint(placed.endpoint)} in ${placed.key} ${weakness}.` : [],
    ),
  );
  const middleware = Object.keys(document.network_middlewares ?? {});
  if (middleware.length === 0) return warnings;
  return [
    ...warnings,
    `The policy has middleware (${middleware.join(', ')}), which can still deny or change a request that the rules allow.`,
  ];
}
