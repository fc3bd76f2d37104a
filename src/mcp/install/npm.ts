// What an install needs to know of the user's npm.
import { realPath } from '../../base/host/paths.js';
import { npmConfig } from '../../base/host/registries/npm.js';
import { trustSettings } from '../../proxy/outward/trust.js';
import { type RegistrySettings, hostsIn } from './registry.js';

const NPM_PLAIN = ['strict-ssl', 'ca', 'before', 'min-release-age', 'ignore-scripts'];

export function npmSettings(): RegistrySettings {
  const { config, entries } = npmConfig();
  const sensitive = [...entries];
  const trust = trustSettings();
  const cafile = typeof config.cafile === 'string' ? realPath(config.cafile) : undefined;
  const plain = NPM_PLAIN.filter((key) => !(cafile && key === 'ca')).flatMap((key) =>
    [config[key] ?? []].flat().map((value) => `${key === 'ca' ? 'ca[]' : key}=${JSON.stringify(value)}`),
  );
  const real = ([key, value]: [string, string]): string => (key.endsWith('file') && realPath(value)) || value;
  return {
    hosts: hostsIn(sensitive.filter(([key]) => key.endsWith('registry')).map(([, url]) => url)),
    env: { ...trust.env, ...Object.fromEntries(sensitive.map((entry, n) => [`NPMRC_${n}`, real(entry)])) },
    npmrc: [
      ...sensitive.map(([key], n) => `${key}=\${NPMRC_${n}}`),
      ...plain,
      ...(cafile ? [`cafile=${JSON.stringify(cafile)}`] : []),
    ].join('\n'),
    files: [...new Set([...trust.files, ...(cafile ? [cafile] : [])])],
    privateFiles: sensitive.flatMap(([key, value]) => (key.endsWith('file') && realPath(value)) || []),
  };
}
