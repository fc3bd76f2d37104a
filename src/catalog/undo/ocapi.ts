import type { Reversal, Reversible } from './reversal.js';
import { ALL, deletingLoses, documents, never } from './rows.js';

/** The resources that SCAPI has too. */
export const SHARED: Reversal[] = [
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

export const OCAPI_DATA: Reversal[] = [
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
