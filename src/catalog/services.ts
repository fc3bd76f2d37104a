import type { Address } from '../base/address.js';
import type { Settings } from '../config/types.js';
import { hostsOf } from './hosts.js';
import * as instance from './b2c/instance.js';
import { DW, OCAPI_OPERATIONS } from './b2c/ocapi.js';
import {
  DAV_DELETES,
  DAV_READS,
  DAV_WRITES,
  DISRUPTIVE,
  type Service,
  anyCase,
  disruptive,
  operation,
  withSegment,
} from './operation.js';
import * as platform from './b2c/platform.js';
import { SCAPI_OTHERWISE, scapiOperations } from './b2c/scapi.js';

const known = (address: Address | undefined): Address[] => (address ? [address] : []);

function documentation(host: string, path: string): Service {
  return {
    name: 'Documentation',
    key: 'b2c_docs',
    addresses: [{ host, port: 443 }],
    logins: ['oauth', 'webdav', 'mrt'],
    operations: [operation('read', ['GET', 'HEAD'], path)],
  };
}

/** Every service of B2C Commerce. One whose host the settings do not give has no address. */
export function servicesOf(settings: Settings): Service[] {
  const hosts = hostsOf(settings);
  const onInstance = { key: 'b2c_instance', addresses: known(hosts.instance) };
  return [
    {
      name: 'Account Manager',
      key: 'b2c_account_manager',
      addresses: [hosts.accountManager],
      logins: ['oauth'],
      operations: platform.ACCOUNT_MANAGER_OPERATIONS,
    },
    { name: 'OCAPI', ...onInstance, logins: ['oauth'], operations: OCAPI_OPERATIONS, encodedSlash: true },
    { name: 'Debugger', ...onInstance, logins: ['webdav'], operations: instance.DEBUGGER_OPERATIONS },
    {
      name: 'WebDAV',
      key: 'b2c_webdav',
      addresses: known(hosts.webdav),
      logins: ['webdav', 'oauth'],
      operations: instance.WEBDAV_OPERATIONS,
      refused: instance.WEBDAV_REFUSED,
    },
    {
      name: 'Storefront',
      ...onInstance,
      logins: ['oauth', 'webdav'],
      operations: instance.STOREFRONT_OPERATIONS,
      otherwise: instance.STOREFRONT_PAGES,
    },
    {
      name: 'SCAPI and SLAS',
      key: 'b2c_scapi',
      addresses: known(hosts.scapi),
      logins: ['oauth'],
      operations: scapiOperations(settings.tenantId),
      otherwise: SCAPI_OTHERWISE,
      encodedSlash: true,
    },
    {
      name: 'On-demand sandboxes',
      key: 'b2c_sandboxes',
      addresses: [hosts.sandboxes],
      logins: ['oauth'],
      operations: platform.SANDBOX_OPERATIONS,
    },
    {
      name: 'Managed Runtime',
      key: 'b2c_mrt',
      addresses: [hosts.mrt],
      logins: ['mrt'],
      operations: platform.MRT_OPERATIONS,
      refused: platform.MRT_REFUSED,
      encodedSlash: true,
    },
    {
      name: 'Managed Runtime logs',
      key: 'b2c_mrt_logs',
      addresses: [hosts.mrtLogs],
      logins: ['mrt'],
      operations: platform.MRT_LOG_OPERATIONS,
    },
    {
      name: 'Analytics',
      key: 'b2c_analytics',
      addresses: hosts.analytics,
      logins: ['oauth'],
      operations: platform.ANALYTICS_OPERATIONS,
    },
    documentation('developer.salesforce.com', '/docs/**'),
    documentation('salesforcecommercecloud.github.io', '/b2c-developer-tooling/**'),
  ];
}

/** A host that is no part of B2C Commerce: only the method tells what a request does. */
export function extraService(address: Address): Service {
  return {
    name: 'Extra host',
    key: 'b2c_additional',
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
