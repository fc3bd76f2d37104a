// Settings name hooks and scripts relative to the checkout, so a new checkout of the user's repository has its own.
import { dirname, join, relative } from 'node:path';
import { filesAt } from '../../base/host/folders.js';
import { entryAt, isWithin, realPath } from '../../base/host/paths.js';
import {
  commonOf,
  gitSettings,
  hookFolders,
  readSettings,
  targetOf,
  workTreeOf,
} from '../../sandbox/folders/git.js';

/** Those hooks and scripts in the checkout of `dotGit` that are not as the repository's main checkout has them. */
export function alteredPrograms(dotGit: string): string[] {
  const common = commonOf(targetOf(dotGit) ?? dotGit);
  const [main, checkout] = [workTreeOf(common), dirname(dotGit)];
  const isAsInMain = (file: string): boolean => {
    const text = readSettings(file);
    return text !== '' && text === readSettings(join(main, relative(checkout, file)));
  };
  return [...new Set([...hookFolders(common), ...gitSettings(common)])]
    .filter((path) => main !== checkout && isWithin(path, main) && !isWithin(path, common))
    .map((path) => join(checkout, relative(main, path)))
    .filter((path) => entryAt(path) && (realPath(path) !== path || ![...filesAt(path)].every(isAsInMain)));
}
