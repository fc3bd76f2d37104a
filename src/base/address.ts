import { UsageError } from './errors.js';

export interface Address {
  /** Lower case; an IPv6 address has no brackets. */
  host: string;
  port: number;
}

const HOST_NAME = /^(?=.{1,253}$)[a-z0-9_][a-z0-9_-]*(\.[a-z0-9_][a-z0-9_-]*)*$/;

/** Reads `HOST`, `HOST:PORT` or a URL. `where` names the flag or key for the error. */
export function parseAddress(text: string, where: string): Address {
  const trimmed = text.trim();
  const url = trimmed.includes('://') ? trimmed : `https://${trimmed}`;
  const parsed = !/[\s\\]/.test(url) && URL.canParse(url) ? new URL(url) : undefined;
  if (parsed?.username || parsed?.password) {
    throw new UsageError(
      `${where}: a host cannot hold a user name or password.`,
      'Give HOST or HOST:PORT alone.',
    );
  }
  const host = parsed?.hostname.replace(/\.$/, '') ?? '';
  const isHost = HOST_NAME.test(host) || host.startsWith('[');
  if (!parsed || !isHost || parsed.port === '0' || !/^(https?|wss?):$/.test(parsed.protocol)) {
    throw new UsageError(
      `${where}: "${text}" is not a host.`,
      'Give HOST, HOST:PORT or an https URL, such as api.example.com:8443. Wildcards are not accepted.',
    );
  }
  const defaultPort = ['https:', 'wss:'].includes(parsed.protocol) ? 443 : 80;
  return { host: host.replace(/^\[|\]$/g, ''), port: Number(parsed.port || defaultPort) };
}

/** Whether the host is this machine's loopback. It is spelt as the URL parser does, with or without brackets. */
export function isLoopback(host: string): boolean {
  return /^(127\.[\d.]+|\[?(::1|::ffff:7f..:\w+)\]?|(.+\.)?localhost)$/.test(host);
}

/** As a URL has it: an IPv6 address is in brackets. */
export function formatHost(host: string): string {
  return host.includes(':') ? `[${host}]` : host;
}

export function hostAndPort({ host, port }: Address): string {
  return `${formatHost(host)}:${port}`;
}

/** `host`, or `host:port` where the port is not 443. */
export function formatAddress(address: Address): string {
  return address.port === 443 ? formatHost(address.host) : hostAndPort(address);
}

export function sameAddress(a: Address, b: Address): boolean {
  return a.host === b.host && a.port === b.port;
}

export function isAmong(address: Address, others: readonly Address[]): boolean {
  return others.some((other) => sameAddress(address, other));
}

export function distinctAddresses<T extends Address>(addresses: readonly T[]): T[] {
  return addresses.filter(
    (address, index) => addresses.findIndex((other) => sameAddress(address, other)) === index,
  );
}

/** The variables that lead clients to a proxy on this port of loopback. `direct` lists the hosts that skip it. */
export function proxyVariables(
  port: number,
  direct = 'localhost,127.0.0.1,::1,0.0.0.0',
): Record<string, string> {
  const url = `http://127.0.0.1:${port}`;
  return {
    HTTPS_PROXY: url,
    https_proxy: url,
    HTTP_PROXY: url,
    http_proxy: url,
    NO_PROXY: direct,
    no_proxy: direct,
    NODE_USE_ENV_PROXY: '1',
  };
}
