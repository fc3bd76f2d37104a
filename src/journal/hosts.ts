import { formatAddress } from '../base/address.js';
import { ACCOUNT_MANAGER_HOST } from '../catalog/b2c/account-manager.js';
import { INSTANCE_HOST, WEBDAV_HOST } from '../catalog/b2c/instance.js';
import { MRT_HOST } from '../catalog/b2c/mrt.js';
import { SCAPI_HOST } from '../catalog/b2c/scapi.js';
import type { Values } from '../catalog/entry.js';
import { addressesOf } from '../catalog/hosts.js';

const HOSTS = {
  instance: INSTANCE_HOST,
  WebDAV: WEBDAV_HOST,
  'Account Manager': ACCOUNT_MANAGER_HOST,
  SCAPI: SCAPI_HOST,
  'Managed Runtime': MRT_HOST,
};

export type Hosts = Partial<Record<keyof typeof HOSTS, string>>;

/** The origins to which these settings send logins that an undo needs too. */
export function hostsOf(settings: Values): Hosts {
  const origins = Object.entries(HOSTS).flatMap(([name, host]) =>
    addressesOf(host, settings).map((address) => [name, new URL(`https://${formatAddress(address)}`).origin]),
  );
  return Object.fromEntries(origins) as Hosts;
}
