// What an install needs to know of the user's registry, whichever tool tells it.
import { type Address, parseAddress } from '../../base/address.js';
import { withoutUrlLogins } from '../../base/redaction.js';

export interface RegistrySettings {
  hosts: Address[];
  /** For the download only: they may hold credentials. */
  env: Record<string, string>;
  /** An .npmrc that takes its credentials from `env`. */
  npmrc: string;
  /** Certificate authorities and local folders of packages. */
  files: string[];
  /** Files of credentials, for the download only. */
  privateFiles: string[];
}

export function hostsIn(urls: string[]): Address[] {
  const origins = urls
    .filter((url) => /^https?:/i.test(url) && URL.canParse(url))
    .map((url) => new URL(url).origin);
  return [...new Set(origins)].map((origin) => parseAddress(origin, 'The registry'));
}

/** The settings for a step in which the package's own code may run. */
export function withoutCredentials(settings: RegistrySettings): RegistrySettings {
  const kept = Object.entries(settings.env).filter(([name]) => !/^(NETRC|PIP_CLIENT_CERT|NPMRC_)/.test(name));
  const env = Object.fromEntries(kept.map(([name, value]) => [name, withoutUrlLogins(value)]));
  return { ...settings, env, npmrc: '', privateFiles: [] };
}
