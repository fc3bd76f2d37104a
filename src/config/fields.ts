// Everything that can be configured: the catalogue's settings and credentials, and the official CLI's other fields.
import { CREDENTIALS, SETTINGS } from '../catalog/entries.js';
import type { Field } from '../catalog/entry.js';
import * as read from './values.js';

export { SETTINGS };

/** Settings that bear on no policy, spelt as their variables are: lists with commas, switches as `true`. */
export const PREFERENCES = {
  slasClientId: { variables: ['SFCC_SLAS_CLIENT_ID'] },
  oauthScopes: { variables: ['SFCC_OAUTH_SCOPES'], flags: ['authScope'], kind: 'list' },
  // `user` and `implicit` are browser logins.
  authMethods: { variables: ['SFCC_AUTH_METHODS'], kind: 'list' },
  clientAuthMethod: { variables: ['SFCC_CLIENT_AUTH_METHOD'] },
  selfSigned: { variables: ['SFCC_SELFSIGNED'], keys: ['selfsigned'], kind: 'toggle' },
  cipStaging: { variables: ['SFCC_CIP_STAGING'], kind: 'toggle' },
  cartridges: { variables: ['SFCC_CARTRIDGES'], keys: ['cartridgesPath'], kind: 'cartridgePath' },
  catalogs: { variables: ['SFCC_CATALOGS'], kind: 'list' },
  libraries: { variables: ['SFCC_LIBRARIES'], kind: 'list' },
  assetQuery: { variables: ['SFCC_ASSET_QUERY'], kind: 'list' },
  importSetExclude: { variables: ['SFCC_IMPORT_SET_EXCLUDE'], kind: 'list' },
  docsCategories: { variables: ['SFCC_DOCS_CATEGORIES'], kind: 'list' },
  apiBackend: { variables: ['SFCC_API_BACKEND'] },
  mrtBackend: { variables: ['MRT_BACKEND', 'SFCC_MRT_BACKEND'] },
  scapiSchemas: { variables: ['SFCC_SCAPI_SCHEMAS'], kind: 'list' },
} satisfies Record<string, Field>;

/** Their flags are known only to be refused. */
export const SECRETS: Record<string, Field> = {
  ...Object.fromEntries(
    CREDENTIALS.map((credential) => [credential.name, { ...credential, kind: 'secret' }]),
  ),
  slasClientSecret: { variables: ['SFCC_SLAS_CLIENT_SECRET'], flags: ['slasClientSecret'], kind: 'secret' },
  certificatePassphrase: {
    variables: ['SFCC_CERTIFICATE_PASSPHRASE'],
    flags: ['passphrase'],
    keys: ['passphrase'],
    kind: 'secret',
  },
  jwtPassphrase: { variables: ['SFCC_JWT_PASSPHRASE'], flags: ['jwtPassphrase'], kind: 'secret' },
};

/** Key material, which stays on the host. `certificate` is a PKCS #12 client certificate for WebDAV. */
export const KEY_FILES = {
  certificate: { variables: ['SFCC_CERTIFICATE'], flags: ['certificate'], kind: 'path' },
  jwtCert: { variables: ['SFCC_JWT_CERT'], flags: ['jwtCert'], keys: ['jwtCertPath'], kind: 'path' },
  jwtKey: { variables: ['SFCC_JWT_KEY'], flags: ['jwtKey'], keys: ['jwtKeyPath'], kind: 'path' },
} satisfies Record<string, Field>;

export const FIELDS: Record<string, Field> = { ...SETTINGS, ...PREFERENCES, ...SECRETS, ...KEY_FILES };

/** What one source says. Values are checked only when they are used. */
export type Layer = Partial<Record<string, read.Found>>;

export function namesOf<Name extends string>(group: Record<Name, Field>): Name[] {
  return Object.keys(group) as Name[];
}

/** One field's value, checked and in its usual spelling. */
export function valueOf(layer: Layer, name: string): string | undefined {
  const found = layer[name];
  const kind = FIELDS[name]?.kind ?? 'text';
  return (found && read[kind === 'secret' ? 'verbatim' : kind](found)) || undefined;
}

export function valuesOf<Name extends string>(
  layer: Layer,
  group: Record<Name, Field>,
): Partial<Record<Name, string>> {
  const values: Partial<Record<Name, string>> = {};
  for (const name of namesOf(group)) {
    const value = valueOf(layer, name);
    if (value !== undefined) values[name] = value;
  }
  return values;
}
