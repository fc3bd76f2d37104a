import { distinctAddresses, isAmong } from '../base/address.js';
import { TOKEN_PATH } from '../catalog/b2c/account-manager.js';
import { METHODS, withSegment } from '../catalog/operation.js';
import { servicesOf } from '../catalog/services.js';
import { decide } from './decide.js';
import { SPELLING, extraHosts, hostPolicy, isOpen, modelHost } from './hosts.js';
import { withCeilings } from './limits/ceiling-policy.js';
import type { AccessPolicy, Clause, PolicyInput } from './model.js';
import { ruleClauses } from './rules.js';
import { secretBindings } from './secrets.js';

/** OpenShell would put the secret into the path, and a server may echo it or store it as a file name. */
export const SECRET_IN_PATH: Clause = {
  ...SPELLING,
  methods: METHODS,
  paths: withSegment('', String.raw`*{\[CREDENTIAL\],%5BCREDENTIAL%5D}*`),
  about: 'a secret in the path',
};

function gaps(policy: AccessPolicy): string[] {
  const { settings, logins, level, rules } = policy.input;
  const warnings: string[] = [];
  const checksTenant = level === 'NO_UPDATE' || level === 'NO_DELETE';
  if (checksTenant && logins.includes('oauth') && settings.shortCode && !settings.tenantId) {
    warnings.push(
      `No tenant-id is configured, so SCAPI writes are refused at ${level}: they could reach any tenant.`,
    );
  }
  const token = rules.length > 0 && policy.secrets.find(({ path }) => path === TOKEN_PATH);
  const decision = token && decide(policy, { ...token, method: 'POST' });
  if (decision && decision.verdict !== 'allow') {
    warnings.push(
      `${decision.rule} also stops token requests, so nothing can sign in. Put {"method":"POST","path":"${TOKEN_PATH}","action":"allow"} before it.`,
    );
  }
  return warnings;
}

function ownPolicy(input: PolicyInput): AccessPolicy {
  const services = servicesOf(input.settings);
  const rules = ruleClauses(input.rules, input.settings.tenantId);
  const b2c = distinctAddresses(
    services.filter((service) => isOpen(service, input)).flatMap((service) => service.addresses),
  ).map((address) => {
    const here = services.filter((service) => isAmong(address, service.addresses));
    return hostPolicy(address, here, rules.clauses, input);
  });
  const models = input.model?.endpoints.map(modelHost) ?? [];
  const extra = extraHosts(input, [...services.flatMap((service) => service.addresses), ...models]);
  const ownHosts = input.ownHosts?.filter((host) => isAmong(host, extra.hosts));
  const secrets = secretBindings({ ...input, ownHosts });
  const addresses = [...b2c, ...models, ...extra.hosts].map((host) =>
    isAmong(host, secrets) ? { ...host, clauses: [SECRET_IN_PATH, ...host.clauses] } : host,
  );
  const policy = { input, services, addresses, secrets, warnings: [...rules.warnings, ...extra.warnings] };
  return { ...policy, warnings: [...policy.warnings, ...gaps(policy)] };
}

export function buildPolicy(input: PolicyInput): AccessPolicy {
  return withCeilings(ownPolicy(input), ownPolicy);
}
