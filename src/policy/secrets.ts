import { CREDENTIALS } from '../catalog/entries.js';
import { destinationsOf } from '../catalog/services.js';
import type { ModelAccess, PolicyInput, SecretBinding } from './model.js';

function modelBindings({ secretVariable: variable, endpoints }: ModelAccess): SecretBinding[] {
  return endpoints.flatMap(({ host, port, requests, authenticated }) => {
    const paths = authenticated ? requests.map(({ path }) => path.replace(/\/[^/]*\*.*/, '/**')) : [];
    return [...new Set(paths)].map((path) => ({
      variable,
      places: ['bearer', { header: 'x-api-key' }],
      host,
      port,
      path,
    }));
  });
}

/** The hosts and paths that need each secret. */
export function secretBindings({ settings, logins, model }: PolicyInput): SecretBinding[] {
  const own = CREDENTIALS.filter(({ login }) => logins.includes(login)).flatMap((credential) =>
    destinationsOf(credential, settings).map((destination) => ({
      variable: credential.variables[0],
      places: [credential.place],
      ...destination,
    })),
  );
  return [...own, ...(model ? modelBindings(model) : [])];
}
