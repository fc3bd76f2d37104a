import { hostsOf } from '../catalog/hosts.js';
import { DEBUGGER, SCRIPT_API_MOCK, WEBDAV } from '../catalog/b2c/instance.js';
import { OLD_TOKEN_PATH, TOKEN_PATH } from '../catalog/b2c/platform.js';
import type { PolicyInput, SecretBinding } from './model.js';

/** The hosts and paths that need each secret. */
export function secretBindings({ settings, logins, model }: PolicyInput): SecretBinding[] {
  const { accountManager, instance, webdav, mrt } = hostsOf(settings);
  const bindings: SecretBinding[] = [];
  if (logins.includes('oauth')) {
    const secret = { variable: 'SFCC_CLIENT_SECRET', ...accountManager };
    bindings.push({ ...secret, path: TOKEN_PATH }, { ...secret, path: OLD_TOKEN_PATH, embeddedOnly: true });
  }
  if (logins.includes('webdav')) {
    const variable = 'SFCC_PASSWORD';
    if (webdav)
      bindings.push(...[`${WEBDAV}/**`, SCRIPT_API_MOCK].map((path) => ({ variable, ...webdav, path })));
    if (instance) bindings.push({ variable, ...instance, path: `${DEBUGGER}/**` });
  }
  if (logins.includes('mrt')) bindings.push({ variable: 'MRT_API_KEY', ...mrt, path: '/api/**' });
  for (const { host, port, requests, authenticated } of model?.endpoints ?? []) {
    const paths = authenticated
      ? new Set(requests.map(({ path }) => path.replace(/\/[^/]*\*.*/, '/**')))
      : [];
    for (const path of paths) bindings.push({ variable: model?.secretVariable ?? '', host, port, path });
  }
  return bindings;
}
