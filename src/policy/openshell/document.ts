// An OpenShell policy file, as data.

export type QueryGlobs = Record<string, string | { any: string[] }>;

export interface RequestRule {
  method?: string;
  path?: string;
  query?: QueryGlobs;
}

export interface Endpoint {
  host?: string;
  port?: number;
  ports?: number[];
  path?: string;
  protocol?: string;
  enforcement?: string;
  tls?: string;
  access?: string;
  rules?: { allow: RequestRule }[];
  deny_rules?: RequestRule[];
  allowed_ips?: string[];
  allow_encoded_slash?: boolean;
  credential_binding?: { provider: string };
  request_body_credential_rewrite?: boolean;
  websocket_credential_rewrite?: boolean;
  allow_uninspected_credentials?: boolean;
}

export interface NetworkRule {
  name?: string;
  endpoints?: Endpoint[];
  binaries?: { path: string }[];
}

export interface PolicyDocument {
  version: number;
  filesystem_policy?: { include_workdir?: boolean; read_only?: string[]; read_write?: string[] };
  landlock?: { compatibility?: string };
  process?: { run_as_user?: string; run_as_group?: string };
  network_policies?: Record<string, NetworkRule>;
  network_middlewares?: Record<string, unknown>;
}

/** OpenShell adds these at start and refuses a later policy that lacks them, so they are listed from the start. */
export const BASELINE = {
  read_only: ['/usr', '/lib', '/etc', '/app', '/var/log', '/proc', '/dev/urandom'],
  read_write: ['/tmp', '/dev/null'],
};

/** An endpoint with the rule that it stands in. */
export interface PlacedEndpoint {
  key: string;
  index: number;
  endpoint: Endpoint;
  binaries: string[];
}

export function endpointsOf(document: PolicyDocument): PlacedEndpoint[] {
  return Object.entries(document.network_policies ?? {}).flatMap(([key, { endpoints = [], binaries = [] }]) =>
    endpoints.map((endpoint, index) => ({
      key,
      index,
      endpoint,
      binaries: binaries.map(({ path }) => path),
    })),
  );
}

export function portsOf({ port, ports }: Endpoint): number[] {
  if (ports?.length) return ports;
  return port ? [port] : [];
}

/** Whether OpenShell applies request rules to it. */
export function isInspected({ protocol }: Endpoint): boolean {
  return Boolean(protocol) && protocol?.toLowerCase() !== 'tcp';
}

const READ = ['GET', 'HEAD', 'OPTIONS'];
export const PRESETS: Record<string, string[]> = {
  'read-only': READ,
  'read-write': [...READ, 'POST', 'PUT', 'PATCH'],
  full: ['*'],
};

/** Its allow rules, with a preset spelt out. */
export function allowRulesOf({ access, rules }: Endpoint): RequestRule[] {
  if (rules?.length) return rules.map(({ allow }) => allow);
  return (PRESETS[access ?? ''] ?? []).map((method) => ({ method, path: '**' }));
}

export function queryGlobsOf({ query = {} }: RequestRule): Record<string, string[]> {
  return Object.fromEntries(
    Object.entries(query).map(([name, glob]) => [name, typeof glob === 'string' ? [glob] : glob.any]),
  );
}

export function formatRule(rule: RequestRule): string {
  const query = Object.entries(queryGlobsOf(rule)).map(([name, globs]) => `${name}=${globs.join('|')}`);
  return `${rule.method} ${rule.path}${query.length > 0 ? ` with ${query.join(' and ')}` : ''}`;
}

/** Such as `api.example.com:443/v1/**`. */
export function formatEndpoint(endpoint: Endpoint): string {
  return `${endpoint.host || 'any host'}:${portsOf(endpoint).join(',')}${endpoint.path?.replace(/^(?=\*)/, '/') ?? ''}`;
}
