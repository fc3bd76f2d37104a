// Where the user's npm gets packages. The project's own .npmrc does not count: whoever wrote a cloned
// repository could use it to put another package into the cache that all projects share.
import { dirname, join } from 'node:path';
import { readTextIfExists } from '../../base/host/files.js';
import { realPath } from '../../base/host/paths.js';
import { findProgram } from '../../base/host/programs.js';
import { trustSettings } from '../../proxy/outward/trust.js';
import { type RegistrySettings, hostsIn, outputOf } from './registry.js';

export function findNpm(): string | undefined {
  return realPath(join(dirname(process.execPath), 'npm')) ?? findProgram('npm');
}

const NPM_PLAIN = ['strict-ssl', 'ca', 'before', 'min-release-age', 'ignore-scripts'];
/** What `npm config` hides or blanks out, so that it has to be read from the files. */
const NPM_SENSITIVE = /^(registry|@[^:]+:registry|\/\/\S+:\w+)$/;

function npmrcEntries(file: unknown): [string, string][] {
  const text = (typeof file === 'string' && readTextIfExists(file)) || '';
  const expanded = text.replace(/\$\{(\w+)\??\}/g, (_, name: string) => process.env[name] ?? '');
  const lines = expanded.matchAll(/^[ \t]*([^\s=;#]+)[ \t]*=[ \t]*(?:"(.*)"|'(.*)'|([^\s;#]*))/gm);
  return [...lines].map(([, key = '', ...values]) => [key, values.join('')]);
}

export async function npmSettings(): Promise<RegistrySettings> {
  const listed = await outputOf(findNpm(), ['config', 'list', '--json'], 'npm');
  const config = JSON.parse(listed) as Record<string, unknown>;
  const fromEnvironment = Object.entries(process.env).flatMap(([name, value]): [string, string][] => {
    const key = /^npm_config_(.+)/i.exec(name)?.[1];
    return key && value ? [[key.startsWith('//') ? key : key.toLowerCase(), value]] : [];
  });
  const layers = [
    [['registry', String(config.registry)] as [string, string]],
    npmrcEntries(config.globalconfig),
  ];
  const all = new Map([...layers, npmrcEntries(config.userconfig), fromEnvironment].flat());
  const sensitive = [...all].filter(([key]) => NPM_SENSITIVE.test(key));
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
