// What an OpenShell gateway checks in a policy, and what a starting sandbox adds to it.
import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { cliError, invalid, precondition } from './gateway-errors.js';

const BASELINE = {
  read_only: ['/usr', '/lib', '/etc', '/app', '/var/log', '/proc', '/dev/urandom'],
  read_write: ['/tmp', '/dev/null'],
};
const SHARED_FIELDS = [
  'protocol',
  'enforcement',
  'allow_encoded_slash',
  'request_body_credential_rewrite',
  'websocket_credential_rewrite',
  'credential_binding',
];
const ENDPOINT_FIELDS = [
  ...SHARED_FIELDS,
  ...'host port ports path access rules deny_rules allowed_ips tls allow_uninspected_credentials'.split(' '),
];

export async function readYaml(file) {
  const { parse } = await import('yaml');
  try {
    return parse(readFileSync(file, 'utf8'));
  } catch (error) {
    throw cliError(`failed to read ${file}: ${error.message}`);
  }
}

export function onlyFields(object, known) {
  const unknown = Object.keys(object ?? {}).find((key) => !known.includes(key));
  if (unknown) throw cliError(`unknown field \`${unknown}\``);
}

function checkEndpoint(endpoint, attached) {
  onlyFields(endpoint, ENDPOINT_FIELDS);
  if (!endpoint.port === !endpoint.ports) throw invalid('an endpoint needs port or ports');
  if (endpoint.protocol === 'rest' && !endpoint.access === !endpoint.rules)
    throw invalid('use access or rules');
  if (endpoint.rules?.length === 0 || endpoint.deny_rules?.length === 0) throw invalid('empty list of rules');
  const provider = endpoint.credential_binding?.provider;
  if (provider && !endpoint.protocol) throw invalid('a bound endpoint needs a protocol');
  if (provider && !attached.includes(provider)) {
    throw precondition(
      `credential_binding references provider '${provider}', but that provider is not attached to the sandbox`,
    );
  }
}

export function checkPolicy(policy, attached) {
  onlyFields(policy, ['version', 'filesystem_policy', 'landlock', 'process', 'network_policies']);
  if (policy?.version !== 1) throw invalid('unsupported policy version');
  onlyFields(policy.filesystem_policy, ['include_workdir', 'read_only', 'read_write']);
  const seen = new Map();
  for (const rule of Object.values(policy.network_policies ?? {})) {
    onlyFields(rule, ['name', 'endpoints', 'binaries']);
    for (const endpoint of rule.endpoints ?? []) {
      checkEndpoint(endpoint, attached);
      const place = `${endpoint.host}:${endpoint.port}${endpoint.path ?? ''}`;
      const other = seen.get(place) ?? endpoint;
      if (SHARED_FIELDS.some((field) => !isDeepStrictEqual(other[field], endpoint[field]))) {
        throw invalid(`endpoints overlap on port(s) ${endpoint.port} with conflicting metadata: ${place}`);
      }
      seen.set(place, endpoint);
    }
  }
}

/** The secret of any other provider is withheld, as its profile has no endpoints. */
export function boundProviders({ network_policies: rules = {} }) {
  return Object.values(rules).flatMap(({ endpoints = [] }) =>
    endpoints.flatMap((endpoint) => endpoint.credential_binding?.provider ?? []),
  );
}

export function withBaseline(policy) {
  const files = { read_only: [], read_write: [], ...policy.filesystem_policy };
  const listed = [...files.read_only, ...files.read_write];
  for (const [kind, paths] of Object.entries(BASELINE)) {
    files[kind] = [...files[kind], ...paths.filter((path) => !listed.includes(path))];
  }
  return { ...policy, filesystem_policy: files };
}

export function checkLiveChange(live, next) {
  for (const kind of Object.keys(BASELINE)) {
    const lost = live.filesystem_policy[kind].find((path) => !next.filesystem_policy?.[kind]?.includes(path));
    if (lost) throw invalid(`filesystem ${kind} path '${lost}' cannot be removed on a live sandbox`);
  }
  const fixed = (policy) => [policy.landlock, policy.process, !!policy.filesystem_policy.include_workdir];
  if (!isDeepStrictEqual(fixed(live), fixed(next))) {
    throw invalid('landlock, process and include_workdir cannot be changed on a live sandbox');
  }
}
