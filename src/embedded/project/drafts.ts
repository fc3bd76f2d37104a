import { basename, dirname } from 'node:path';
import { entryAt } from '../../base/host/paths.js';
import { readSettings } from '../../sandbox/folders/git.js';

const LARGEST_DRAFT = 64 * 1024;
const DRAFT_ENDING = /^(~|___jb_|\.(te?mp|new|bak|sw.|crswap|\d))/;

/** Whether a file is what an editor writes beside a secret file as it saves it, by its name or its content. */
export function isDraft(
  path: string,
  secretFiles: readonly string[],
  holdsSecret: (text: string) => boolean,
): boolean {
  const neighbours = secretFiles.filter((file) => dirname(file) === dirname(path));
  if (neighbours.length === 0 || !entryAt(path)?.isFile()) return false;
  const endings = neighbours.map((file) => basename(path).split(basename(file))[1] ?? '');
  return (
    endings.some((ending) => DRAFT_ENDING.test(ending)) || holdsSecret(readSettings(path, LARGEST_DRAFT))
  );
}
