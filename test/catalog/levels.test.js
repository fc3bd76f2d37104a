import { describe, expect, test } from 'vitest';
import { decide, bodyToRead } from '../../src/policy/decide.js';
import {
  DATA,
  DAV,
  INSTANCE,
  LEVELS,
  PASSES,
  REFUSED,
  SCAPI,
  sandboxPolicy,
  toRequest,
} from '../support/policies.js';

const AM = 'account.demandware.com';
const MRT = 'cloud.mobify.com/api/projects/shop';
const ODS = 'admin.dx.commercecloud.salesforce.com/api/v1';
const DEBUGGER = `${INSTANCE}/s/-/dw/debugger/v2_0`;
const own = (api) => `${SCAPI}/${api}/v1/organizations/f_ecom_abcd_001`;
const other = (api) => `${SCAPI}/${api}/v1/organizations/f_ecom_abcd_prd`;

/** Requests under the strictest level that allows them. */
const LOWEST_LEVEL = {
  READ_ONLY: [
    `POST ${AM}/dwsso/oauth2/access_token`,
    `HEAD ${DATA}/sites`,
    `GET ${DATA}/products/a%2Fb.c`,
    `POST ${DATA}/job_execution_search`,
    `POST ${INSTANCE}/dw/data/v19_5/product_search`,
    `POST ${INSTANCE}/s/RefArch/dw/data/v23_2/catalogs/stop.sale/category_search`,
    `PROPFIND ${DAV}/LOGS/jobs/`,
    `GET ${DAV}/Impex/old export.zip`,
    `GET ${DEBUGGER}/threads/1/frames/0/variables`,
    `POST ${other('product/products')}/product-search`,
    `POST ${own('pricing/coupons')}/coupons`,
    `POST ${own('custom-object/custom-objects')}/custom-objects-search/operations`,
    `POST ${MRT}/target/staging/jwt/`,
    `GET logs.mobify.com/?access_token=t`,
  ],
  NO_UPDATE: [
    `PUT ${DAV}/cartridges/_sync-1767225600000.zip`,
    `POST ${DAV}/Impex/product_search`,
    `POST ${DAV}/Impex/a.zip?method=UNZIP`,
    `DELETE ${DAV}/CARTRIDGES/version1.zip`,
    `DELETE ${DAV}/Cartridges/v1/_upload-1767225600000.zip`,
    `DELETE ${DAV}/impex/src/instance/20260101T000000000Z_export.zip`,
    `DELETE ${DAV}/Impex/src/instance/import-1767225600000-xml.zip`,
    `DELETE ${DAV}/Impex/src/instance/import-1767225600000-xml-2.zip`,
    `DELETE ${DAV}/Impex/src/instance/import-1767225600000-assets-12.zip`,
    `DELETE ${DAV}/Impex/b2c-cli/import-sets/migrations/lock`,
    `PATCH ${DATA}/users/dev`,
    `PUT ${DATA}/roles/users/users/dev`,
    `PATCH ${own('merchant/users')}/users/dev`,
    `PUT ${SCAPI}/shopper/auth-admin/v1/tenants/abcd_001/clients/a/password-action-templates`,
    `POST ${MRT}/builds/bulk-delete/`,
    `POST ${MRT}/builds/api_key/`,
    `POST ${MRT}/target/redirect/clone/`,
    `POST ${DATA}/jobs/Nightly.Feed/executions`,
    `POST ${DATA}/sites/a/coupons/b/multiple_codes?delete=false`,
    `GET ${DEBUGGER}/threads/1/frames/0/eval?expr=1`,
    `HEAD ${DEBUGGER}/threads/1/frames/0/%65val/`,
    `DELETE ${DEBUGGER}/client`,
    `PATCH ${own('product/products')}/products/a`,
    `POST jdbc.stg.analytics.commercecloud.salesforce.com/abcd_001`,
  ],
  NO_DELETE: [`POST ${ODS}/sandboxes/1/operations`, `POST ${DEBUGGER}/threads/reset`],
  NONE: [
    `DELETE ${DATA}/code_versions/v1`,
    `POST ${DATA}/code_versions/v1`,
    `POST ${DATA}/code_versions/product_search`,
    `POST ${DATA}/ocapi_configs/a`,
    `POST ${DATA}/product_search?method=DELETE`,
    `POST ${DATA}/product_search?%6Dethod=a.b`,
    `POST ${INSTANCE}/s/-/dw/batch`,
    `POST ${DATA}/sites/a/coupons/b/multiple_codes?delete=false&delete=TRUE`,
    `PUT ${INSTANCE}/dw/data/v21_3/Users/dev%40example.com/access_key/WEBDAV_AND_STUDIO`,
    `MOVE ${DAV}/Cartridges/v1`,
    `COPY ${DAV}/Cartridges/v1`,
    `DELETE ${DAV}/Cartridges/v1/app.zip`,
    `DELETE ${DAV}/Cartridges/a.zip/../v1`,
    `DELETE ${DAV}/Cartridges/v1;.zip`,
    `DELETE ${DAV}/Impex/src/instance/import-mine.zip`,
    `DELETE ${DAV}/Impex/src/instance/a/import-1767225600000.zip`,
    `DELETE ${DAV}/Impex/src/instance/import-1767225600000-mine.zip`,
    `DELETE ${DAV}/Impex/b2c-cli/import-sets/migrations/receipts`,
    `DELETE ${DAV}/Impex/b2c-cli/import-sets/migrations`,
    `PUT ${DATA}/users/dev`,
    `PUT ${INSTANCE}/dw/data/v21_3/Users/dev/`,
    `PUT ${own('merchant/users')}/users/dev`,
    `PUT ${SCAPI}/shopper/auth-admin/v1/tenants/abcd_001/clients/a`,
    `PUT ${AM}/dw/rest/v1/apiclients/a`,
    `POST ${own('cdn/zones')}/mtls/code-upload-certificates`,
    `POST ${MRT}/target/staging/redirect/clone/`,
    `PATCH ${other('product/products')}/products/a`,
    `PUT ${SCAPI}/shopper/auth-admin/v1/tenants/abcd_prd/clients/a`,
    `POST ${AM}/dw/rest/v1/users/1/Disable/`,
    `POST ${AM}/dw/rest/v1/apiclients`,
    `POST ${MRT}/bundles/bulk-delete`,
    `POST cloud.mobify.com/api/users/me/api_key/`,
  ],
  never: [
    `TRACE ${DAV}/Impex`,
    `DELETE ${DAV}/Cartridges/v1%2Fapp.zip`,
    `POST ${MRT}/bundles%2Fbulk-delete/`,
    `PUT ${DAV}/Temp/openshell:resolve:env:v1_SFCC_PASSWORD.txt`,
    `GET cloud.mobify.com/api/openshell%3Aresolve%3Aenv%3AMRT_API_KEY/`,
    `GET ${DATA}/../../../../../../x`,
    `GET ${INSTANCE}:8443/`,
    'GET example.com/',
    'POST developer.salesforce.com/docs/a',
  ],
};

