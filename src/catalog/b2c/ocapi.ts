import {
  CHANGES,
  DISRUPTIVE,
  type Operation,
  READS,
  anyCase,
  anyItemOf,
  anySpelling,
  disruptive,
  operation,
  override,
  withDeleteFlag,
} from '../operation.js';

/** OCAPI answers with a site (`/s/-/dw`, `/s/RefArch/dw`) and without. */
export const DW = '/{s/*/dw,dw}';
export const OCAPI = `${DW}/{data,shop,meta}/**`;
const DATA = `${DW}/data/v*`;
const SHOP = `${DW}/shop/v*`;

const below = (base: string, ...resources: string[]): string[] =>
  resources.map((resource) => `${base}/${resource}`);

export const BATCH = operation(
  'hidden',
  'POST',
  [`${anyCase(DW)}/${anyCase('batch')}*`, `${anyCase(DW)}/${anyCase('batch')}/**`],
  'a batch',
);

/** The methods that an override can turn a POST into. */
export const OVERRIDABLE = ['DELETE', 'PUT', 'PATCH', 'HEAD', 'OPTIONS'];

/** The one listed POST resource that takes another writing method too. */
export const POST_OR_PUT = operation('write', 'POST', `${DATA}/sites/*/cartridges`);

/**
 * An override can ride in a header, which OpenShell does not see. So POST is open only to the resources listed
 * here, none of which takes DELETE; `/ocapi_configs/<id>` does, and is left out.
 */
export const UNLISTED_POST = operation(
  'hidden',
  'POST',
  OCAPI,
  'a POST that a header could turn into a DELETE',
);

export const OCAPI_SEARCHES = [
  ...below(
    DATA,
    '{catalog,category,inventory_list,job_execution,product,role,site,system_object_definition,user}_search',
    'catalogs/*/category_search',
    'catalogs/*/categories/*/category_product_assignment_search',
    '{custom,system}_object_definitions/*/attribute_{definition,group}_search',
    'custom_objects_search/*',
    'customer_lists/*/customer_search',
    'products/*/variant_search',
    'roles/*/user_search',
    'site_preferences/preference_groups/*/*/preference_search',
    'sites/*/{ab_test,campaign,coupon,coupon_redemption,customer_group,gift_certificate}_search',
    'sites/*/{promotion,promotion_campaign_assignment,sorting_rule,source_code_group,store}_search',
    'sites/*/{slot,slot_configuration,slot_configuration_campaign_assignment}_search',
    'sites/*/customer_groups/*/member_search',
  ),
  `${SHOP}/{order_search,gift_certificate}`,
];

const CREATES = [
  ...below(
    DATA,
    'customer_lists/*/{customers,customers/*/addresses}',
    'jobs/*/executions',
    'log_requests/ecdn',
    'sites/*/{gift_certificates,coupons/*/multiple_codes}',
  ),
  ...below(
    SHOP,
    '{baskets,customers,orders}',
    'baskets/*/{coupons,gift_certificate_items,items,notes,payment_instruments,price_adjustments,shipments}',
    'customers/*/{addresses,password_reset,payment_instruments,product_lists,product_lists/*/items}',
    'customers/{ext_profile,password_reset,password/actions/create_reset_token}',
    'orders/*/{notes,payment_instruments}',
  ),
];

export const OCAPI_OPERATIONS: Operation[] = [
  BATCH,
  override(OCAPI, [...READS, ...CHANGES]),
  operation('read', 'POST', OCAPI_SEARCHES, 'searches and look-ups'),
  operation('read', 'POST', `${SHOP}/{customers/auth,sessions}`, 'shopper logins'),
  withDeleteFlag(`${DATA}/sites/*/coupons/*/multiple_codes`),
  operation(
    'credential',
    ['PUT', 'PATCH'],
    `${DW}/data/*/${anySpelling('users/*/password')}`,
    'setting the password of a user',
  ),
  operation('credential', 'PUT', `${DW}/data/*/${anyCase('users/*/access_key')}/**`, 'a new access key'),
  operation(
    'credential',
    'PUT',
    below(`${DW}/data/*`, ...anyItemOf('users')),
    'creating or replacing a user, with a password',
  ),
  disruptive(`${DATA}/jobs/${DISRUPTIVE}*/executions`, `${SHOP}/customers/password/actions/reset`),
  operation('write', 'POST', CREATES),
  POST_OR_PUT,
  UNLISTED_POST,
  operation('read', READS, OCAPI),
  operation('write', ['PUT', 'PATCH'], OCAPI),
  operation('delete', 'DELETE', OCAPI),
];
