import type { Entry } from '../entry.js';
import { operation } from '../operation.js';
import { ACCESS_TOKEN } from './account-manager.js';

export const ANALYTICS = {
  settings: { cipHost: { variables: ['SFCC_CIP_HOST'], flags: ['cipHost'], kind: 'host' } },
  services: [
    {
      name: 'Analytics',
      key: 'b2c_analytics',
      host: {
        settings: ['cipHost'],
        defaults: ['jdbc', 'jdbc.stg'].map((name) => `${name}.analytics.commercecloud.salesforce.com`),
      },
      logins: ['oauth'],
      token: ACCESS_TOKEN,
      // Every step of a query is a POST, with the SQL in a binary body.
      operations: [operation('write', 'POST', '/*', 'analytics queries')],
    },
  ],
} satisfies Entry;
