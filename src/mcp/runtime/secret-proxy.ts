// `--secret NAME@HOST`: requests to that host pass the same proxy as those of `agent run`, which puts the secret
// in place of its placeholder. All other hosts stay tunnels that nobody looks into.
import { randomBytes } from 'node:crypto';
import { rootCertificates } from 'node:tls';
import type { ChainedLog } from '../../audit/log.js';
import { type Address, distinctAddresses, isAmong } from '../../base/address.js';
import { readText } from '../../base/host/files.js';
import type { Ui } from '../../base/ui.js';
import { METHODS } from '../../catalog/operation.js';
import type { Proxy } from '../../confine/confinement.js';
import type { AccessPolicy, HostPolicy } from '../../policy/model.js';
import { parseAuthority } from '../../proxy/listener/front.js';
import { trustSettings } from '../../proxy/outward/trust.js';
import { createProxy } from '../../proxy/proxy.js';
import type { SecretGrant } from '../request/grants.js';
import type { ServerRequest } from '../request/request.js';

export interface SecretProxy {
  placeholders: Record<string, string>;
  /** The certificate authorities that the server must trust, as PEM. */
  authorities: string;
  /** Takes the connections to the secrets' hosts, and leaves the rest to `tunnels`. */
  before(tunnels: Proxy): Proxy;
  close(): Promise<void>;
}

function openHost(address: Address): HostPolicy {
  const clause = {
    verdict: 'allow',
    origin: 'rule',
    rule: '--secret',
    methods: METHODS,
    paths: ['/**'],
  } as const;
  return { ...address, kind: 'model', key: 'mcp_secret', encodedSlash: true, clauses: [clause] };
}

function policyOf(secrets: readonly SecretGrant[]): AccessPolicy {
  return {
    input: { settings: {}, logins: [], level: 'NONE', confirm: false, rules: [], extraHosts: [] },
    services: [],
    addresses: distinctAddresses(secrets.map(({ address }) => address)).map(openHost),
    secrets: secrets.map(({ variable, address }) => ({
      ...address,
      variable,
      places: ['any login'],
      path: '/**',
    })),
    warnings: [],
  };
}

/** Gives each connection to one of two proxies, by the host that its first line asks for. */
function divided(own: Proxy, others: Proxy): Proxy {
  return {
    addresses: [...own.addresses, ...others.addresses],
    accept(socket) {
      socket.on('error', () => socket.destroy());
      socket.once('data', (first: Buffer) => {
        // Some clients ask the proxy for an https URL, rather than for a tunnel.
        const [, authority = ''] =
          /^(?:CONNECT |\w+ https:\/\/)([^\s/?]+)/.exec(first.toString('latin1')) ?? [];
        const address = parseAuthority(authority, 'https');
        socket.pause().unshift(first);
        (address && isAmong(address, own.addresses) ? own : others).accept(socket);
        socket.resume();
      });
    },
    close: () => [own, others].forEach((proxy) => proxy.close()),
  };
}

export async function secretProxy(
  { manifest, grants }: ServerRequest,
  values: Record<string, string>,
  { log, ui }: { log: ChainedLog; ui: Pick<Ui, 'warn' | 'show'> },
): Promise<SecretProxy> {
  const proxy = createProxy({
    sandbox: { name: manifest.name, project: process.cwd() },
    policy: policyOf(grants.secrets),
    secrets: { values },
    key: randomBytes(32),
    log,
    source: 'mcp',
    ui,
  });
  const { listener, certificate } = await proxy.listen();
  const forTunnels =
    grants.hosts.length > 0
      ? [...rootCertificates, ...trustSettings().files.map((file) => readText(file))]
      : [];
  return {
    placeholders: proxy.placeholders,
    authorities: [certificate, ...forTunnels].join('\n'),
    before: (tunnels) => divided(listener, tunnels),
    close: () => proxy.close(),
  };
}