describe.each(LEVELS)('at %s', (level) => {
  const { answers, warnings } = sandboxPolicy({ level });

  test('nothing draws a warning', () => expect(warnings).toEqual([]));

  test.each(Object.entries(LOWEST_LEVEL))('requests that need %s', (lowest, requests) => {
    const passes = LEVELS.slice(0, LEVELS.indexOf(level) + 1).includes(lowest);
    for (const request of requests) expect(answers(request), request).toEqual(passes ? PASSES : REFUSED);
  });
});

test('a credential opens only the services that take it', () => {
  const [dav, ocapi, mrt] = [`PROPFIND ${DAV}/Logs`, `GET ${DATA}/sites`, `GET ${MRT}/`];
  const [token, debug] = [`POST ${AM}/dwsso/oauth2/access_token`, `GET ${DEBUGGER}/threads`];
  for (const [login, open] of Object.entries({
    webdav: [dav, debug],
    oauth: [dav, ocapi, token],
    mrt: [mrt],
  })) {
    const { answers } = sandboxPolicy({ logins: [login] });
    for (const request of [dav, ocapi, mrt, token, debug]) {
      expect(answers(request), `${login}: ${request}`).toEqual(open.includes(request) ? PASSES : REFUSED);
    }
  }
});

test('an import of a named zip is told how to end without a delete', () => {
  const { policy } = sandboxPolicy({ level: 'NO_DELETE' });
  const { remedy } = decide(policy, toRequest(`DELETE ${DAV}/Impex/src/instance/site.zip`));
  expect(remedy.text).toContain('--keep-archive');
});

test('without a tenant, SCAPI writes are refused with a warning', () => {
  const { answers, warnings } = sandboxPolicy({ level: 'NO_DELETE', settings: { shortCode: 'kv7kzm78' } });
  expect(answers(`PATCH ${own('product/products')}/products/a`)).toEqual(REFUSED);
  expect(warnings.join()).toContain('tenant-id');
});

test('services that share one address keep their rules', () => {
  const host = 'b2c.example.com';
  const { answers, warnings } = sandboxPolicy({
    level: 'READ_ONLY',
    settings: { hostname: host, accountManagerHost: host },
  });
  expect(answers(`POST ${host}/dw/oauth2/access_token`)).toEqual(PASSES);
  expect(answers(`POST ${host}/dw/data/v25_6/site_search`)).toEqual(PASSES);
  expect(answers(`PUT ${host}/dw/rest/v1/users/1`)).toEqual(REFUSED);
  expect(warnings).toEqual([]);
});

describe('what only the embedded sandbox sees', () => {
  const { policy } = sandboxPolicy({ level: 'NO_DELETE' });

  test('the body of a sandbox operation', () => {
    const request = toRequest(`POST ${ODS}/sandboxes/1/operations`);
    expect(bodyToRead(policy, request, 'application/json')).toBe('operation');
    expect(bodyToRead(sandboxPolicy().policy, request, 'application/json')).toBeUndefined();
    const verdicts = ['stop', 'reset', 'RESET', ''].map(
      (operation) => decide(policy, { ...request, operation }).verdict,
    );
    expect(verdicts).toEqual(['allow', 'deny', 'deny', 'deny']);
  });

  test('an override in a header or a form', () => {
    const request = toRequest(`POST ${DATA}/product_search`);
    expect(bodyToRead(policy, request, 'application/x-www-form-urlencoded')).toBe('form');
    expect(bodyToRead(policy, request, 'application/json')).toBeUndefined();
    expect(decide(policy, { ...request, overrides: ['DELETE'] })).toMatchObject({
      verdict: 'deny',
      effect: 'hidden',
    });
  });
});
