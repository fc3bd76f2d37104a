import type { Entry, Host } from '../entry.js';
import {
  DISRUPTIVE,
  type Operation,
  anySpelling,
  byMethod,
  disruptive,
  operation,
  override,
  withSegment,
} from '../operation.js';

/** Paths are spelt from their start, as a project or an environment may be named like an action. */
const OPERATIONS: Operation[] = [
  override('/api/**'),
  operation('read', 'POST', '/api/projects/*/target/*/jwt/', 'tokens for reading logs'),
  operation('credential', 'POST', `/api/${anySpelling('users/*/api_key')}`, 'a new API key'),
  operation(
    'delete',
    'POST',
    ['bundles/bulk-delete', 'target/*/redirect/clone'].map(
      (resource) => `/api/${anySpelling(`projects/*/${resource}`)}`,
    ),
    'deleting many bundles, replacing all redirects',
  ),
  disruptive(`/api/**/${DISRUPTIVE}*`, `/api/**/${DISRUPTIVE}*/`),
  ...byMethod('/api/**'),
];

/** Only a redirect's address holds an encoded slash. A server that decodes one before routing would see another POST. */
const REFUSED = {
  methods: ['POST'],
  paths: withSegment('/api', '*%2F*'),
  about: 'an encoded slash in a POST',
};

export const MRT_HOST: Host = { settings: ['mrtOrigin'], defaults: ['cloud.mobify.com'] };
export const MRT_LOGS_HOST: Host = { ...MRT_HOST, from: (origin) => origin.replace('cloud', 'logs') };

export const MANAGED_RUNTIME = {
  settings: {
    mrtProject: { variables: ['MRT_PROJECT', 'SFCC_MRT_PROJECT'], flags: ['project'] },
    mrtEnvironment: {
      variables: ['MRT_ENVIRONMENT', 'SFCC_MRT_ENVIRONMENT', 'MRT_TARGET'],
      flags: ['environment'],
    },
    mrtOrigin: {
      variables: ['MRT_CLOUD_ORIGIN', 'SFCC_MRT_CLOUD_ORIGIN'],
      flags: ['cloudOrigin'],
      keys: ['cloudOrigin'],
      kind: 'origin',
    },
  },
  credentials: [
    {
      name: 'mrtApiKey',
      login: 'mrt',
      title: 'Managed Runtime API key',
      shortTitle: 'Managed Runtime key',
      variables: ['MRT_API_KEY', 'SFCC_MRT_API_KEY'],
      flags: ['apiKey'],
      place: 'bearer',
      usualHosts: /\.mobify\.com$/,
      provider: { suffix: 'mrt', profile: 'b2c-mrt-api-key', credential: 'api_key' },
      whenMissing: 'No Managed Runtime key (mrt-api-key): Managed Runtime stays closed.',
    },
  ],
  services: [
    {
      name: 'Managed Runtime',
      key: 'b2c_mrt',
      host: MRT_HOST,
      logins: ['mrt'],
      secrets: { mrt: ['/api/**'] },
      operations: OPERATIONS,
      refused: REFUSED,
      encodedSlash: true,
    },
    {
      name: 'Managed Runtime logs',
      key: 'b2c_mrt_logs',
      host: MRT_LOGS_HOST,
      logins: ['mrt'],
      token: {
        name: 'logs',
        issuer: MRT_HOST,
        grant: /^\/api\/projects\/[^/]+\/target\/[^/]+\/jwt\/?$/i,
        place: { query: 'access_token' },
      },
      operations: [operation('read', ['GET', 'HEAD'], '/')],
    },
  ],
} satisfies Entry;
