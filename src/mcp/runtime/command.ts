// A manifest's `command`. The manifest is not trusted, so naming a file must not be a way to read it:
// only programs and scripts count as the server's code, and the user sees each before consenting.
import { dirname, join, resolve } from 'node:path';
import { entryAt, realPath } from '../../base/host/paths.js';

export const SCRIPT = /\.([cm]?[jt]s|py|sh|rb|pl|jar)$/;

function* foldersAbove(file: string): Generator<string> {
  for (let folder = dirname(file); folder !== dirname(folder); folder = dirname(folder)) yield folder;
}

/** What Node looks for beside a script. Links are passed over, as they could lead anywhere. */
function modulesOf(script: string): string[] {
  const above = [...foldersAbove(script)];
  const modules = above
    .map((at) => join(at, 'node_modules'))
    .findLast((path) => script.startsWith(`${path}/`));
  if (modules) return [modules];
  const nearest = (name: string): string[] =>
    above
      .map((folder) => join(folder, name))
      .filter((path) => realPath(path) === path)
      .slice(0, 1);
  return [...nearest('package.json'), ...nearest('node_modules')];
}

/** A virtual environment's programs find it by their own path, so that must stay as it is. */
function environmentOf(program: string): string | undefined {
  const root = realPath(dirname(dirname(program)));
  return root && entryAt(join(root, 'pyvenv.cfg'))?.isFile() ? root : undefined;
}

/** The command with absolute paths, and the files and folders of its code. `folder` is where relative ones start. */
export function locateCommand(
  command: readonly string[],
  folder: string,
): { words: string[]; code: string[] } {
  const code = new Set<string>();
  const words = command.map((word, index) => {
    const real = realPath(resolve(folder, word));
    const entry = real === undefined ? undefined : entryAt(real);
    if (!real || !entry?.isFile()) return word;
    const isProgram = index === 0 && word.includes('/') && (entry.mode & 0o111) !== 0;
    if (!isProgram && (index === 0 || !SCRIPT.test(real))) return word;
    const environment = isProgram && environmentOf(resolve(folder, word));
    const needs = /\.[cm]?[jt]s$/.test(real) ? [real, ...modulesOf(real)] : [real];
    for (const path of environment ? [environment] : needs) code.add(path);
    return environment ? resolve(folder, word) : real;
  });
  return { words, code: [...code] };
}
