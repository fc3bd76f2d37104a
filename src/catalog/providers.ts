// OpenShell keeps secrets in providers. Each secret gets its own, as a provider's secrets are released together.
import { AGENT_VARIABLES, CODING_AGENTS } from './agents/built-in.js';
import { CREDENTIALS } from './entries.js';

export interface ProviderKind {
  /** Holds the placeholder in the sandbox. */
  variable: string;
  /** Holds the secret on the host, if that is another variable. */
  source?: string;
  title: string;
  /** Follows the sandbox's name in the provider's. */
  suffix: string;
  profile: string;
  credential: string;
}

/** Starts the suffix of a secret that the user has declared, by which it is known when its entry is gone. */
export const OWN_SUFFIX = 'own-secret-';

const dashed = (variable: string): string => variable.toLowerCase().replaceAll('_', '-');

function providerKind(variable: string, title: string): ProviderKind {
  const suffix = dashed(variable);
  return { variable, title, suffix, profile: `b2c-${suffix}`, credential: 'key' };
}

export const PROVIDER_KINDS: ProviderKind[] = [
  ...CREDENTIALS.map(({ variables: [variable], title, provider }) => ({
    ...providerKind(variable, title),
    ...provider,
  })),
  ...AGENT_VARIABLES.map((variable) => {
    const agent = CODING_AGENTS.find(({ logins }) => logins.some(({ env }) => env === variable));
    return providerKind(variable, `${agent?.title} (${variable})`);
  }),
];

/** A secret is stored under the name that it has on the host, so that no entry can take over another's stored one. */
export function providerKindOf(variable: string, source = variable): ProviderKind {
  const builtIn = PROVIDER_KINDS.find((kind) => kind.variable === variable && source === variable);
  const profile = `b2c-${OWN_SUFFIX}${dashed(variable)}`;
  return (
    builtIn ?? {
      variable,
      source,
      title: variable,
      suffix: OWN_SUFFIX + dashed(source),
      profile,
      credential: 'key',
    }
  );
}
