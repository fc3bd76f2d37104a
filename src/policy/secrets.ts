import { CREDENTIALS } from '../catalog/entries.js';
import type { Place } from '../catalog/entry.js';
import type { OwnHost } from '../catalog/own-host.js';
import { destinationsOf } from '../catalog/services.js';
import type { ModelAccess, PolicyInput, SecretBinding } from './model.js';

/** In Authorization, a secret may also be the password of a login, as git sends it. With no prefix named, the usual ones do. */
function placesIn(place: { header: string; prefix?: string }): Place[] {
  const { header, prefix } = place;
  if (header.toLowerCase() !== 'authorization') return [place];
  const prefixes =
    prefix === undefined ? ['', 'Bearer ', 'token '] : [prefix.replace(/^(bearer|token|basic)$/i, '$& ')];
  return [...prefixes.map((each) => ({ header, prefix: each })), 'basic'];
}

function modelBindings({
  secretVariable: variable,
  header = { header: 'x-api-key' },
  endpoints,
}: ModelAccess): SecretBinding[] {
  // Gateways take any model's key as a bearer token.
  const places: Place[] = [...placesIn(header), 'bearer'];
  return endpoints.flatMap(({ host, port, requests, authenticated, plainHttp }) => {
    const paths = authenticated ? requests.map(({ path }) => path.replace(/\/[^/]*\*.*/, '/**')) : [];
    return [...new Set(paths)].map((path) => ({ variable, places, host, port, path, plainHttp }));
  });
}

function ownBindings({ host, port, secrets }: OwnHost): SecretBinding[] {
  return secrets.map(({ variable, path, plainHttp, ...header }) => ({
    variable,
    places: placesIn(header),
    host,
    port,
    path,
    plainHttp,
  }));
}

/** The hosts and paths that need each secret. */
export function secretBindings({ settings, logins, model, ownHosts = [] }: PolicyInput): SecretBinding[] {
  const b2c = CREDENTIALS.filter(({ login }) => logins.includes(login)).flatMap((credential) =>
    destinationsOf(credential, settings).map((destination) => ({
      variable: credential.variables[0],
      places: [credential.place],
      ...destination,
    })),
  );
  return [...b2c, ...(model ? modelBindings(model) : []), ...ownHosts.flatMap(ownBindings)];
}
