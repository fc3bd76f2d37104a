// What is wrong with a policy whose fields have the right types.
import { didYouMean } from '../../../base/suggest.js';
import {
  type Endpoint,
  PRESETS,
  type PlacedEndpoint,
  type PolicyDocument,
  type RequestRule,
  endpointsOf,
  formatEndpoint,
  isInspected,
  portsOf,
  queryGlobsOf,
} from '../document.js';
import { hostMatcher, looseGlobs, specificity } from '../evaluate.js';
import { GlobSet } from '../../glob/glob-set.js';
import { GlobError, dotted, parseGlob } from '../../glob/syntax.js';

export type Location = (string | number)[];
export interface Problem {
  at: Location;
  message: string;
}

const MAX_ENDPOINTS = 2000;

const locationOf = ({ key, index }: PlacedEndpoint): Location => [
  'network_policies',
  key,
  'endpoints',
  index,
];

function rulesOf(placed: PlacedEndpoint): { rule: RequestRule; at: Location }[] {
  const { rules = [], deny_rules: denials = [] } = placed.endpoint;
  return [
    ...rules.map(({ allow }, index) => ({ rule: allow, at: [...locationOf(placed), 'rules', index] })),
    ...denials.map((rule, index) => ({ rule, at: [...locationOf(placed), 'deny_rules', index] })),
  ];
}

function globProblems(globs: readonly (string | undefined)[], at: Location): Problem[] {
  return globs.flatMap((glob) => {
    try {
      parseGlob(glob ?? '');
      return [];
    } catch (error) {
      if (error instanceof GlobError) return { at, message: `a glob does not compile: ${error.message}` };
      throw error;
    }
  });
}

/** What keeps a policy from having any meaning. */
export function unreadable(document: PolicyDocument): Problem[] {
  const endpoints = endpointsOf(document);
  if (endpoints.length > MAX_ENDPOINTS)
    return [{ at: ['network_policies'], message: `more than ${MAX_ENDPOINTS} endpoints` }];
  return endpoints.flatMap((placed) => {
    const { path, host = '' } = placed.endpoint;
    const named = [dotted(host), ...placed.binaries].filter((glob) => glob.includes('*'));
    return [
      ...globProblems([path, ...looseGlobs(path), ...named], locationOf(placed)),
      ...rulesOf(placed).flatMap(({ rule, at }) =>
        globProblems([rule.path, ...Object.values(queryGlobsOf(rule)).flat().map(dotted)], at),
      ),
    ].slice(0, 1);
  });
}

function oneOf(field: string, value: string | undefined, choices: string[]): string | false {
  return (
    Boolean(value) &&
    !choices.includes(value ?? '') &&
    `${field} cannot be "${value}". ${didYouMean(value ?? '', choices)}`
  );
}

function endpointFaults(endpoint: Endpoint): (string | false | undefined)[] {
  const { host = '', protocol, access, rules, path } = endpoint;
  const [firstLabel = '', ...labels] = host.split('.');
  const isBadWildcard =
    labels.length < 2 ||
    (firstLabel.includes('**') && firstLabel !== '**') ||
    labels.some((label) => label.includes('*') && label !== '*');
  return [
    !host && !endpoint.allowed_ips?.length && 'an endpoint needs a host',
    host.includes('*') && isBadWildcard && 'a wildcard host needs three labels or more, as in *.example.com',
    portsOf(endpoint).length === 0 && 'an endpoint needs a port',
    Boolean(endpoint.port && endpoint.ports?.length) && 'give port or ports, not both',
    oneOf('protocol', protocol, ['rest', 'websocket', 'graphql', 'mcp', 'json-rpc', 'sql', 'tcp']),
    oneOf('enforcement', endpoint.enforcement, ['enforce', 'audit']),
    oneOf('access', access, Object.keys(PRESETS)),
    protocol === 'rest' &&
      Boolean(access) === Boolean(rules) &&
      'a rest endpoint needs exactly one of access and rules',
    (rules?.length === 0 || endpoint.deny_rules?.length === 0) &&
      'a list of rules cannot be empty: leave the key out',
    Boolean(path) && !/^(\/|\*\*$)/.test(path ?? '') && 'the path of an endpoint starts with /',
    endpoint.credential_binding &&
      !isInspected(endpoint) &&
      'an endpoint with a credential_binding needs a protocol',
  ];
}

