// The services that all instances share.
import {
  DISRUPTIVE,
  type Operation,
  READS,
  anySpelling,
  byMethod,
  disruptive,
  operation,
  override,
  withSegment,
} from '../operation.js';

export const TOKEN_PATH = '/dwsso/oauth2/access_token';
/** Where older clients, such as sfcc-ci, ask for a token. */
export const OLD_TOKEN_PATH = '/dw/oauth2/access_token';
const REST = '/dw/rest';

export const ACCOUNT_MANAGER_OPERATIONS: Operation[] = [
  operation('read', 'POST', [TOKEN_PATH, OLD_TOKEN_PATH], 'token grants'),
  operation('read', READS, '/dwsso/oauth2/**'),
  override(`${REST}/**`),
  operation('credential', 'POST', `${REST}/*/${anySpelling('apiclients')}`, 'a new API client'),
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

/** Start, stop, restart and reset are this one request; its body tells them apart. */
export const SANDBOX_OPERATION = operation(
  'operation',
  'POST',
  `/api/*/sandboxes/*/${anySpelling('operations')}`,
  'starting, stopping and restarting a sandbox',
);
export const HARMLESS_SANDBOX_OPERATIONS = ['start', 'stop', 'restart'];

export const SANDBOX_OPERATIONS: Operation[] = [
  override('/api/v1/**'),
  operation('read', 'POST', '/api/v1/realms/usages', 'usage reports'),
  SANDBOX_OPERATION,
  disruptive(...withSegment('/api/v1', `${DISRUPTIVE}*`)),
  ...byMethod('/api/v1/**'),
];

export const MRT_OPERATIONS: Operation[] = [
  override('/api/**'),
  operation('read', 'POST', '/api/projects/*/target/*/jwt/', 'tokens for reading logs'),
  operation('credential', 'POST', `/api/**/${anySpelling('api_key')}`, 'a new API key'),
  operation(
    'delete',
    'POST',
    ['bulk-delete', 'redirect/clone'].map((resource) => `/api/**/${anySpelling(resource)}`),
    'deleting many bundles, replacing all redirects',
  ),
  disruptive(`/api/**/${DISRUPTIVE}*`, `/api/**/${DISRUPTIVE}*/`),
  ...byMethod('/api/**'),
];

/** Only a redirect's address holds an encoded slash. A server that decodes one before routing would see another POST. */
export const MRT_REFUSED = {
  methods: ['POST'],
  paths: withSegment('/api', '*%2F*'),
  about: 'an encoded slash in a POST',
};

export const MRT_LOG_OPERATIONS: Operation[] = [operation('read', ['GET', 'HEAD'], '/')];

/** Every step of a query is a POST, with the SQL in a binary body. */
export const ANALYTICS_OPERATIONS: Operation[] = [operation('write', 'POST', '/*', 'analytics queries')];
