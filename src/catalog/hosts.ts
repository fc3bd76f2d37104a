import { type Address, parseAddress } from '../base/address.js';
import type { Settings } from '../config/types.js';

/** Where each part of B2C Commerce answers. A part is unset where the settings do not say. */
export interface Hosts {
  accountManager: Address;
  instance?: Address;
  webdav?: Address;
  scapi?: Address;
  sandboxes: Address;
  mrt: Address;
  mrtLogs: Address;
  analytics: Address[];
}

export function hostsOf(settings: Settings): Hosts {
  const at = (host: string): Address => parseAddress(host, 'The configuration');
  const { hostname, webdavHostname = hostname, shortCode, cipHost } = settings;
  const mrt = at(settings.mrtOrigin ?? 'cloud.mobify.com');
  const analytics = cipHost
    ? [cipHost]
    : ['jdbc', 'jdbc.stg'].map((name) => `${name}.analytics.commercecloud.salesforce.com`);
  return {
    accountManager: at(settings.accountManagerHost ?? 'account.demandware.com'),
    instance: hostname ? at(hostname) : undefined,
    webdav: webdavHostname ? at(webdavHostname) : undefined,
    scapi: shortCode ? at(`${shortCode}.api.commercecloud.salesforce.com`) : undefined,
    sandboxes: at(settings.sandboxApiHost ?? 'admin.dx.commercecloud.salesforce.com'),
    mrt,
    mrtLogs: { ...mrt, host: mrt.host.replace('cloud', 'logs') },
    analytics: analytics.map(at),
  };
}

/** Whether a host is in one of B2C Commerce's own domains, whoever's instance it is. */
export function isB2cDomain(host: string): boolean {
  return /\.(demandware\.(net|com)|commercecloud\.salesforce\.com|mobify\.com)$/.test(host);
}
