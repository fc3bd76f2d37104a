import renderProfile from '../../../templates/profile.yaml.hbs';
import { OWN_SUFFIX, PROVIDER_KINDS, type ProviderKind, providerKindOf } from '../../catalog/providers.js';

export interface Provider extends ProviderKind {
  name: string;
}

export function providerOf(sandbox: string, kind: ProviderKind): Provider {
  return { ...kind, name: `${sandbox}-${kind.suffix}` };
}

/** Those of these names that a sandbox of ours can have, configured or not. */
export function providersAmong(sandbox: string, names: readonly string[]): Provider[] {
  const start = `${sandbox}-${OWN_SUFFIX}`;
  const own = names
    .filter((name) => name.startsWith(start))
    .map((name) => ({
      ...providerKindOf(name.slice(start.length).toUpperCase().replaceAll('-', '_')),
      suffix: name.slice(sandbox.length + 1),
    }));
  return [...PROVIDER_KINDS, ...own]
    .map((kind) => providerOf(sandbox, kind))
    .filter(({ name }) => names.includes(name));
}

/** Relative to the sandbox's folder. */
export function profileFile({ profile }: ProviderKind): string {
  return `profiles/${profile}.yaml`;
}

export function profileText(provider: Provider): string {
  return renderProfile(provider);
}
