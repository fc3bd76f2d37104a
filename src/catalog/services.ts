// The catalogue's services, at the hosts that one configuration gives them.
import type { Address } from '../base/address.js';
import { DW } from './b2c/ocapi.js';
import { SERVICES } from './entries.js';
import type { Credential, ServiceEntry, Values } from './entry.js';
import { addressesOf } from './hosts.js';
import {
  DAV_DELETES,
  DAV_READS,
  DAV_WRITES,
  DISRUPTIVE,
  type Operation,
  anyCase,
  disruptive,
  operation,
  withSegment,
} from './operation.js';

export interface Service extends ServiceEntry {
  /** Empty if the settings do not give its host. */
  addresses: Address[];
  operations: Operation[];
}

export function servicesOf(settings: Values): Service[] {
  return SERVICES.map(({ operations, ...service }) => ({
    ...service,
    addresses: addressesOf(service.host, settings),
    operations: typeof operations === 'function' ? operations(settings) : operations,
  }));
}

/** The hosts and paths to which a credential may be sent, with the services in the order of their paths. */
export function destinationsOf(
  { login }: Credential,
  settings: Values,
): (Address & { path: string; embeddedOnly?: boolean })[] {
  const byService = SERVICES.map(({ host, secrets }) =>
    (secrets?.[login] ?? []).flatMap((path) =>
      addressesOf(host, settings).map((address) => ({
        ...address,
        ...(typeof path === 'string' ? { path } : path),
      })),
    ),
  );
  return byService.sort(([a], [b]) => ((a?.path ?? '') < (b?.path ?? '') ? -1 : 1)).flat();
}

/** A host that is no part of B2C Commerce: only the method tells what a request does. */
export function extraService(address: Address): Service {
  return {
    name: 'Extra host',
    key: 'b2c_additional',
    host: {},
    addresses: [address],
    logins: [],
    encodedSlash: true,
    operations: [
      operation('read', DAV_READS, '/**'),
      disruptive(...withSegment('', `${DISRUPTIVE}*`)),
      operation('write', DAV_WRITES, '/**'),
      operation('delete', DAV_DELETES, '/**'),
    ],
  };
}

/** For each service that runs jobs, the path below which they lie. SCAPI needs a tenant, which may be `*`. */
export function jobFolders(tenant: string | undefined): Record<string, string> {
  const organization = tenant === '*' ? tenant : `f_ecom_${tenant}`;
  return {
    OCAPI: `${DW}/data/*/${anyCase('jobs')}`,
    ...(tenant && { 'SCAPI and SLAS': `/operation/jobs/*/organizations/${organization}/${anyCase('jobs')}` }),
  };
}
