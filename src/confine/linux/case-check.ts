import { dirname, join } from 'node:path';
import { Failure } from '../../base/errors.js';
import { entriesOf, entryAt } from '../../base/host/paths.js';

const swapCase = (name: string): string =>
  name.replace(/[a-z]/gi, (letter) => (letter < 'a' ? letter.toLowerCase() : letter.toUpperCase()));

/** Whether a name that the folder does not list still opens a file, in other letter case. */
function ignoresCase(folder: string): boolean {
  const names = entriesOf(folder).map(({ name }) => name);
  const unlisted = names.map(swapCase).find((name) => !names.includes(name));
  return unlisted !== undefined && entryAt(join(folder, unlisted)) !== undefined;
}

/** A mount covers one spelling of a name. On a Windows drive under WSL, DW.JSON could open the hidden dw.json. */
export function requireExactCase(covered: readonly string[]): void {
  const folder = [...new Set(covered.map((path) => dirname(path)))].find(ignoresCase);
  if (folder === undefined) return;
  throw new Failure(
    `${folder} ignores letter case, so the sandbox cannot hide or protect files there. Nothing was run.`,
    "Under WSL, keep the project in Linux's own file system, such as ~/shop, and not under /mnt/c.",
  );
}
