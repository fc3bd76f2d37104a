// How each write to B2C's JSON APIs is reversed. A write that no row matches cannot be undone.
// WebDAV needs no table: its methods mean the same on every path.
import type { Api, Irreversible, Reversal, Reversible } from './reversal.js';

const ALL = ['PUT', 'PATCH', 'DELETE'];
const ANY = ['GET', 'HEAD', 'POST', ...ALL];

/** Documents that a GET of the same path returns, as `{ path: name }`. */
function documents(
  methods: string[],
  names: Record<string, string>,
  more?: Partial<Reversible>,
): Reversible[] {
  return Object.entries(names).map(([path, name]) => ({ methods, path, name, form: 'document', ...more }));
}

function never(methods: string[], path: string, did: string | undefined, reason: string): Irreversible {
  return { methods, path, did, reason };
}

const deletingLoses = (what: string): Partial<Reversible> => ({ loses: { DELETE: what } });

/** SCAPI's admin APIs have most of OCAPI's resources, with hyphens for underscores. */
function inScapi<T extends Reversal>(reversal: T): T {
  return { ...reversal, path: reversal.path.replaceAll('_', '-') };
}

const SHARED: Reversal[] = [
  never(
    ['POST'],
    'jobs/sfcc-site-archive-import/executions',
    'imported a site archive',
    'an import can change any data',
  ),
  never(['POST'], 'jobs/*/executions', 'ran job $1', 'what a job does is not seen here'),
  never(
    ['DELETE'],
    'jobs/*/executions/*',
    'deleted execution $2 of job $1',
    'an execution cannot be made again',
  ),
  never(ALL, 'users/*/password', 'set the password of user $1', 'no API returns the earlier password'),
  never(ALL, 'users/*/access_key/*', 'changed an access key of user $1', 'no API returns the earlier key'),
  { methods: ALL, path: 'code_versions/*', name: 'code version $1', form: 'code-version' },
  ...documents(ALL, { 'products/*': 'product $1' }, deletingLoses('its assignments, prices and variations')),
  ...documents(
    ALL,
    { 'catalogs/*/categories/*': 'category $2 of catalog $1' },
    deletingLoses('its subcategories and assignments'),
  ),
  ...documents(
    ALL,
    { 'users/*': 'user $1', 'customer_lists/*/customers/*': 'customer $2 of list $1' },
    deletingLoses('the password'),
  ),
  ...documents(['PUT', 'DELETE'], { 'roles/*': 'role $1' }, deletingLoses('its permissions and members')),
  ...documents(['PATCH'], { 'catalogs/*': 'catalog $1' }),
  ...documents(['PATCH', 'DELETE'], {
    'customer_lists/*/customers/*/addresses/*': 'address $3 of customer $2',
  }),
  ...documents(ALL, {
    'catalogs/*/categories/*/products/*': 'the assignment of product $3 to category $2',
    'products/*/variations/*': 'variation $2 of product $1',
    'products/*/variation_groups/*': 'variation group $2 of product $1',
    'products/*/product_options/*': 'option $2 of product $1',
    'products/*/product_options/*/values/*': 'value $3 of option $2 of product $1',
    'products/*/variation_attributes/*': 'variation attribute $2 of product $1',
    'products/*/variation_attributes/*/values/*': 'value $3 of variation attribute $2 of product $1',
    'custom_objects/*/*': 'custom object $2 of type $1',
  }),
];