const CONNECTION_FIELDS = ['tls', 'allowed_ips'] as const;
const REQUEST_FIELDS = [
  'protocol',
  'enforcement',
  'allow_encoded_slash',
  'credential_binding',
  'request_body_credential_rewrite',
  'websocket_credential_rewrite',
] as const;

/** The fields in which two endpoints must agree, and do not. Overlap is judged by taking each glob as a text. */
function conflicts(a: Endpoint, b: Endpoint): string[] {
  const either = (holds: (x: Endpoint, y: Endpoint) => boolean): boolean => holds(a, b) || holds(b, a);
  if (!portsOf(a).some((port) => portsOf(b).includes(port))) return [];
  if (!either((x, y) => hostMatcher(x.host)(y.host?.toLowerCase() ?? ''))) return [];

  const compete =
    isInspected(a) &&
    isInspected(b) &&
    specificity(a) === specificity(b) &&
    either((x, y) => new GlobSet(looseGlobs(x.path)).match(y.path ?? '/').length > 0);
  const shown = (endpoint: Endpoint, field: keyof Endpoint): string =>
    JSON.stringify((endpoint[field] !== 'audit' && endpoint[field]) || null);
  return [...CONNECTION_FIELDS, ...(compete ? REQUEST_FIELDS : [])].filter(
    (field) => shown(a, field) !== shown(b, field),
  );
}

function fileSystemProblems({ filesystem_policy: files = {} }: PolicyDocument): Problem[] {
  return (['read_only', 'read_write'] as const).flatMap((list) =>
    (files[list] ?? []).flatMap((path, index) => {
      const at = ['filesystem_policy', list, index];
      if (!path.startsWith('/') || path.split('/').includes('..'))
        return { at, message: 'a path must be absolute, without ..' };
      return list === 'read_write' && /^\/+$/.test(path) ? { at, message: '/ cannot be writable' } : [];
    }),
  );
}

/** Why a gateway would refuse the policy. */
export function unacceptable(document: PolicyDocument): Problem[] {
  const endpoints = endpointsOf(document);
  const faults = (at: Location, ...messages: (string | false | undefined)[]): Problem[] =>
    messages.flatMap((message) => (message ? { at, message } : []));
  return [
    ...fileSystemProblems(document),
    ...faults(
      ['landlock'],
      oneOf('compatibility', document.landlock?.compatibility, ['best_effort', 'hard_requirement']),
    ),
    ...faults(
      ['process'],
      Object.values(document.process ?? {}).some((id) => id && !/^(sandbox|[1-9]\d*)$/.test(id)) &&
        'the user and the group are "sandbox" or a number above 0',
    ),
    ...Object.keys(document.network_policies ?? {}).flatMap((key) =>
      faults(['network_policies', key], key.startsWith('_provider_') && 'a key cannot start with _provider_'),
    ),
    ...endpoints.flatMap((placed, index) => [
      ...faults(locationOf(placed), ...endpointFaults(placed.endpoint)),
      ...rulesOf(placed).flatMap(({ rule, at }) =>
        faults(
          at,
          placed.endpoint.protocol === 'rest' &&
            !(rule.method && rule.path) &&
            'a rule needs a method and a path',
          Object.values(queryGlobsOf(rule)).some((globs) => globs.length === 0 || globs.includes('')) &&
            'a query glob cannot be empty: use **',
        ),
      ),
      ...endpoints.slice(0, index).flatMap((other) => {
        const fields = conflicts(other.endpoint, placed.endpoint);
        return faults(
          locationOf(placed),
          fields.length > 0 &&
            `it overlaps ${formatEndpoint(other.endpoint)} in ${other.key}, and differs in ${fields.join(', ')}`,
        );
      }),
    ]),
  ];
}
