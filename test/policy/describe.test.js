import { expect, test } from 'vitest';
import { describeRequest } from '../../src/policy/explain/describe.js';
import { toRequest } from '../support/policies.js';

test.each([
  ['POST login.example.com/dwsso/oauth2/access_token', 'Account Manager', 'read'],
  ['POST admin.us01.dx.commercecloud.salesforce.com/api/v1/realms/usages', 'On-demand sandboxes', 'read'],
  ['POST cloud-staging.mobify.com/api/projects/a/target/b/jwt/', 'Managed Runtime', 'read'],
  ['GET logs-staging.mobify.com/', 'Managed Runtime logs', 'read'],
  ['POST shop.example.com/s/-/dw/data/v25_6/product_search', 'OCAPI', 'read'],
  ['POST api.example.com/a.mobify.com/api/', undefined, 'write'],
])('a logged request is told on whichever host its service has: %s', (line, service, effect) => {
  expect(describeRequest(toRequest(line))).toEqual({ service, effect });
});