const OCAPI_DATA: Reversal[] = [
  ...SHARED,
  ...documents(
    ['POST'],
    { 'customer_lists/*/customers': 'customer $2 of list $1' },
    { idField: 'customer_no' },
  ),
  ...documents(
    ['POST'],
    { 'customer_lists/*/customers/*/addresses': 'address $3 of customer $2' },
    { idField: 'address_id' },
  ),
  ...documents(
    ['POST'],
    { 'sites/*/gift_certificates': 'gift certificate $2 of site $1' },
    { idField: 'merchant_id' },
  ),
  ...['sites/*/cartridges', 'sites/*/cartridges/*'].map((path): Reversible => ({
    methods: ['POST', 'PUT', 'DELETE'],
    path,
    name: 'the cartridge path of site $1',
    form: 'cartridge-path',
    read: 'sites/$1',
  })),
  never(
    ALL,
    'sites/*/orders/*/**',
    'changed order $2 of site $1',
    'this API cannot read an order, and most of its states are final',
  ),
  ...documents(
    ['PATCH'],
    {
      'global_preferences/preference_groups/*/*': 'the global preferences $1 ($2)',
      'sites/*/site_preferences/preference_groups/*/*': 'the preferences $2 of site $1 ($3)',
    },
    { maskQuery: 'mask_passwords=true' },
  ),
  ...documents(['PATCH'], {
    'alerts/usersettings': 'the alert settings',
    'settings/logging/custom': 'the custom log settings',
  }),
  ...documents(['PUT'], { 'roles/*/permissions': 'the permissions of role $1' }),
  ...documents(['PATCH', 'DELETE'], { 'sites/*/gift_certificates/*': 'gift certificate $2 of site $1' }),
  ...documents(['PUT', 'DELETE'], {
    'ocapi_configs/*': 'the OCAPI settings of client $1',
    'sites/*/customer_groups/*/members/*': 'member $3 of customer group $2 of site $1',
  }),
  ...documents(
    ALL,
    {
      'inventory_lists/*': 'inventory list $1',
      'libraries/*/folders/*': 'folder $2 of library $1',
      'sites/*/campaigns/*': 'campaign $2 of site $1',
      'sites/*/coupons/*': 'coupon $2 of site $1',
      'sites/*/customer_groups/*': 'customer group $2 of site $1',
      'sites/*/ab_tests/*': 'A/B test $2 of site $1',
    },
    deletingLoses('what it held or was assigned to it'),
  ),
  ...documents(
    ALL,
    {
      'custom_object_definitions/*/attribute_definitions/*': 'attribute $2 of type $1',
      'system_object_definitions/*/attribute_definitions/*': 'attribute $2 of type $1',
    },
    deletingLoses('the values that objects had for it'),
  ),
  ...documents(ALL, {
    'catalogs/*/categories/*/category_links/*/*/*': 'the link from category $2 to $4',
    'catalogs/*/shared_product_options/*': 'option $2 of catalog $1',
    'catalogs/*/shared_product_options/*/values/*': 'value $3 of option $2 of catalog $1',
    'catalogs/*/shared_variation_attributes/*': 'variation attribute $2 of catalog $1',
    'catalogs/*/shared_variation_attributes/*/values/*': 'value $3 of variation attribute $2 of catalog $1',
    'custom_object_definitions/*/attribute_groups/*': 'attribute group $2 of type $1',
    'system_object_definitions/*/attribute_groups/*': 'attribute group $2 of type $1',
    'inventory_lists/*/product_inventory_records/*': 'the inventory of product $2 in list $1',
    'libraries/*/content/*': 'content asset $2 of library $1',
    'libraries/*/folder_assignments/*/*': 'the assignment of content asset $2 to folder $3',
    'sites/*/ab_tests/*/segments/*': 'segment $3 of A/B test $2 of site $1',
    'sites/*/custom_objects/*/*': 'custom object $3 of type $2 of site $1',
    'sites/*/promotions/*': 'promotion $2 of site $1',
    'sites/*/slots/*/slot_configurations/*': 'configuration $3 of slot $2 of site $1',
    'sites/*/source_code_groups/*': 'source code group $2 of site $1',
    'sites/*/stores/*': 'store $2 of site $1',
  }),
];

