// Which proxy of the company's, if any, a connection must pass. The variables are read as curl reads them.
import { BlockList, isIP } from 'node:net';
import { unescape } from 'node:querystring';
import { type Address, hostAndPort, isLoopback } from '../../base/address.js';
import { UsageError } from '../../base/errors.js';

export interface CompanyProxy extends Address {
  /** The variable that names it. */
  variable: string;
  /** Whether the connection to the proxy itself is TLS. */
  secure: boolean;
  /** `user:password`, decoded. */
  login?: string;
}

function variableOf(name: string, env: NodeJS.ProcessEnv): { variable: string; value: string } | undefined {
  const variable = [name.toLowerCase(), name].find((spelling) => env[spelling]?.trim());
  return variable === undefined ? undefined : { variable, value: env[variable]?.trim() ?? '' };
}

/** The proxy for TLS connections, or for plain ones. No error repeats the variable's value, which may hold a login. */
export function configuredProxy(secure: boolean, env = process.env): CompanyProxy | undefined {
  const own = variableOf(secure ? 'HTTPS_PROXY' : 'HTTP_PROXY', env);
  const setting = own ?? variableOf('ALL_PROXY', env);
  // ALL_PROXY often names a SOCKS proxy that is meant for other programs.
  if (!setting || (!own && /^socks/i.test(setting.value))) return undefined;
  const { variable, value } = setting;
  const text = value.includes('://') ? value : `http://${value}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || `${url.pathname}${url.search}${url.hash}` !== '/') {
    throw new UsageError(
      `${variable} is not the address of an HTTP proxy`,
      'Give http://HOST:PORT or http://USER:PASSWORD@HOST:PORT, and percent-encode any / ? # in the login. SOCKS is not supported.',
    );
  }
  const isTls = url.protocol === 'https:';
  return {
    variable,
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port || (isTls ? 443 : 80)),
    secure: isTls,
    login: url.username || url.password ? unescape(`${url.username}:${url.password}`) : undefined,
  };
}

function isInSubnet(host: string, entry: string): boolean {
  const [, network = '', bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  const version = isIP(network);
  if (version === 0 || isIP(host) !== version || Number(bits) > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const subnet = new BlockList();
  subnet.addSubnet(network, Number(bits), family);
  return subnet.check(host, family);
}

/** Whether NO_PROXY names the address: by `*`, its host, a domain above it or a subnet, each but the last with or without a port. */
export function isExempt(address: Address, env = process.env): boolean {
  const { host } = address;
  const entries =
    variableOf('NO_PROXY', env)
      ?.value.toLowerCase()
      .split(/[\s,]+/) ?? [];
  return entries.some((entry) => {
    const domain = entry
      .replace(/^\*?\./, '')
      .replace(/\.$/, '')
      .replace(/^\[(.*)\]$/, '$1');
    const isNamed = (name: string): boolean =>
      name === domain || (!isIP(host) && name.endsWith(`.${domain}`));
    return entry === '*' || isNamed(host) || isNamed(hostAndPort(address)) || isInSubnet(host, entry);
  });
}

/** This machine's loopback is always reached directly: to a proxy it would mean another machine. */
export function proxyFor(address: Address, secure: boolean, env = process.env): CompanyProxy | undefined {
  return isLoopback(address.host) || isExempt(address, env) ? undefined : configuredProxy(secure, env);
}
