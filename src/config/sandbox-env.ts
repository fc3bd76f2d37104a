import type { SafetyLevel } from '../base/levels.js';
import { CREDENTIALS } from '../catalog/entries.js';
import type { Credential, Values } from '../catalog/entry.js';
import { destinationsOf } from '../catalog/services.js';
import { FIELDS } from './fields.js';
import type { Instance } from './types.js';

export const ADD_A_CREDENTIAL =
  'Put one of these in dw.json: client-id and client-secret; hostname, username and password; or mrt-api-key.';

/** The host's ways to sign in and to connect. Inside, they would pick a login that is not there or bypass the proxy. */
const HOST_ONLY = ['authMethods', 'selfSigned'];

/** The variables that configure the official CLI inside a sandbox. None holds a secret. */
export function sandboxEnvironment(instance: Instance, level: SafetyLevel): Record<string, string> {
  const values: Values = { ...instance.settings, ...instance.preferences };
  const environment: Record<string, string> = {};
  for (const [name, { variables }] of Object.entries(FIELDS)) {
    const value = values[name];
    if (value && !HOST_ONLY.includes(name)) environment[variables[0]] = value;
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

/** The catalogue's credentials that are configured whole: a client secret needs its id, and a password its user. */
export function configuredCredentials({ settings, secrets }: Instance): Credential[] {
  const values: Values = { ...settings, ...secrets };
  return CREDENTIALS.filter(({ name, user }) => values[name] && (user === undefined || values[user]));
}

/** The secrets that a sandbox can use, as they have a host to go to. */
export function credentialsOf(instance: Instance): { variable: string; value: string }[] {
  return configuredCredentials(instance)
    .filter((credential) => destinationsOf(credential, instance.settings).length > 0)
    .map(({ name, variables }) => ({ variable: variables[0], value: instance.secrets[name] ?? '' }));
}
