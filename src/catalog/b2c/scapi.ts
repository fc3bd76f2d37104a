import type { Entry, Host, Values } from '../entry.js';
import {
  DISRUPTIVE,
  type Operation,
  READS,
  WRITES,
  anyItemOf,
  anySpelling,
  disruptive,
  operation,
  override,
  withDeleteFlag,
} from '../operation.js';
import { ACCESS_TOKEN } from './account-manager.js';

/** The paths of resources in an API, for any tenant. */
const api = (name: string, resources: string): string => `/${name}/v*/organizations/*/${resources}`;

export const SCAPI_SEARCHES = [
  api('configuration/preferences', 'site-preference-groups/*/*/preference-search'),
  api('custom-object/custom-objects', 'custom-objects-search/*'),
  api('customer/customers', '{customer-group-search,customer-lists/*/customer-search}'),
  api('dx/object-definitions', 'system/object-types-search'),
  api('dx/object-definitions', 'system/object-types/*/attribute-{definition,group}-search'),
  api('experience/experiences', '{slot,slot-configurations}-search'),
  api('merchant/roles', 'roles/*/user-search'),
  api('operation/jobs', 'job-execution-search'),
  api('product/catalogs', '{catalog-search,category-search,catalogs/*/category-search}'),
  api('product/catalogs', 'catalogs/*/categories/*/category-product-assignment-search'),
  api('product/price-books', 'price-book-search'),
  api('product/products', '{product-search,unassigned-product-search,products/*/variant-search}'),
  api('site/sites', 'site-search'),
  api('store/stores', 'store-search'),
  // Under /pricing/, a POST to the bare collection is the search.
  ...['assignments', 'campaigns', 'coupons', 'gift-certificates', 'promotions', 'source-code-groups'].map(
    (name) => api(`pricing/${name}`, name),
  ),
  api('pricing/coupons', 'coupons/redemptions'),
  api('pricing/shopper-gift-certificates', 'gift-certificate'),
  api('checkout/shopper-orders', 'orders/*/lookup'),
  api('experience/shopper-experience', 'qualifiers/resolve'),
];

const LOGINS = [
  api('shopper/auth', 'oauth2/{login,token,introspect}'),
  api('shopper/auth', 'oauth2/{passwordless,session-bridge,trusted-agent,trusted-system}/token'),
];

const LASTING_SECRETS = [
  operation(
    'credential',
    'PUT',
    anyItemOf('clients').map((client) => `/shopper/auth-admin/*/tenants/*/${client}`),
    'setting the secret of a SLAS client',
  ),
  operation(
    'credential',
    'PUT',
    anyItemOf('users').map((user) => api('merchant/users', user)),
    'creating or replacing a user, with a password',
  ),
  operation(
    'credential',
    'POST',
    api('cdn/zones', anySpelling('mtls/code-upload-certificates')),
    'a new certificate for code upload',
  ),
];

/** Without a tenant, no write is known to stay in it. */
function operations({ tenantId: tenant }: Values): Operation[] {
  const own = tenant
    ? [
        `/*/*/v*/organizations/f_ecom_${tenant}/**`,
        `/shopper/auth-admin/v*/tenants/${tenant}`,
        `/shopper/auth-admin/v*/tenants/${tenant}/**`,
      ]
    : [];
  return [
    override('/**'),
    operation('read', 'POST', SCAPI_SEARCHES, 'searches and look-ups'),
    // Whole words only: elsewhere in a path they are ids.
    disruptive(`/**/${DISRUPTIVE}`),
    operation('read', 'POST', LOGINS, 'shopper logins'),
    ...LASTING_SECRETS,
    withDeleteFlag(`/pricing/coupons/**/${anySpelling('codes')}`),
    operation(
      'delete',
      'POST',
      api('product/catalogs', `catalogs/*/categories/*/${anySpelling('rules')}`),
      'replacing the rules of a category',
    ),
    disruptive(api('operation/jobs', `jobs/${DISRUPTIVE}*/executions`)),
    operation('write', WRITES, own),
  ];
}

const OTHERWISE: Operation[] = [
  operation('read', READS, '/**'),
  operation('delete', 'DELETE', '/**'),
  operation('foreign', WRITES, '/**', 'writes to another tenant'),
];

export const SCAPI_HOST: Host = {
  settings: ['shortCode'],
  from: (shortCode) => `${shortCode}.api.commercecloud.salesforce.com`,
};

export const SCAPI = {
  settings: {
    shortCode: {
      variables: ['SFCC_SHORTCODE', 'SFCC_SHORT_CODE'],
      flags: ['shortCode'],
      keys: ['scapi-shortcode'],
      kind: 'shortCode',
    },
    tenantId: { variables: ['SFCC_TENANT_ID'], flags: ['tenantId', 'tenant'], kind: 'tenantId' },
    siteId: { variables: ['SFCC_SITE_ID'], flags: ['siteId'] },
  },
  services: [
    {
      name: 'SCAPI and SLAS',
      key: 'b2c_scapi',
      host: SCAPI_HOST,
      logins: ['oauth'],
      token: ACCESS_TOKEN,
      operations,
      otherwise: OTHERWISE,
      encodedSlash: true,
    },
  ],
} satisfies Entry;
