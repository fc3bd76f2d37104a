import renderProfile from '../../../templates/profile.yaml.hbs';
import { CODING_AGENTS } from '../../catalog/agents/built-in.js';

/** A kind of secret. Each has a provider of its own, as OpenShell releases all of a provider's secrets together. */
interface SecretKind {
  variable: string;
  profile: string;
  credential: string;
  title: string;
  /** Follows the sandbox's name in the provider's. */
  suffix: string;
}

export interface Provider extends SecretKind {
  name: string;
}

const SECRET_KINDS: readonly SecretKind[] = [
  {
    variable: 'SFCC_CLIENT_SECRET',
    profile: 'b2c-client-secret',
    credential: 'client_secret',
    title: 'B2C Commerce API client secret',
    suffix: 'client-secret',
  },
  {
    variable: 'SFCC_PASSWORD',
    profile: 'b2c-webdav-access-key',
    credential: 'access_key',
    title: 'B2C Commerce WebDAV access key',
    suffix: 'webdav',
  },
  {
    variable: 'MRT_API_KEY',
    profile: 'b2c-mrt-api-key',
    credential: 'api_key',
    title: 'Managed Runtime API key',
    suffix: 'mrt',
  },
  ...CODING_AGENTS.flatMap(({ title, logins }) =>
    logins.map(({ variable }) => {
      const suffix = variable.toLowerCase().replaceAll('_', '-');
      return {
        variable,
        profile: `b2c-${suffix}`,
        credential: 'key',
        title: `${title} (${variable})`,
        suffix,
      };
    }),
  ),
];

/** Every provider that a sandbox of this name can have, configured or not. */
export function possibleProviders(sandbox: string): Provider[] {
  return SECRET_KINDS.map((kind) => ({ ...kind, name: `${sandbox}-${kind.suffix}` }));
}

/** Relative to the sandbox's folder. */
export function profileFile({ profile }: Provider): string {
  return `profiles/${profile}.yaml`;
}

export function profileText(provider: Provider): string {
  return renderProfile(provider);
}
