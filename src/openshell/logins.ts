import { CREDENTIALS } from '../catalog/entries.js';
import { ADD_A_CREDENTIAL, credentialsOf } from '../config/sandbox-env.js';
import type { Instance } from '../config/types.js';
import { UsageError } from '../base/errors.js';

/** The configured logins that need more than a secret which the gateway can put into a request. */
function unusableLogins({ settings, secrets, keyFiles, preferences }: Instance): string[] {
  const jwt = keyFiles.jwtCert ?? keyFiles.jwtKey;
  const asksForBrowser = /implicit|user|pkce/.test(preferences.authMethods ?? '');
  const fallsToBrowser = settings.clientId && !secrets.clientSecret && !jwt;
  return [
    (asksForBrowser || fallsToBrowser) &&
      'Browser login cannot work under OpenShell: the sandbox has no browser. It needs a client-secret.',
    jwt &&
      'JWT login cannot work under OpenShell: its private key would have to be inside. It needs a client-secret.',
    keyFiles.certificate &&
      'A client certificate (mTLS) cannot work under OpenShell, which ends TLS itself: a WebDAV host that demands one will refuse the sandbox.',
    secrets.slasClientSecret &&
      'A SLAS private client cannot work under OpenShell: its secret is not stored, so `b2c slas token` fails inside.',
  ].filter((warning) => typeof warning === 'string' && warning !== '') as string[];
}

/** What the sandbox cannot sign in to, and why. It is an error if that is everything. */
export function loginWarnings(instance: Instance): string[] {
  const unusable = unusableLogins(instance);
  const present: string[] = credentialsOf(instance).map(({ variable }) => variable);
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
