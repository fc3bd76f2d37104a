// Where the user's pip gets packages.
import { findProgram } from '../programs.js';
import { askOutsideProject } from './ask.js';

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

export interface PipConfig {
  python: string;
  options: Map<string, string>;
  defaultIndex: string;
  /** The server of the default index's files. */
  defaultFiles: string;
}

export function pipConfig(): PipConfig {
  const ask = (...args: string[]): string =>
    askOutsideProject(findProgram('python3'), args, 'python3 with pip');
  const [python = '', defaultIndex = '', defaultFiles = ''] = JSON.parse(ask('-c', ABOUT_PYTHON)) as string[];
  return { python, options: pipOptions(ask('-m', 'pip', 'config', 'list')), defaultIndex, defaultFiles };
}
