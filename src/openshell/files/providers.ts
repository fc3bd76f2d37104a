import renderProfile from '../../../templates/profile.yaml.hbs';
import { PROVIDER_KINDS, type ProviderKind } from '../../catalog/providers.js';

export interface Provider extends ProviderKind {
  name: string;
}

/** Every provider that a sandbox of this name can have, configured or not. */
export function possibleProviders(sandbox: string): Provider[] {
  return PROVIDER_KINDS.map((kind) => ({ ...kind, name: `${sandbox}-${kind.suffix}` }));
}

/** Relative to the sandbox's folder. */
export function profileFile({ profile }: Provider): string {
  return `profiles/${profile}.yaml`;
}

export function profileText(provider: Provider): string {
  return renderProfile(provider);
}
