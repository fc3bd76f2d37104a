// The requests that can return customer data, by service. Their paths ignore case, however lenient a server is.
import { WEBDAV } from '../b2c/instance.js';
import { BATCH, DW } from '../b2c/ocapi.js';
import { anyCase } from '../operation.js';

/** What a kind of request returns, and so what `mask` and `block` do with it. */
export const HOLDINGS = {
  /** JSON or XML about people. */
  records: { mask: 'masked', block: 'refused' },
  /** Files of any format. */
  files: { mask: 'masked', block: 'refused' },
  /** Text that clients follow by offset. */
  logs: { mask: 'masked', block: 'refused' },
  /** A shopper's tokens, whose claims name the shopper. */
  tokens: { mask: 'masked', block: 'refused' },
  /** Answers in which nothing says what is personal. */
  opaque: { mask: 'refused', block: 'refused' },
  /** Records of jobs, sandboxes and deployments, which name the member of staff who started them. */
  staff: { mask: 'masked', block: 'passed' },
} as const;

export interface Source {
  holds: keyof typeof HOLDINGS;
  about: string;
  paths: string[];
  /** The methods that `block` refuses, if not all. */
  methods?: string[];
}

/** These resources, their searches, and all below them. */
function below(base: string, ...resources: string[]): string[] {
  return resources.flatMap((resource) => [`${base}/${resource}*`, `${base}/${resource}*/**`]).map(anyCase);
}

const exactly = (...paths: string[]): string[] => paths.map(anyCase);

const DATA = `${DW}/data/*`;
const SHOP = `${DW}/shop/*`;
const FOLDERS = `${WEBDAV}/*`;
const scapi = (name: string): string => `/${name}/*/organizations/*`;
const OAUTH = `${scapi('shopper/auth')}/oauth2`;

/** What reads a file, or puts its content elsewhere. A listing and an upload do neither. */
const READING_FILES = ['GET', 'HEAD', 'POST', 'COPY', 'MOVE'];

/** The first match counts. */
export const SOURCES: Record<string, Source[]> = {
  OCAPI: [
    { holds: 'opaque', about: 'a batch, which can hold any request', paths: [...BATCH.paths] },
    {
      holds: 'records',
      about: 'customers',
      paths: [
        ...below(DATA, 'customer_lists/*/customer', 'sites/*/customer_groups/*/member'),
        ...below(SHOP, '{customers,product_list}'),
      ],
    },
    {
      holds: 'records',
      about: 'orders and baskets',
      paths: [...below(DATA, 'sites/*/order'), ...below(SHOP, '{order,basket}')],
    },
    {
      holds: 'records',
      about: 'gift certificates and coupon redemptions',
      paths: [
        ...below(DATA, 'sites/*/{gift_certificate,coupon_redemption}'),
        ...below(SHOP, 'gift_certificate'),
      ],
    },
    {
      holds: 'records',
      about: 'custom objects',
      paths: [...below(`${DW}/{data,shop}/*`, 'custom_objects'), ...below(DATA, 'sites/*/custom_objects')],
    },
    { holds: 'records', about: 'users and roles', paths: below(DATA, '{user,role}') },
    {
      holds: 'staff',
      about: 'job executions, A/B tests and log settings',
      paths: below(DATA, '{job,settings}', 'sites/*/ab_test'),
    },
  ],
  Debugger: [
    {
      holds: 'opaque',
      about: "the variables of a shopper's request",
      paths: below(`${DW}/debugger/**`, '*{eval,variables,members}'),
    },
  ],
  WebDAV: [
    {
      holds: 'logs',
      about: 'logs',
      paths: [...below(FOLDERS, '{Logs,Securitylogs}'), ...exactly(`${FOLDERS}/Impex/log/**`)],
      methods: READING_FILES,
    },
    {
      holds: 'files',
      about: 'the files in Impex, Temp and Realmdata',
      paths: [...below(FOLDERS, '{Impex,Temp,Realmdata}'), ...exactly(`${WEBDAV}/*.zip`)],
      methods: READING_FILES,
    },
  ],
  Storefront: [
    {
      holds: 'opaque',
      about: "the pages of a shopper's account and orders",
      paths: below(
        '/on/demandware.store/**',
        '{Account-Show,Account-EditProfile,Address-,PaymentInstruments-List}',
        'Order-{Confirm,Details,Filtered,History,Orders,Track}',
      ),
    },
  ],
  'SCAPI and SLAS': [
    {
      holds: 'records',
      about: 'customers',
      paths: [
        ...below(scapi('customer/customers'), 'customer-lists/*/customer', 'customer-groups/*/member'),
        ...exactly('/customer/shopper-customers/**', '/shopper/shopper-{consents,context}/**'),
        ...below(OAUTH, '{userinfo,introspect}', 'webauthn/{passkey,register}'),
      ],
    },
    {
      holds: 'tokens',
      about: "a shopper's tokens",
      paths: below(OAUTH, '{trusted-agent,trusted-system,session-bridge,passwordless}/token'),
    },
    { holds: 'opaque', about: 'a login with a passkey', paths: below(OAUTH, 'webauthn/authenticate') },
    { holds: 'records', about: 'orders and baskets', paths: exactly('/checkout/**') },
    {
      holds: 'records',
      about: 'gift certificates and coupon redemptions',
      paths: [
        ...exactly('/pricing/*gift-certificates/**'),
        ...below(scapi('pricing/coupons'), 'coupons/redemptions'),
      ],
    },
    {
      holds: 'records',
      about: 'custom objects and custom APIs',
      paths: exactly('/{custom,custom-object}/**'),
    },
    { holds: 'records', about: 'users and roles', paths: exactly('/merchant/{users,roles}/**') },
    {
      holds: 'staff',
      about: 'job executions, replications and SLAS tenants',
      paths: exactly('/operation/**', '/storefront/**', '/shopper/auth-admin/*/tenants/*'),
    },
  ],
  'Account Manager': [
    {
      holds: 'records',
      about: 'users',
      paths: [
        ...below('/dw/rest/*', 'users', 'organizations/*/{users,audit}'),
        ...below('/dwsso/oauth2/**', 'userinfo'),
      ],
    },
  ],
  'On-demand sandboxes': [{ holds: 'staff', about: 'sandboxes and realms', paths: ['/api/v1/**'] }],
  'Managed Runtime': [
    { holds: 'records', about: 'users', paths: below('/api', 'organizations/*/members', 'users/*/profile') },
    { holds: 'staff', about: 'projects and deployments', paths: ['/api/**'] },
  ],
  'Managed Runtime logs': [{ holds: 'logs', about: 'logs', paths: ['/'] }],
  Analytics: [{ holds: 'opaque', about: 'analytics rows', paths: ['/*'], methods: ['POST'] }],
};

/** Where preferences are read, and the query parameter that asks the server to hide their passwords. */
export const PASSWORD_PREFERENCES = [
  { path: /\/dw\/data\/[^/]+\/(sites\/[^/]+\/)?(site|global)_preferences\//i, parameter: 'mask_passwords' },
  { path: /^\/configuration\/preferences\/.*\/(site|global)-custom-preferences/i, parameter: 'maskPassword' },
  { path: /^\/configuration\/preferences\//i, parameter: 'maskPasswords' },
];

/** What the server then sends in a password's place. */
export const HIDDEN_PASSWORD = '*'.repeat(12);
