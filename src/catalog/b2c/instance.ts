import type { Entry, Host } from '../entry.js';
import {
  CHANGES,
  DAV_DELETES,
  DAV_READS,
  DAV_WRITES,
  DISRUPTIVE,
  METHODS,
  type Operation,
  READS,
  anyCase,
  disruptive,
  operation,
  withSegment,
} from '../operation.js';
import { ACCESS_TOKEN } from './account-manager.js';
import { DW, OCAPI_OPERATIONS } from './ocapi.js';

export const WEBDAV = '/on/demandware.servlet/webdav';
const SCRIPT_API_MOCK = '/on/demandware.servlet/WFS/Studio/Sites/mock/demandware-mock.zip';
export const DEBUGGER = '/s/-/dw/debugger';
const STOREFRONT = '/on/demandware.store';

const digits = (length: number): string => '[0-9]'.repeat(length);
const CARTRIDGES = `${WEBDAV}/[Ss]ites/${anyCase('Cartridges')}`;
const IMPEX = `${WEBDAV}/[Ss]ites/${anyCase('Impex')}`;
const SITE_ARCHIVES = `${IMPEX}/src/instance`;
/** An import goes up whole, or split into numbered parts. */
const IMPORT_ARCHIVES = ['{.zip,-xml.zip}', `-{xml,assets}-{${[1, 2, 3].map(digits).join(',')}}.zip`].map(
  (ending) => `${SITE_ARCHIVES}/import-${digits(13)}${ending}`,
);
const EXPORT_ARCHIVE = `${SITE_ARCHIVES}/${digits(8)}T${digits(9)}Z_export.zip`;
const IMPORT_SET_LOCK = `${IMPEX}/b2c-cli/import-sets/?*/lock`;

/** What the CLI does over WebDAV around a system job. A rule that allows the job allows this too. */
export const JOB_ARCHIVES: Record<string, { methods: string[]; paths: string[] }> = {
  'sfcc-site-archive-export': { methods: ['GET', 'HEAD', 'DELETE'], paths: [EXPORT_ARCHIVE] },
  'sfcc-site-archive-import': { methods: ['PUT', 'DELETE'], paths: IMPORT_ARCHIVES },
};

const WEBDAV_OPERATIONS: Operation[] = [
  operation('read', DAV_READS, `${WEBDAV}/**`),
  operation('read', READS, SCRIPT_API_MOCK),
  // WebDAV's own `method` parameter is ZIP or UNZIP.
  {
    ...operation('hidden', 'POST', `${WEBDAV}/**`, 'a method override'),
    query: { method: anyCase(`{${DAV_DELETES.join(',')}}`) },
  },
  disruptive(...withSegment(WEBDAV, `${DISRUPTIVE}*`)),
  operation('write', DAV_WRITES, `${WEBDAV}/**`),
  operation('cleanup', 'DELETE', `${CARTRIDGES}/*.zip`, 'removing a zip directly in Cartridges'),
  operation(
    'cleanup',
    'DELETE',
    [`${CARTRIDGES}/*/_upload-${digits(13)}.zip`, ...IMPORT_ARCHIVES, EXPORT_ARCHIVE],
    'removing the time-stamped archives of code watch, job import and job export',
  ),
  operation('cleanup', 'DELETE', IMPORT_SET_LOCK, 'releasing the lock of an import set'),
  {
    ...operation('delete', 'DELETE', `${SITE_ARCHIVES}/*.zip`),
    instead:
      'If `b2c job import` or `import-set` sent this, the import is done: add --keep-archive to leave the zip.',
  },
  operation('delete', 'DELETE', `${WEBDAV}/**`),
  operation('delete', ['MOVE', 'COPY'], `${WEBDAV}/**`, 'MOVE and COPY, which can replace a folder'),
];

const WEBDAV_REFUSED = {
  methods: METHODS,
  paths: withSegment(WEBDAV, '*%2F*'),
  about: 'an encoded slash in a WebDAV path',
};

const DEBUGGER_OPERATIONS: Operation[] = [
  operation(
    'write',
    READS,
    withSegment(anyCase(`${DW}/debugger`), `*${anyCase('eval')}*`),
    'eval, a GET that runs script',
  ),
  operation('read', READS, `${DEBUGGER}/**`),
  disruptive(`${DEBUGGER}/**/${DISRUPTIVE}*`),
  operation('write', 'POST', `${DEBUGGER}/**`),
  operation(
    'cleanup',
    'DELETE',
    `${DEBUGGER}/v*/{client,breakpoints,breakpoints/*,threads/*/stop}`,
    'ending a debugger session',
  ),
  operation('delete', 'DELETE', `${DEBUGGER}/**`),
];

const STOREFRONT_OPERATIONS: Operation[] = [
  disruptive(...withSegment(STOREFRONT, `${DISRUPTIVE}*`)),
  operation('write', 'POST', `${STOREFRONT}/**`),
];

/** A storefront page can have any address. */
const STOREFRONT_PAGES: Operation[] = [operation('read', READS, '/**'), operation('unknown', CHANGES, '/**')];

export const INSTANCE_HOST: Host = { settings: ['hostname'] };
export const WEBDAV_HOST: Host = { settings: ['webdavHostname', 'hostname'] };
const onInstance = { key: 'b2c_instance', host: INSTANCE_HOST, token: ACCESS_TOKEN };

export const INSTANCE = {
  settings: {
    hostname: { variables: ['SFCC_SERVER'], flags: ['server'], letter: 's', keys: ['server'], kind: 'host' },
    webdavHostname: {
      variables: ['SFCC_WEBDAV_SERVER'],
      flags: ['webdavServer'],
      keys: ['webdav-server', 'secure-server', 'secureHostname'],
      kind: 'host',
    },
    codeVersion: { variables: ['SFCC_CODE_VERSION'], flags: ['codeVersion'], letter: 'v' },
    username: { variables: ['SFCC_USERNAME'], flags: ['username'], letter: 'u' },
  },
  credentials: [
    {
      name: 'password',
      login: 'webdav',
      title: 'B2C Commerce WebDAV access key',
      shortTitle: 'WebDAV access key',
      variables: ['SFCC_PASSWORD'],
      flags: ['password'],
      letter: 'p',
      place: 'basic',
      user: 'username',
      usualHosts: /\.(demandware\.net|commercecloud\.salesforce\.com)$/,
      provider: { suffix: 'webdav', profile: 'b2c-webdav-access-key', credential: 'access_key' },
      whenMissing:
        'No WebDAV credentials (hostname, username and password): the script debugger stays closed, and WebDAV needs the API client.',
    },
  ],
  services: [
    { name: 'OCAPI', ...onInstance, logins: ['oauth'], operations: OCAPI_OPERATIONS, encodedSlash: true },
    {
      name: 'Debugger',
      ...onInstance,
      logins: ['webdav'],
      secrets: { webdav: [`${DEBUGGER}/**`] },
      operations: DEBUGGER_OPERATIONS,
    },
    {
      name: 'WebDAV',
      key: 'b2c_webdav',
      host: WEBDAV_HOST,
      logins: ['oauth', 'webdav'],
      secrets: { webdav: [`${WEBDAV}/**`, SCRIPT_API_MOCK] },
      token: ACCESS_TOKEN,
      operations: WEBDAV_OPERATIONS,
      refused: WEBDAV_REFUSED,
    },
    {
      name: 'Storefront',
      ...onInstance,
      logins: ['oauth', 'webdav'],
      operations: STOREFRONT_OPERATIONS,
      otherwise: STOREFRONT_PAGES,
    },
  ],
} satisfies Entry;