const SCAPI_ADMIN: Reversal[] = [
  ...SHARED.map(inScapi),
  ...documents(
    ['POST'],
    { 'customer-lists/*/customers': 'customer $2 of list $1' },
    { idField: 'customerNo' },
  ),
  ...documents(
    ['POST'],
    { 'customer-lists/*/customers/*/addresses': 'address $3 of customer $2' },
    { idField: 'addressId' },
  ),
  never(['POST'], 'zones/*/cachepurge', 'purged the cache of zone $1', 'a cache cannot be filled again'),
  ...['zones/*/mrtrules', 'zones/*/firewall-custom/rules'].map((path) =>
    never(['PATCH'], path, 'changed the rules of zone $1', 'their read has another form than their write'),
  ),
  never(['PUT'], 'orders/*/**', 'changed order $1', 'most states of an order are final'),
  never(
    ['PATCH'],
    'storefronts/*/environments/*/environment-variables',
    'changed the variables of environment $2',
    'no API returns a variable in full',
  ),
  ...documents(
    ['PATCH'],
    {
      'global-preference-groups/*/*': 'the global preferences $1 ($2)',
      'site-preference-groups/*/*': 'the site preferences $1 ($2)',
      'site-preference-groups/*/*/preferences/*': 'the site preference $3 ($2)',
    },
    { maskQuery: 'maskPasswords=true' },
  ),
  ...documents(['PATCH'], {
    'orders/*': 'order $1',
    'zones/*/speed-settings': 'the speed settings of zone $1',
    'zones/*/security-settings': 'the security settings of zone $1',
    'zones/*/settings/ciphers': 'the ciphers of zone $1',
    'zones/*/firewall/waf/packages/owasp': 'the OWASP package of zone $1',
  }),
  ...documents(['PUT'], {
    'sites/*/custom-cartridges': 'the cartridge path of site $1',
    'zones/*/waf/rules/*': 'WAF rule $2 of zone $1',
  }),
  ...documents(['PATCH', 'DELETE'], {
    'gift-certificates/*': 'gift certificate $1',
    'zones/*/firewall-custom/rules/*': 'firewall rule $2 of zone $1',
    'zones/*/rate-limiting/rules/*': 'rate limit $2 of zone $1',
  }),
  // The server chose these ids, so a PUT changes such a thing but cannot make it again.
  ...documents(['PUT'], {
    'zones/*/page-shield/policies/*': 'Page Shield policy $2 of zone $1',
    'zones/*/logpush/jobs/*': 'Logpush job $2 of zone $1',
    'turnstile/widgets/*': 'Turnstile widget $1',
    'webhook/*': 'webhook $1',
  }),
  ...documents(['PUT', 'DELETE'], {
    cors: 'the CORS settings',
    'catalogs/*/categories/*/rules/*': 'rule $3 of category $2',
    'catalogs/*/categories/*/rules/*/conditions/*': 'condition $4 of rule $3 of category $2',
    'zones/*/origin-header-modification/*': 'the origin header $2 of zone $1',
  }),
  ...documents(
    ALL,
    { 'campaigns/*': 'campaign $1', 'coupons/*': 'coupon $1' },
    deletingLoses('what it held or was assigned to it'),
  ),
  ...documents(ALL, {
    'campaigns/*/promotions/*': 'the assignment of promotion $2 to campaign $1',
    'promotions/*': 'promotion $1',
    'source-code-groups/*': 'source code group $1',
  }),
];

const SLAS_ADMIN: Reversal[] = [
  ...documents(['PUT'], { '*': 'SLAS tenant $1' }),
  ...documents(
    ['PUT', 'DELETE'],
    { '*/clients/*': 'SLAS client $2', '*/idps/*': 'identity provider $2' },
    deletingLoses('its secret'),
  ),
  ...documents(['PUT', 'DELETE'], {
    '*/clients/*/password-action-templates': 'the password templates of SLAS client $2',
  }),
];

