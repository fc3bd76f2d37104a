// Where the user's npm gets packages. The project's own .npmrc does not count: whoever wrote a cloned
// repository could use it to name another registry.
import { dirname, join } from 'node:path';
import { parse } from 'ini';
import { readTextIfExists } from '../files.js';
import { realPath } from '../paths.js';
import { findProgram } from '../programs.js';
import { askOutsideProject } from './ask.js';

/** What `npm config` hides or blanks out, so that it has to be read from the files. */
const SENSITIVE = /^(registry|@[^:]+:registry|\/\/\S+:\w+)$/;

export function findNpm(): string | undefined {
  return realPath(join(dirname(process.execPath), 'npm')) ?? findProgram('npm');
}

function npmrcEntries(file: unknown): [string, string][] {
  const expand = (text: string): string =>
    text.replace(/\$\{(\w+)\??\}/g, (_, name: string) => process.env[name] ?? '');
  const settings = parse((typeof file === 'string' && readTextIfExists(file)) || '');
  return Object.entries(settings).map(([key, value]) => [expand(key), expand(String(value))]);
}

/** `entries` are the registries and their logins, and `config` is all else. */
export function npmConfig(): { config: Record<string, unknown>; entries: Map<string, string> } {
  const config = JSON.parse(askOutsideProject(findNpm(), ['config', 'list', '--json'], 'npm')) as Record<
    string,
    unknown
  >;
  const fromEnvironment = Object.entries(process.env).flatMap(([name, value]): [string, string][] => {
    const key = /^npm_config_(.+)/i.exec(name)?.[1];
    return key && value ? [[key.startsWith('//') ? key : key.toLowerCase(), value]] : [];
  });
  const all: [string, string][] = [
    ['registry', String(config.registry)],
    ...npmrcEntries(config.globalconfig),
    ...npmrcEntries(config.userconfig),
    ...fromEnvironment,
  ];
  return { config, entries: new Map(all.filter(([key]) => SENSITIVE.test(key))) };
}
