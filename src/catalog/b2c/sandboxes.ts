import type { Entry, Host } from '../entry.js';
import {
  DISRUPTIVE,
  type Operation,
  anySpelling,
  byMethod,
  disruptive,
  operation,
  override,
  withSegment,
} from '../operation.js';
import { ACCESS_TOKEN } from './account-manager.js';

/** Start, stop, restart and reset are this one request; its body tells them apart. */
export const SANDBOX_OPERATION = operation(
  'operation',
  'POST',
  `/api/*/sandboxes/*/${anySpelling('operations')}`,
  'starting, stopping and restarting a sandbox',
);
export const HARMLESS_SANDBOX_OPERATIONS = ['start', 'stop', 'restart'];

const OPERATIONS: Operation[] = [
  override('/api/v1/**'),
  operation('read', 'POST', '/api/v1/realms/usages', 'usage reports'),
  SANDBOX_OPERATION,
  disruptive(...withSegment('/api/v1', `${DISRUPTIVE}*`)),
  ...byMethod('/api/v1/**'),
];

export const SANDBOXES_HOST: Host = {
  settings: ['sandboxApiHost'],
  defaults: ['admin.dx.commercecloud.salesforce.com'],
};

export const SANDBOXES = {
  settings: {
    sandboxApiHost: { variables: ['SFCC_SANDBOX_API_HOST'], flags: ['sandboxApiHost'], kind: 'host' },
  },
  services: [
    {
      name: 'On-demand sandboxes',
      key: 'b2c_sandboxes',
      host: SANDBOXES_HOST,
      logins: ['oauth'],
      token: ACCESS_TOKEN,
      operations: OPERATIONS,
    },
  ],
} satisfies Entry;
