// How each write to B2C's JSON APIs is reversed. A write that no row matches cannot be undone.
// WebDAV needs no table: its methods mean the same on every path.
import { OCAPI_DATA } from './ocapi.js';
import type { Api, Reversal, Reversible } from './reversal.js';
import { ANY, documents, never } from './rows.js';
import { SCAPI_ADMIN, SLAS_ADMIN } from './scapi.js';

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
