import { isLoopback } from '../base/address.js';
import type { Proxy } from './confinement.js';

const LOOPBACK = ['localhost', '127.0.0.1', '::1', '0.0.0.0'];

/** The files that `proxyEnvironment` refers to. The build puts them beside this module. */
export function proxyFiles(): Record<string, URL> {
  const names = ['fetch-preload.cjs', 'fetch-dispatcher.cjs'];
  return Object.fromEntries(names.map((name) => [name, new URL(name, import.meta.url)]));
}

/** Adds the variables by which clients find the proxy. */
export function proxyEnvironment(
  env: Record<string, string>,
  { proxy, port, filesFolder }: { proxy: Proxy; port: number; filesFolder: string },
): Record<string, string> {
  const url = `http://127.0.0.1:${port}`;
  // The command's own servers are reached directly, unless the proxy leads to the host's loopback.
  const leadsToLoopback = proxy.addresses.some(({ host }) => isLoopback(host));
  const direct = leadsToLoopback ? '' : LOOPBACK.join(',');
  const preload = `--require ${JSON.stringify(`${filesFolder}/fetch-preload.cjs`)}`;
  return {
    ...env,
    HTTPS_PROXY: url,
    https_proxy: url,
    HTTP_PROXY: url,
    http_proxy: url,
    NO_PROXY: direct,
    no_proxy: direct,
    NODE_USE_ENV_PROXY: '1',
    NODE_OPTIONS: env.NODE_OPTIONS ? `${preload} ${env.NODE_OPTIONS}` : preload,
  };
}
