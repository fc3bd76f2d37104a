// Where the user's npm and pip get packages. The project's own .npmrc does not count: whoever wrote a cloned
// repository could use it to put another package into the cache that all projects share.
import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { type Address, parseAddress } from '../../address.js';
import { Failure } from '../../errors.js';
import { readTextIfExists } from '../../files.js';
import { realPath } from '../../paths.js';
import { findProgram } from '../../programs.js';
import { withoutUrlLogins } from '../../secrets.js';
import { trustSettings } from './trust.js';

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

async function output(program: string | undefined, args: string[], need: string): Promise<string> {
  const env = { ...process.env, PATH: `${process.env.PATH}:${dirname(process.execPath)}` };
  const ran = program && (await promisify(execFile)(program, args, { cwd: '/', env }).catch(() => undefined));
  if (ran) return ran.stdout;
  throw new Failure(`This server needs ${need}, which is missing or does not start.`, 'Install it, on PATH.');
}

function hostsIn(urls: string[]): Address[] {
  const origins = urls
    .filter((url) => /^https?:/i.test(url) && URL.canParse(url))
    .map((url) => new URL(url).origin);
  return [...new Set(origins)].map((origin) => parseAddress(origin, 'The registry'));
}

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
  const listed = await output(findNpm(), ['config', 'list', '--json'], 'npm');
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

const PIP_KEYS =
  /^(index-url|extra-index-url|no-index|find-links|trusted-host|cert|client-cert|(default-)?timeout)$/;
/** The interpreter behind any shim or virtual environment, and pip's default index with its file server. */
const ABOUT_PYTHON = `import json, os, sys
from pip._internal.models.index import PyPI
print(json.dumps([os.path.realpath(sys.executable), PyPI.simple_url, "https://" + PyPI.file_storage_domain]))`;

/** Reads `pip config list`, whose lines are `section.key='value'`. Later sections win. */
function pipOptions(listed: string): Map<string, string> {
  const lines = [...listed.matchAll(/^(global|install|:env:)\.([\w-]+)=['"](.*)['"]$/gm)];
  const ordered = ['global', 'install', ':env:'].flatMap((section) =>
    lines.filter((line) => line[1] === section),
  );
  const entries = ordered.map(
    ([, , key = '', value = '']) => [key, value.replaceAll('\\n', ' ').trim()] as const,
  );
  return new Map(entries.filter(([key]) => PIP_KEYS.test(key)));
}

export async function pipSettings(): Promise<RegistrySettings & { python: string }> {
  const ask = (...args: string[]): Promise<string> =>
    output(findProgram('python3'), args, 'python3 with pip');
  const [about, listed] = await Promise.all([ask('-c', ABOUT_PYTHON), ask('-m', 'pip', 'config', 'list')]);
  const [python = '', ...defaults] = JSON.parse(about) as string[];
  const options = pipOptions(listed);
  const local = (word: string): string[] =>
    [
      realPath(word.startsWith('file:') ? fileURLToPath(word) : word.startsWith('/') ? word : '') ?? [],
    ].flat();
  for (const key of ['cert', 'client-cert']) {
    for (const file of local(options.get(key) ?? '')) options.set(key, file);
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
    hosts: hostsIn([...sources, ...defaults.slice(options.has('index-url') ? 1 : 0)]),
    env: { ...trust.env, ...Object.fromEntries(variables), ...(netrc && { NETRC: netrc }) },
    npmrc: '',
    files: [...new Set([...trust.files, ...[...sources, options.get('cert') ?? ''].flatMap(local)])],
    privateFiles: [...(netrc ? [netrc] : []), ...local(options.get('client-cert') ?? '')],
  };
}

/** The settings for a step in which the package's own code may run. */
export function withoutCredentials(settings: RegistrySettings): RegistrySettings {
  const kept = Object.entries(settings.env).filter(([name]) => !/^(NETRC|PIP_CLIENT_CERT|NPMRC_)/.test(name));
  const env = Object.fromEntries(kept.map(([name, value]) => [name, withoutUrlLogins(value)]));
  return { ...settings, env, npmrc: '', privateFiles: [] };
}
