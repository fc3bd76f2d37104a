import { SHARED } from './ocapi.js';
import type { Reversal } from './reversal.js';
import { ALL, deletingLoses, documents, never } from './rows.js';

/** SCAPI's admin APIs have most of OCAPI's resources, with hyphens for underscores. */
function inScapi<T extends Reversal>(reversal: T): T {
  return { ...reversal, path: reversal.path.replaceAll('_', '-') };
}

export const SCAPI_ADMIN: Reversal[] = [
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

export const SLAS_ADMIN: Reversal[] = [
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
