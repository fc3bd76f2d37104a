// A server that is already installed is shown its script and its packages. This finds what else of its code it needs.
import { dirname, join } from 'node:path';
import { unlessThrown } from '../../base/errors.js';
import { readText } from '../../base/host/files.js';
import { entryAt, isWithin, realHome } from '../../base/host/paths.js';

const RELATIVE_IMPORT = /(require\(|import\(|from|import)\s*['"]\.\.?\//;
const PYTHON_IMPORT = /^[ \t]*(?:from \w+|import .+)/gm;

/** The Python package or module of this name in a folder. */
export function moduleIn(folder: string, name: string): string | undefined {
  return [join(folder, name), join(folder, `${name}.py`)].find((path) => entryAt(path));
}

/** The folder of a script's project, if the script loads other files from it. */
export function projectLoadedBy(script: string): string | undefined {
  const source = script.includes('/node_modules/') ? '' : (unlessThrown(() => readText(script)) ?? '');
  const folder = dirname(script);
  const loadsMore = script.endsWith('.py')
    ? source
        .match(PYTHON_IMPORT)
        ?.join()
        .match(/\w+/g)
        ?.some((name) => moduleIn(folder, name))
    : RELATIVE_IMPORT.test(source);
  const above = [folder, dirname(folder), dirname(dirname(folder))];
  const project = above.find((each) => entryAt(join(each, 'package.json'))) ?? folder;
  return loadsMore && !isWithin(realHome(), project) ? project : undefined;
}
