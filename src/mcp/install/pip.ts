// What an install needs to know of the user's pip.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { realPath } from '../../base/host/paths.js';
import { pipConfig } from '../../base/host/registries/pip.js';
import { trustSettings } from '../../proxy/outward/trust.js';
import { type RegistrySettings, hostsIn } from './registry.js';

/** The file or folder that a setting names, if it is on this machine. */
function localPaths(setting: string): string[] {
  const path = setting.startsWith('file:') ? fileURLToPath(setting) : setting;
  const real = path.startsWith('/') ? realPath(path) : undefined;
  return real ? [real] : [];
}

export function pipSettings(): RegistrySettings & { python: string } {
  const { python, options, defaultIndex, defaultFiles } = pipConfig();
  for (const key of ['cert', 'client-cert']) {
    for (const file of localPaths(options.get(key) ?? '')) options.set(key, file);
  }
  const sources = ['index-url', 'extra-index-url', 'find-links'].flatMap(
    (key) => options.get(key)?.split(/\s+/) ?? [],
  );
  const trust = trustSettings();
  const netrc = realPath(process.env.NETRC ?? join(homedir(), '.netrc'));
  const variables = [...options].map(
    ([key, value]) => [`PIP_${key.toUpperCase().replaceAll('-', '_')}`, value] as const,
  );
  return {
    python,
    // A mirror often leaves the files where they are.
    hosts: hostsIn([...sources, ...(options.has('index-url') ? [] : [defaultIndex]), defaultFiles]),
    env: { ...trust.env, ...Object.fromEntries(variables), ...(netrc && { NETRC: netrc }) },
    npmrc: '',
    files: [...new Set([...trust.files, ...[...sources, options.get('cert') ?? ''].flatMap(localPaths)])],
    privateFiles: [...(netrc ? [netrc] : []), ...localPaths(options.get('client-cert') ?? '')],
  };
}
