// OpenShell keeps secrets in providers. Each secret gets its own, as a provider's secrets are released together.
import { CODING_AGENTS } from './agents/built-in.js';
import { CREDENTIALS } from './entries.js';

export interface ProviderKind {
  variable: string;
  title: string;
  /** Follows the sandbox's name in the provider's. */
  suffix: string;
  profile: string;
  credential: string;
}

function providerKind(variable: string, title: string): ProviderKind {
  const suffix = variable.toLowerCase().replaceAll('_', '-');
  return { variable, title, suffix, profile: `b2c-${suffix}`, credential: 'key' };
}

export const PROVIDER_KINDS: ProviderKind[] = [
  ...CREDENTIALS.map(({ variables: [variable], title, provider }) => ({
    ...providerKind(variable, title),
    ...provider,
  })),
  ...CODING_AGENTS.flatMap(({ title, logins }) =>
    logins.map(({ variable }) => providerKind(variable, `${title} (${variable})`)),
  ),
];
