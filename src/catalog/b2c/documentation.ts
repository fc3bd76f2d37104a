import type { Entry, ServiceEntry } from '../entry.js';
import { operation } from '../operation.js';

function pages(host: string, path: string): ServiceEntry {
  return {
    name: 'Documentation',
    key: 'b2c_docs',
    host: { defaults: [host] },
    logins: ['oauth', 'webdav', 'mrt'],
    operations: [operation('read', ['GET', 'HEAD'], path)],
  };
}

export const DOCUMENTATION = {
  services: [
    pages('developer.salesforce.com', '/docs/**'),
    pages('salesforcecommercecloud.github.io', '/b2c-developer-tooling/**'),
  ],
} satisfies Entry;