const MANAGED_RUNTIME: Reversal[] = [
  ...['*/builds/*', '*/target/*/deploy'].map((path): Reversible => ({
    methods: ['POST'],
    path,
    name: '$1/$2',
    form: 'deployment',
    read: '$1/target/$2/',
  })),
  { methods: ['PATCH'], path: '*/target/*/env-var', name: '$1/$2', form: 'variable' },
  never(['POST'], '*/builds', 'uploaded a bundle to $1', 'an uploaded bundle is kept; it was not deployed'),
  never(['POST', 'DELETE'], '*/bundles/*', 'deleted bundles of $1', 'a deleted bundle is gone'),
  never(['POST'], '*/target/*/invalidation', 'purged the cache of $1/$2', 'a cache cannot be filled again'),
  never(['DELETE'], '*/target/*', 'deleted environment $1/$2', 'its variables and deployments are gone'),
  ...documents(['PATCH'], {
    '*': 'project $1',
    '*/target/*': 'environment $1/$2',
    '*/target/*/redirect/*': 'redirect $3 of $1/$2',
  }),
];

const SANDBOXES: Reversal[] = [
  never(
    ['POST'],
    '*/operations',
    'ran an operation on sandbox $1',
    'a reset erases the sandbox, and a start or stop is for you to reverse',
  ),
  never(['DELETE'], '*', 'deleted sandbox $1', 'its code and data are gone'),
  never(['POST'], '', 'created a sandbox', 'deleting it would erase whatever has been put there'),
];

const AS_SHOPPER = [never(ANY, '**', undefined, "it was made with a shopper's login")];

export const APIS: Api[] = [
  { service: 'OCAPI', base: /^(\/s\/[^/]+)?\/dw\/data\/v[^/]+\//, reversals: OCAPI_DATA },
  {
    service: 'OCAPI',
    base: /^(\/s\/[^/]+)?\/dw\/shop\/v[^/]+\//,
    reversals: [...documents(['PATCH'], { 'orders/*': 'order $1' }), ...AS_SHOPPER],
  },
  { service: 'SCAPI and SLAS', base: /^\/shopper\/auth-admin\/v\d+\/tenants\//, reversals: SLAS_ADMIN },
  { service: 'SCAPI and SLAS', base: /^\/(shopper\/|[^/]+\/shopper-)/, reversals: AS_SHOPPER },
  {
    service: 'SCAPI and SLAS',
    base: /^\/custom\//,
    reversals: [never(ANY, '**', undefined, 'a custom API runs your own code')],
  },
  {
    service: 'SCAPI and SLAS',
    base: /^\/[^/]+\/[^/]+\/v\d+\/organizations\/[^/]+\//,
    reversals: SCAPI_ADMIN,
  },
  { service: 'Managed Runtime', base: /^\/api\/projects\//, reversals: MANAGED_RUNTIME },
  {
    service: 'Managed Runtime',
    base: /^\/api\/cc\/b2c\/projects\//,
    reversals: documents(['PUT', 'PATCH'], { '*/b2c-target-info/*': 'the B2C connection of $1/$2' }),
  },
  { service: 'On-demand sandboxes', base: /^\/api\/v1\/sandboxes\/?/, reversals: SANDBOXES },
  {
    service: 'Debugger',
    base: /^\//,
    reversals: [
      never(['GET', 'HEAD'], '**', 'ran script in the debugger', 'what a script does is not seen here'),
      { methods: ANY, path: '**', traceless: true },
    ],
  },
  { service: 'Analytics', base: /^\//, reversals: [{ methods: ANY, path: '**', traceless: true }] },
  {
    service: 'Storefront',
    base: /^\//,
    reversals: [never(ANY, '**', undefined, 'what a storefront page does is not seen here')],
  },
];

/** The query parameters that say which document is meant. Others, such as `select`, only shape the answer. */
export const IDENTIFYING_QUERY = ['site_id', 'siteId', 'context', 'locale'];

/** Where an undo asks which code version is active, before it removes one. */
export const CODE_VERSIONS = '/s/-/dw/data/v25_6/code_versions';
