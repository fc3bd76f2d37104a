// Where the user's pip gets packages.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { realPath } from '../../base/host/paths.js';
import { findProgram } from '../../base/host/programs.js';
import { trustSettings } from '../../proxy/outward/trust.js';
import { type RegistrySettings, hostsIn, outputOf } from './registry.js';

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

/** The file or folder that a setting names, if it is on this machine. */
function localPaths(setting: string): string[] {
  const path = setting.startsWith('file:') ? fileURLToPath(setting) : setting;
  const real = path.startsWith('/') ? realPath(path) : undefined;
  return real ? [real] : [];
}

export async function pipSettings(): Promise<RegistrySettings & { python: string }> {
  const ask = (...args: string[]): Promise<string> =>
    outputOf(findProgram('python3'), args, 'python3 with pip');
  const [about, listed] = await Promise.all([ask('-c', ABOUT_PYTHON), ask('-m', 'pip', 'config', 'list')]);
  const [python = '', ...defaults] = JSON.parse(about) as string[];
  const options = pipOptions(listed);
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
    hosts: hostsIn([...sources, ...defaults.slice(options.has('index-url') ? 1 : 0)]),
    env: { ...trust.env, ...Object.fromEntries(variables), ...(netrc && { NETRC: netrc }) },
    npmrc: '',
    files: [...new Set([...trust.files, ...[...sources, options.get('cert') ?? ''].flatMap(localPaths)])],
    privateFiles: [...(netrc ? [netrc] : []), ...localPaths(options.get('client-cert') ?? '')],
  };
}
