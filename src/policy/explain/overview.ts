// What a sandbox can do, in words, for `policy show`.
import { formatAddress } from '../../base/address.js';
import { EFFECTS } from '../../catalog/effects.js';
import { DAV_DELETES, DAV_READS, DAV_WRITES } from '../../catalog/operation.js';
import { isLooser } from '../../base/levels.js';
import { count, kebabCase } from '../../base/text.js';
import { isOpen } from '../hosts.js';
import {
  type PolicyDocument,
  type RequestRule,
  allowRulesOf,
  endpointsOf,
  formatEndpoint,
  formatRule,
  isInspected,
} from '../openshell/document.js';
import type { AccessPolicy, Clause } from '../model.js';
import { addCredential } from '../remedy.js';
import { describeRule } from '../rules.js';
import { customerDataSection } from './customer-data.js';
import { clausesByService, summarize } from './summary.js';
import { limitSections } from '../limits/overview.js';

export interface Section {
  title: string;
  rows: string[][];
}

const VERDICT_WORDS = { allow: 'allowed', confirm: 'asked', deny: 'refused' };

const BLIND_SPOTS: Section = {
  title: 'What the network cannot tell apart',
  rows: [
    'A sandbox reset from a start or stop. Only the embedded sandbox reads the body, and refuses it at NO_DELETE.',
    'Removing a Managed Runtime variable from setting one.',
    'An overwrite from a new file or object.',
    'What a job, deployed code or a storefront page does once it runs.',
    'One Managed Runtime project or on-demand sandbox from another, unless a limit scopes the writes.',
    'Under OpenShell, a method override in a header or a form from a plain POST.',
  ].map((line) => [line]),
};

/** Whether the verdict differs from what the service's ordinary requests with that method get. */
function isSurprising({ verdict, methods, about, origin, level }: Clause, { input }: AccessPolicy): boolean {
  if (!about || origin === 'spelling') return false;
  const usual = methods.includes('GET') ? 'read' : methods.includes('DELETE') ? 'delete' : 'write';
  return (verdict === 'allow') === isLooser(EFFECTS[usual].level, level ?? input.level);
}

function exceptions(policy: AccessPolicy): string[][] {
  return [...clausesByService(policy)].flatMap(([service, clauses]) =>
    (['allow', 'confirm', 'deny'] as const).flatMap((verdict) => {
      const abouts = new Set(
        clauses
          .filter((clause) => clause.verdict === verdict && isSurprising(clause, policy))
          .map(({ about }) => about),
      );
      return abouts.size > 0 ? [[service, VERDICT_WORDS[verdict], [...abouts].join('; ')]] : [];
    }),
  );
}

export function policyOverview(policy: AccessPolicy): Section[] {
  const { level, rules } = policy.input;
  const { services } = policy;
  const hostsOf = (name = ''): string =>
    [
      ...new Set(
        services
          .filter((service) => service.name === name)
          .flatMap(({ addresses }) => addresses.map(formatAddress)),
      ),
    ].join(', ');
  const closed = services.flatMap((service) => {
    if (!isOpen(service, policy.input)) return [[service.name, addCredential(service.name).text]];
    return service.addresses.length > 0
      ? []
      : [[service.name, `Configure ${kebabCase(service.host.settings?.at(-1) ?? '')}.`]];
  });
  return [
    ...limitSections(policy.input),
    {
      title: `Safety level ${level}`,
      rows: summarize(policy).map((row, index) => [...row, index === 0 ? 'Host' : hostsOf(row[0])]),
    },
    {
      title: 'Safety Mode rules, which come first',
      rows: rules.map((rule, index) => [`${index + 1}.`, describeRule(rule)]),
    },
    customerDataSection(policy),
    { title: 'Exceptions', rows: exceptions(policy) },
    { title: 'Closed', rows: closed.filter(([name], index) => name !== closed[index - 1]?.[0]) },
    {
      title: 'Where secrets may go',
      rows: policy.secrets.map((secret) => [
        secret.variable,
        `${formatAddress(secret)}${secret.path}${secret.embeddedOnly ? ' (embedded sandbox only)' : ''}`,
      ]),
    },
    BLIND_SPOTS,
  ];
}

/** How much of these methods is allowed: `any path`, a number of rules, or `no`. */
function extent(
  methods: readonly string[],
  allow: readonly RequestRule[],
  deny: readonly RequestRule[],
): string {
  const among = (rules: readonly RequestRule[]): RequestRule[] =>
    rules.filter(({ method = '' }) => method === '*' || methods.includes(method.toUpperCase()));
  const allowed = among(allow);
  if (allowed.length === 0) return 'no';
  const isTotal =
    among(deny).length === 0 && allowed.some(({ path, query }) => !query && /^\/?\*\*$/.test(path ?? ''));
  return isTotal ? 'any path' : count(allowed.length, 'rule');
}

export function documentOverview(document: PolicyDocument): Section[] {
  const endpoints = endpointsOf(document);
  const columns = [DAV_READS, DAV_WRITES, DAV_DELETES];
  const table = endpoints.map(({ key, endpoint, binaries }) => {
    const isEnforced = isInspected(endpoint) && endpoint.enforcement === 'enforce' && endpoint.tls !== 'skip';
    const cells = columns.map((methods) =>
      isEnforced ? extent(methods, allowRulesOf(endpoint), endpoint.deny_rules ?? []) : 'unchecked',
    );
    return [key, formatEndpoint(endpoint), ...cells, binaries.join(', ') || 'none'];
  });
  const {
    read_only: readable = [],
    read_write: writable = [],
    include_workdir: workdir,
  } = document.filesystem_policy ?? { include_workdir: true };
  return [
    {
      title: 'Requests, by method (a POST counts as a write, even a search)',
      rows: [['Service', 'Endpoint', 'Read', 'Write', 'Delete', 'Programs'], ...table],
    },
    {
      title: 'Exceptions: denied whatever allows them',
      rows: endpoints.flatMap(({ key, endpoint }) =>
        (endpoint.deny_rules ?? []).map((rule) => [key, formatRule(rule)]),
      ),
    },
    {
      title: 'Where secrets may go',
      rows: endpoints.flatMap(({ endpoint }) =>
        endpoint.credential_binding ? [[endpoint.credential_binding.provider, formatEndpoint(endpoint)]] : [],
      ),
    },
    {
      title: 'Files',
      rows: [
        ['readable', readable.join(' ')],
        ['writable', [...writable, ...(workdir ? ['and the working directory'] : [])].join(' ')],
      ],
    },
    BLIND_SPOTS,
  ];
}
