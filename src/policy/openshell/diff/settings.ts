// What a policy grants beside requests: places for secrets, private addresses, files.
import {
  BASELINE,
  type Endpoint,
  type PolicyDocument,
  endpointsOf,
  formatEndpoint,
  isInspected,
  portsOf,
} from '../document.js';
import { hostMatcher } from '../evaluate.js';

function isBelow(path: string, folder: string): boolean {
  return `${path}/`.startsWith(folder.replace(/\/*$/, '/'));
}

/** Whether `outer` surely applies wherever `inner` does. */
function spans(outer: Endpoint, inner: Endpoint): boolean {
  const outerHost = outer.host?.toLowerCase() ?? '';
  const innerHost = inner.host?.toLowerCase() ?? '';
  const outerPath = outer.path || '**';
  const innerPath = inner.path || '**';
  const subtree = /^(.*)\/\*\*$|^\*\*$/.exec(outerPath);
  return (
    (outerHost === innerHost || (!innerHost.includes('*') && hostMatcher(outerHost)(innerHost))) &&
    portsOf(inner).every((port) => portsOf(outer).includes(port)) &&
    (outerPath === innerPath || (subtree !== null && (!subtree[1] || isBelow(innerPath, subtree[1]))))
  );
}

/** The powers of an endpoint that no verdict on a request shows, each in words. */
function powersOf(endpoint: Endpoint): string[] {
  const provider = endpoint.credential_binding?.provider;
  return [
    provider && `the secret of ${provider} may be sent to`,
    endpoint.request_body_credential_rewrite && 'a secret may be put into request bodies for',
    endpoint.websocket_credential_rewrite && 'a secret may be put into WebSocket messages for',
    endpoint.allow_uninspected_credentials && 'a secret may pass uninspected to',
    ...(endpoint.allowed_ips ?? []).map((range) => `the addresses ${range} may stand for`),
  ].filter((power) => typeof power === 'string');
}

function endpointGains(from: PolicyDocument, to: PolicyDocument): string[] {
  const earlier = endpointsOf(from).map(({ endpoint }) => ({ endpoint, powers: powersOf(endpoint) }));
  return endpointsOf(to).flatMap(({ endpoint }) =>
    powersOf(endpoint)
      .filter(
        (power) => !earlier.some((other) => other.powers.includes(power) && spans(other.endpoint, endpoint)),
      )
      .map((power) => `${power} ${formatEndpoint(endpoint)}`),
  );
}

function filesOf({ filesystem_policy: files = { include_workdir: true } }: PolicyDocument): {
  readable: string[];
  writable: string[];
  workdir: boolean;
} {
  const writable = [...BASELINE.read_write, ...(files.read_write ?? [])];
  return {
    readable: [...BASELINE.read_only, ...(files.read_only ?? []), ...writable],
    writable,
    workdir: files.include_workdir ?? false,
  };
}

/** What `to` grants and `from` does not. */
export function settingGains(from: PolicyDocument, to: PolicyDocument): string[] {
  const before = filesOf(from);
  const after = filesOf(to);
  const outside = (paths: string[], folders: string[]): string[] =>
    paths.filter((path) => !folders.some((folder) => isBelow(path, folder)));
  const writable = outside(after.writable, before.writable);
  const isHard = ({ landlock }: PolicyDocument): boolean => landlock?.compatibility === 'hard_requirement';
  const gains = [
    ...endpointGains(from, to),
    ...writable.map((path) => `${path} is writable`),
    ...outside(after.readable, [...before.readable, ...writable]).map((path) => `${path} is readable`),
    ...(after.workdir && !before.workdir ? ['the working directory is writable'] : []),
    ...(isHard(from) && !isHard(to) ? ['the sandbox starts even where its files cannot be confined'] : []),
  ];
  return [...new Set(gains)];
}

/** Changes whose direction cannot be told. */
export function opaqueChanges(before: PolicyDocument, after: PolicyDocument): string[] {
  const parts: Record<string, (document: PolicyDocument) => unknown> = {
    'the user that the sandbox runs as': ({ process }) => [
      process?.run_as_user ?? '',
      process?.run_as_group ?? '',
    ],
    'the network middleware': (document) => document.network_middlewares ?? {},
    'whether there is a filesystem_policy': (document) => document.filesystem_policy === undefined,
    'an endpoint that is not rest, or that signs requests': (document) =>
      endpointsOf(document)
        .filter(
          ({ endpoint }) =>
            (isInspected(endpoint) && endpoint.protocol !== 'rest') || 'credential_signing' in endpoint,
        )
        .map(({ endpoint, binaries }) => JSON.stringify([endpoint, binaries]))
        .sort(),
  };
  return Object.entries(parts).flatMap(([name, part]) =>
    JSON.stringify(part(before)) === JSON.stringify(part(after)) ? [] : `${name} changed`,
  );
}
