import type { InstanceOptions, KeyFiles, Preferences, Secrets, Settings } from './types.js';
import * as kind from './values.js';

/** One thing that can be configured. In JSON, its key is its name in camelCase or kebab-case. */
export interface Field {
  /** Strongest first. The first is the one that a sandbox gets. */
  variables: string[];
  flags?: (keyof InstanceOptions)[];
  /** Further keys in JSON. */
  keys?: string[];
  /** The default is plain text. */
  read?: (found: kind.Found) => string;
}

export const SETTINGS: Record<keyof Settings, Field> = {
  hostname: { variables: ['SFCC_SERVER'], flags: ['server'], keys: ['server'], read: kind.host },
  webdavHostname: {
    variables: ['SFCC_WEBDAV_SERVER'],
    flags: ['webdavServer'],
    keys: ['webdav-server', 'secure-server', 'secureHostname'],
    read: kind.host,
  },
  codeVersion: { variables: ['SFCC_CODE_VERSION'], flags: ['codeVersion'] },
  username: { variables: ['SFCC_USERNAME'], flags: ['username'] },
  clientId: { variables: ['SFCC_CLIENT_ID', 'SFCC_OAUTH_CLIENT_ID'], flags: ['clientId'] },
  accountManagerHost: {
    variables: ['SFCC_ACCOUNT_MANAGER_HOST', 'SFCC_LOGIN_URL'],
    flags: ['accountManagerHost'],
    read: kind.host,
  },
  shortCode: {
    variables: ['SFCC_SHORTCODE', 'SFCC_SHORT_CODE'],
    flags: ['shortCode'],
    keys: ['scapi-shortcode'],
    read: kind.shortCode,
  },
  tenantId: { variables: ['SFCC_TENANT_ID'], flags: ['tenantId', 'tenant'], read: kind.tenantId },
  siteId: { variables: ['SFCC_SITE_ID'], flags: ['siteId'] },
  sandboxApiHost: { variables: ['SFCC_SANDBOX_API_HOST'], flags: ['sandboxApiHost'], read: kind.host },
  cipHost: { variables: ['SFCC_CIP_HOST'], flags: ['cipHost'], read: kind.host },
  mrtProject: { variables: ['MRT_PROJECT', 'SFCC_MRT_PROJECT'], flags: ['project'] },
  mrtEnvironment: {
    variables: ['MRT_ENVIRONMENT', 'SFCC_MRT_ENVIRONMENT', 'MRT_TARGET'],
    flags: ['environment'],
  },
  mrtOrigin: {
    variables: ['MRT_CLOUD_ORIGIN', 'SFCC_MRT_CLOUD_ORIGIN'],
    flags: ['cloudOrigin'],
    keys: ['cloudOrigin'],
    read: kind.origin,
  },
};

export const PREFERENCES: Record<keyof Preferences, Field> = {
  slasClientId: { variables: ['SFCC_SLAS_CLIENT_ID'] },
  oauthScopes: { variables: ['SFCC_OAUTH_SCOPES'], flags: ['authScope'], read: kind.list },
  authMethods: { variables: ['SFCC_AUTH_METHODS'], read: kind.list },
  clientAuthMethod: { variables: ['SFCC_CLIENT_AUTH_METHOD'] },
  selfSigned: { variables: ['SFCC_SELFSIGNED'], keys: ['selfsigned'], read: kind.toggle },
  cipStaging: { variables: ['SFCC_CIP_STAGING'], read: kind.toggle },
  cartridges: { variables: ['SFCC_CARTRIDGES'], keys: ['cartridgesPath'], read: kind.cartridgePath },
  catalogs: { variables: ['SFCC_CATALOGS'], read: kind.list },
  libraries: { variables: ['SFCC_LIBRARIES'], read: kind.list },
  assetQuery: { variables: ['SFCC_ASSET_QUERY'], read: kind.list },
  importSetExclude: { variables: ['SFCC_IMPORT_SET_EXCLUDE'], read: kind.list },
  docsCategories: { variables: ['SFCC_DOCS_CATEGORIES'], read: kind.list },
  apiBackend: { variables: ['SFCC_API_BACKEND'] },
  mrtBackend: { variables: ['MRT_BACKEND', 'SFCC_MRT_BACKEND'] },
  scapiSchemas: { variables: ['SFCC_SCAPI_SCHEMAS'], read: kind.list },
};

export const SECRETS: Record<keyof Secrets, Field> = {
  clientSecret: { variables: ['SFCC_CLIENT_SECRET', 'SFCC_OAUTH_CLIENT_SECRET'], read: kind.verbatim },
  password: { variables: ['SFCC_PASSWORD'], read: kind.verbatim },
  mrtApiKey: { variables: ['MRT_API_KEY', 'SFCC_MRT_API_KEY'], read: kind.verbatim },
  slasClientSecret: { variables: ['SFCC_SLAS_CLIENT_SECRET'], read: kind.verbatim },
  certificatePassphrase: {
    variables: ['SFCC_CERTIFICATE_PASSPHRASE'],
    keys: ['passphrase'],
    read: kind.verbatim,
  },
  jwtPassphrase: { variables: ['SFCC_JWT_PASSPHRASE'], read: kind.verbatim },
};

export const KEY_FILES: Record<keyof KeyFiles, Field> = {
  certificate: { variables: ['SFCC_CERTIFICATE'], flags: ['certificate'], read: kind.path },
  jwtCert: { variables: ['SFCC_JWT_CERT'], flags: ['jwtCert'], keys: ['jwtCertPath'], read: kind.path },
  jwtKey: { variables: ['SFCC_JWT_KEY'], flags: ['jwtKey'], keys: ['jwtKeyPath'], read: kind.path },
};

export const FIELDS = { ...SETTINGS, ...PREFERENCES, ...SECRETS, ...KEY_FILES };
export type FieldName = keyof typeof FIELDS;

/** What one source says. Values are checked only when they are used. */
export type Layer = Partial<Record<FieldName, kind.Found>>;

export function namesOf<Name extends FieldName>(group: Record<Name, Field>): Name[] {
  return Object.keys(group) as Name[];
}

/** One field's value, checked and in its usual spelling. */
export function valueOf(layer: Layer, name: FieldName): string | undefined {
  const found = layer[name];
  return (found && (FIELDS[name].read ?? kind.text)(found)) || undefined;
}

export function valuesOf<Name extends FieldName>(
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
