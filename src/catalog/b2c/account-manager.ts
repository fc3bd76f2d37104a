import type { Entry, Host, Token } from '../entry.js';
import {
  DISRUPTIVE,
  type Operation,
  READS,
  anyItemOf,
  anySpelling,
  byMethod,
  disruptive,
  operation,
  override,
  withSegment,
} from '../operation.js';

export const TOKEN_PATH = '/dwsso/oauth2/access_token';
/** Where older clients, such as sfcc-ci, ask for a token. */
const OLD_TOKEN_PATH = '/dw/oauth2/access_token';
const REST = '/dw/rest';

const OPERATIONS: Operation[] = [
  operation('read', 'POST', [TOKEN_PATH, OLD_TOKEN_PATH], 'token grants'),
  operation('read', READS, '/dwsso/oauth2/**'),
  override(`${REST}/**`),
  operation('credential', 'POST', `${REST}/*/${anySpelling('apiclients')}`, 'a new API client'),
  operation(
    'credential',
    'PUT',
    anyItemOf('apiclients').map((client) => `${REST}/*/${client}`),
    'setting the JWT key of an API client',
  ),
  operation(
    'credential',
    ['POST', 'PUT', 'PATCH'],
    `${REST}/**/${anySpelling('password')}`,
    'setting a password',
  ),
  operation(
    'delete',
    'POST',
    ['disable', 'reset'].map((verb) => `${REST}/**/${anySpelling(verb)}`),
    'disabling or resetting a user',
  ),
  disruptive(...withSegment(REST, `${DISRUPTIVE}*`)),
  ...byMethod(`${REST}/**`),
];

export const ACCOUNT_MANAGER_HOST: Host = {
  settings: ['accountManagerHost'],
  defaults: ['account.demandware.com'],
};

/** An API client's access token. The instance issues one for a Business Manager user too, and SLAS for a shopper. */
export const ACCESS_TOKEN: Token = {
  name: 'oauth',
  issuer: ACCOUNT_MANAGER_HOST,
  grant: /^\/(dw|dwsso)\/oauth2\/(.+\/)?access_token\/?$|^\/shopper\/auth\/.+\/oauth2\/(.+\/)?token\/?$/i,
  place: 'bearer',
};

export const ACCOUNT_MANAGER = {
  settings: {
    clientId: { variables: ['SFCC_CLIENT_ID', 'SFCC_OAUTH_CLIENT_ID'], flags: ['clientId'] },
    accountManagerHost: {
      variables: ['SFCC_ACCOUNT_MANAGER_HOST', 'SFCC_LOGIN_URL'],
      flags: ['accountManagerHost'],
      kind: 'host',
    },
  },
  credentials: [
    {
      name: 'clientSecret',
      login: 'oauth',
      title: 'B2C Commerce API client secret',
      shortTitle: 'API client',
      variables: ['SFCC_CLIENT_SECRET', 'SFCC_OAUTH_CLIENT_SECRET'],
      flags: ['clientSecret'],
      place: 'oauth',
      user: 'clientId',
      usualHosts: /^account[^.]*\.demandware\.(com|net)$/,
      provider: { suffix: 'client-secret', profile: 'b2c-client-secret', credential: 'client_secret' },
      whenMissing:
        'No API client (client-id and client-secret): Account Manager, OCAPI, SCAPI, on-demand sandboxes and analytics stay closed.',
    },
  ],
  services: [
    {
      name: 'Account Manager',
      key: 'b2c_account_manager',
      host: ACCOUNT_MANAGER_HOST,
      logins: ['oauth'],
      secrets: { oauth: [TOKEN_PATH, { path: OLD_TOKEN_PATH, embeddedOnly: true }] },
      token: ACCESS_TOKEN,
      operations: OPERATIONS,
    },
  ],
} satisfies Entry;
