import { isLoopback, proxyVariables } from '../base/address.js';
import type { Proxy } from './confinement.js';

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
  // The command's own servers are reached directly, unless the proxy leads to the host's loopback.
  const leadsToLoopback = proxy.addresses.some(({ host }) => isLoopback(host));
  const preload = `--require ${JSON.stringify(`${filesFolder}/fetch-preload.cjs`)}`;
  return {
    ...env,
    ...proxyVariables(port, leadsToLoopback ? '' : undefined),
    NODE_OPTIONS: env.NODE_OPTIONS ? `${preload} ${env.NODE_OPTIONS}` : preload,
  };
}
