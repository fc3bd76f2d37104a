import { CREDENTIALS } from '../../catalog/entries.js';
import { ADD_A_CREDENTIAL, credentialsOf } from '../../config/sandbox-env.js';
import type { Instance } from '../../config/types.js';
import { UsageError } from '../../base/errors.js';

/** The configured logins that need more than a secret which the gateway can put into a request. */
function unusableLogins({ settings, secrets, keyFiles, preferences }: Instance, broker?: boolean): string[] {
  const jwt = keyFiles.jwtCert ?? keyFiles.jwtKey;
  const asksForBrowser = /implicit|user|pkce/.test(preferences.authMethods ?? '');
  const fallsToBrowser = settings.clientId && !secrets.clientSecret && !jwt;
  return [
    (asksForBrowser || fallsToBrowser) &&
      'Browser login cannot work under OpenShell: the sandbox has no browser. It needs a client-secret.',
    jwt &&
      !broker &&
      'JWT login cannot work under OpenShell: its private key would have to be inside. It needs a client-secret, or --broker.',
    keyFiles.certificate &&
      !broker &&
      'A client certificate (mTLS) cannot work under OpenShell, which ends TLS itself: a WebDAV host that demands one will refuse the sandbox. It works with --broker.',
    secrets.slasClientSecret &&
      'A SLAS private client cannot work under OpenShell: its secret is not stored, so `b2c slas token` fails inside.',
  ].filter((warning) => typeof warning === 'string' && warning !== '') as string[];
}

/** What the sandbox cannot sign in to, and why. It is an error if that is everything. */
export function loginWarnings(instance: Instance, { broker }: { broker?: boolean }): string[] {
  const unusable = unusableLogins(instance, broker);
  const present: string[] = credentialsOf(instance).map(({ variable }) => variable);
  if (broker && instance.keyFiles.jwtKey && instance.settings.clientId) present.push('SFCC_CLIENT_SECRET');
  if (present.length === 0) {
    throw new UsageError(
      [
        'The configuration has no credential that works under OpenShell.',
        ...unusable,
        ...instance.warnings,
      ].join('\n'),
      ADD_A_CREDENTIAL,
    );
  }
  const missing = CREDENTIALS.filter(({ variables }) => !present.includes(variables[0]));
  return [...unusable, ...missing.flatMap(({ whenMissing }) => whenMissing ?? [])];
}
