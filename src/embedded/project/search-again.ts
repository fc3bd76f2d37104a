// The search after a run. It must find every repository that git would enter, wherever the command has put it.
import { chmodSync, readFileSync, readdirSync, renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { unlessThrown } from '../../base/errors.js';
import { entriesOf, entryAt } from '../../base/host/paths.js';
import { type Scan, scanAgain, scanWithPackages } from '../../sandbox/folders/scan.js';
import { NOT_SEARCHED } from '../../sandbox/secret-files.js';

const OWNER_CAN_LIST = 0o500;
const SUBMODULE_MODE = 0o160000;
const PACKAGE_FOLDER = new RegExp(NOT_SEARCHED.join('|'), 'i');

/** Makes a folder searchable that lacks the rights, or whose name is not UTF-8. True if that changed anything. */
function openUp(folder: string): boolean {
  const entry = entryAt(folder);
  if (entry) {
    const isLocked = entry.isDirectory() && (entry.mode & OWNER_CAN_LIST) !== OWNER_CAN_LIST;
    if (isLocked) chmodSync(folder, entry.mode | OWNER_CAN_LIST);
    return isLocked;
  }
  const name = readdirSync(dirname(folder), 'buffer').find((bytes) => bytes.toString() === basename(folder));
  if (name) renameSync(Buffer.concat([Buffer.from(`${dirname(folder)}/`), name]), folder);
  return name !== undefined;
}

/** `search`, repeated until no folder is left that the command has closed to it. */
function withoutBlindSpots(before: Scan, search: (scan: Scan) => Scan): Scan {
  const known = new Set(before.unknown);
  for (;;) {
    const scan = search(before);
    const closed = scan.unknown.filter((path) => !known.has(path));
    for (const path of closed) known.add(path);
    if (closed.filter((path) => unlessThrown(() => openUp(path))).length === 0) return scan;
  }
}

/** Whether an index has the four bytes of a submodule's mode. Searching for the third is far quicker, as the others are zeros. */
function mayHaveSubmodule(index: Buffer): boolean {
  const third = SUBMODULE_MODE >> 8;
  for (let at = index.indexOf(third, 2); at > 0 && at < index.length - 1; at = index.indexOf(third, at + 1))
    if (index.readUInt32BE(at - 2) === SUBMODULE_MODE) return true;
  return false;
}

/** Whether `git status` may enter a repository among the packages. In doubt, it may. */
function mayHavePackageAsSubmodule(gitFolder: string): boolean {
  const file = join(gitFolder, 'index');
  const entry = entryAt(file);
  if (!entry) return false;
  const index = entry.isFile() && unlessThrown(() => readFileSync(file));
  if (!index || entriesOf(gitFolder).some(({ name }) => name.startsWith('sharedindex.'))) return true;
  // Version 4 stores only what a path does not share with the one before it.
  return mayHaveSubmodule(index) && (index[7] === 4 || PACKAGE_FOLDER.test(index.toString('latin1')));
}

/** The folders as they are now. Of the packages, only repositories count. */
export function searchAgain(before: readonly Scan[]): Scan[] {
  const scans = before.map((scan) => withoutBlindSpots(scan, scanAgain));
  if (!scans.some(({ gitFolders }) => gitFolders.some(mayHavePackageAsSubmodule))) return scans;
  return scans.map((scan) => {
    const { gitFolders, gitPointers } = withoutBlindSpots(scan, scanWithPackages);
    return { ...scan, gitFolders, gitPointers };
  });
}
