import type { SafetyLevel } from '../base/levels.js';
import { FIELDS, type FieldName } from './fields.js';
import type { Instance } from './types.js';

export interface Credential {
  variable: 'SFCC_CLIENT_SECRET' | 'SFCC_PASSWORD' | 'MRT_API_KEY';
  value: string;
}

export const ADD_A_CREDENTIAL =
  'Put one of these in dw.json: client-id and client-secret; hostname, username and password; or mrt-api-key.';

/** The host's ways to sign in and to connect. Inside, they would pick a login that is not there or bypass the proxy. */
const HOST_ONLY: string[] = ['authMethods', 'selfSigned'] satisfies FieldName[];

/** The variables that configure the official CLI inside a sandbox. None holds a secret. */
export function sandboxEnvironment(instance: Instance, level: SafetyLevel): Record<string, string> {
  const values: Partial<Record<string, string>> = { ...instance.settings, ...instance.preferences };
  const environment: Record<string, string> = {};
  for (const [name, { variables }] of Object.entries(FIELDS)) {
    const variable = variables[0];
    const value = values[name];
    if (variable && value && !HOST_ONLY.includes(name)) environment[variable] = value;
  }
  return {
    ...environment,
    // sfcc-ci knows Account Manager's host by this name alone.
    ...(values.accountManagerHost && { SFCC_LOGIN_URL: values.accountManagerHost }),
    SFCC_SAFETY_LEVEL: level,
    SFCC_DISABLE_TELEMETRY: 'true',
    B2C_SKIP_NEW_VERSION_CHECK: 'true',
  };
}

/** The secrets that a sandbox can use: a client secret needs its id, and a password its user and a host. */
export function credentialsOf({ settings, secrets }: Instance): Credential[] {
  const { clientId, username, hostname, webdavHostname } = settings;
  const candidates = [
    { variable: 'SFCC_CLIENT_SECRET', value: clientId && secrets.clientSecret },
    { variable: 'SFCC_PASSWORD', value: username && (hostname ?? webdavHostname) && secrets.password },
    { variable: 'MRT_API_KEY', value: secrets.mrtApiKey },
  ] as const;
  return candidates.flatMap(({ variable, value }) => (value ? [{ variable, value }] : []));
}
