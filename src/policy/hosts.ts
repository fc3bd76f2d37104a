// The clauses of one host: a B2C host, a coding agent's model, or an extra host.
import { type Address, distinctAddresses, formatAddress } from '../base/address.js';
import { isLooser } from '../base/levels.js';
import { EFFECTS } from '../catalog/effects.js';
import { isB2cDomain } from '../catalog/hosts.js';
import type { Operation } from '../catalog/operation.js';
import type { OwnHost, RequestPattern } from '../catalog/own-host.js';
import { type Service, extraService } from '../catalog/services.js';
import { canonicalPath } from './canonical.js';
import { customerDataClauses } from './customer-data.js';
import { withGuards } from './guards.js';
import type { Clause, HostPolicy, ModelAccess, PolicyInput } from './model.js';
import type { RuleClause } from './rules.js';

export const MODEL_KEY = 'b2c_agent_model';
export const SPELLING = { verdict: 'deny', origin: 'spelling', rule: 'request spelling' } as const;

export function isOpen(service: Service, { logins }: PolicyInput): boolean {
  return service.logins.length === 0 || service.logins.some((login) => logins.includes(login));
}

function levelClauses(service: Service, operations: readonly Operation[], input: PolicyInput): Clause[] {
  return operations.map((operation) => {
    const { methods, paths, query, about, effect } = operation;
    const clause = { methods, paths, query, about, operation, service: service.name };
    if (!isOpen(service, input))
      return { ...clause, verdict: 'deny', origin: 'login', rule: 'missing credential' };
    const refusal = input.confirm ? 'confirm' : 'deny';
    const verdict = isLooser(EFFECTS[effect].level, input.level) ? refusal : 'allow';
    return { ...clause, verdict, origin: 'level', rule: `level ${input.level}`, level: input.level };
  });
}

/** The policy of one host, which several services may share. */
export function hostPolicy(
  address: Address,
  services: Service[],
  rules: readonly RuleClause[],
  input: PolicyInput,
): HostPolicy {
  const level = [
    ...services.flatMap((service) => levelClauses(service, service.operations, input)),
    ...services.flatMap((service) => levelClauses(service, service.otherwise ?? [], input)),
  ];
  const serves = (name: string): boolean =>
    services.some((service) => service.name === name && isOpen(service, input));
  const methods = new Set(level.flatMap((clause) => clause.methods));
  const own = rules
    .filter(({ only }) => only === undefined || serves(only))
    .map((clause) => ({ ...clause, methods: clause.methods.filter((method) => methods.has(method)) }));
  const encodedSlash = services.some((service) => service.encodedSlash && isOpen(service, input));
  const refused = services.flatMap(({ refused }) =>
    refused && encodedSlash ? { ...SPELLING, ...refused } : [],
  );
  return {
    host: address.host,
    port: address.port,
    kind: 'b2c',
    key: services[0]?.key ?? '',
    encodedSlash,
    clauses: [...refused, ...customerDataClauses(services, input), ...withGuards(own, level)],
  };
}

/** As under OpenShell, what holds for GET holds for HEAD. */
const methodsFor = (method: string): string[] => (method === 'GET' ? ['GET', 'HEAD'] : [method]);

export function modelHost({ host, port, requests }: ModelAccess['endpoints'][number]): HostPolicy {
  const clauses = requests.map(({ method, path }): Clause => ({
    verdict: 'allow',
    origin: 'model',
    rule: "the coding agent's model",
    service: 'Model API',
    methods: methodsFor(method),
    paths: [path],
  }));
  return { host, port, kind: 'model', key: MODEL_KEY, encodedSlash: false, clauses };
}

function allowClause({ method, path }: RequestPattern, rule: string): RuleClause {
  const canonical = canonicalPath(path);
  const paths = ['path' in canonical ? canonical.path : path];
  return { verdict: 'allow', origin: 'rule', rule, methods: methodsFor(method), paths };
}

export function extraHosts(
  input: PolicyInput,
  ours: readonly Address[],
): { hosts: HostPolicy[]; warnings: string[] } {
  const hosts: HostPolicy[] = [];
  const warnings: string[] = [];
  const flagged = input.extraHosts.map((address): OwnHost => ({ ...address, allow: [], secrets: [] }));
  for (const { level = input.level, allow, host, port } of distinctAddresses([
    ...(input.ownHosts ?? []),
    ...flagged,
  ])) {
    const address = { host, port };
    const name = formatAddress(address);
    if (ours.some((other) => other.host === host && (other.port === port || other.port === 443))) {
      warnings.push(
        `The extra host ${name} is a B2C or model host with a policy of its own, so it widens nothing.`,
      );
      continue;
    }
    if (isB2cDomain(address.host)) {
      warnings.push(
        `The extra host ${name} is a B2C host outside this configuration. Only the method of a request is checked there, so a POST could delete.`,
      );
    }
    const rules = allow.map((request, index) => allowClause(request, `allow rule ${index + 1} of ${name}`));
    hosts.push({
      ...hostPolicy(address, [extraService(address)], rules, { ...input, level }),
      kind: 'extra',
    });
  }
  return { hosts, warnings };
}
