import { lstatSync, readdirSync } from 'node:fs';
import { unlessThrown } from '../../base/errors.js';
import { NOT_SEARCHED, kindByName, runsOnHost } from '../secret-files.js';

/** The paths that need care. Links are listed, not followed. */
export interface Findings {
  secrets: string[];
  /** Editor, agent and hook settings. */
  settings: string[];
  npmConfigs: string[];
  /** Repositories, bare or not, with their submodules and worktrees. */
  gitFolders: string[];
  /** A `.git` that is a file or a link. */
  gitPointers: string[];
  /** Sockets, pipes, `.ssh`, and folders that cannot be searched now but could be opened up from inside. */
  unknown: string[];
}

/** What one folder holds. It is still true while the folder has the same `inode` and `changed`. */
interface Listing {
  inode: number;
  changed: number;
  found: [keyof Findings, string][];
  subfolders: string[];
}

export interface Scan extends Findings {
  folder: string;
  /** What was left out of the search. */
  skipped: readonly string[];
  listings: Map<string, Listing>;
}

/** A folder's time is coarse, so one that has just changed could change again and keep it. */
const SETTLED_MS = 2000;

type OnFile = (path: string) => void;

function kindOf(name: string, isFolder: boolean): keyof Findings | undefined {
  if (!isFolder && kindByName(name)) return 'secrets';
  if (runsOnHost(name)) return 'settings';
  if (isFolder) return name === '.ssh' ? 'unknown' : undefined;
  return name === '.git' ? 'gitPointers' : name === '.npmrc' ? 'npmConfigs' : undefined;
}

function list(folder: string, inGit: boolean, onFile?: OnFile): Pick<Listing, 'found' | 'subfolders'> {
  const entries = readdirSync(folder, { withFileTypes: true });
  const has = (name: string): boolean => entries.some((entry) => entry.name === name);
  const isGit =
    folder.endsWith('/.git') || (has('HEAD') && (has('commondir') || (has('objects') && has('refs'))));
  const found: Listing['found'] = isGit ? [['gitFolders', folder]] : [];
  const subfolders: string[] = [];
  for (const entry of entries) {
    const { name } = entry;
    if (inGit && isGit && name !== 'modules' && name !== 'worktrees') continue;
    const isFile = entry.isFile();
    const isFolder = !isFile && entry.isDirectory();
    const isSpecial = !isFile && (entry.isSocket() || entry.isFIFO());
    const kind = isSpecial ? 'unknown' : kindOf(name, isFolder);
    if (kind) found.push([kind, `${folder}/${name}`]);
    else if (isFile) onFile?.(`${folder}/${name}`);
    if (isFolder && !NOT_SEARCHED.includes(name)) subfolders.push(`${folder}/${name}`);
  }
  return { found, subfolders };
}

function walk(root: string, skipped: readonly string[], earlier?: Scan, onFile?: OnFile): Scan {
  const scan: Scan = {
    ...{ folder: root, skipped, listings: new Map() },
    ...{ secrets: [], settings: [], npmConfigs: [], gitFolders: [], gitPointers: [], unknown: [] },
  };
  const skip = new Set(skipped);
  const settled = Date.now() - SETTLED_MS;

  function listingOf(folder: string): Listing {
    // The dot makes this fail for a folder that cannot be entered.
    const { ino: inode, ctimeMs: changed } = lstatSync(`${folder}/.`);
    const known = earlier?.listings.get(folder);
    if (known?.inode === inode && known.changed === changed) return known;
    const { found, subfolders } = list(folder, `${folder}/`.includes('/.git/'), onFile);
    return { inode, changed: changed < settled ? changed : NaN, found, subfolders };
  }

  function visit(folder: string): void {
    const listing = unlessThrown(() => listingOf(folder));
    if (!listing) return void scan.unknown.push(folder);
    scan.listings.set(folder, listing);
    for (const [kind, path] of listing.found) if (!skip.has(path)) scan[kind].push(path);
    for (const subfolder of listing.subfolders) if (!skip.has(subfolder)) visit(subfolder);
  }

  visit(root);
  return scan;
}

/** Walks a folder, apart from `skip`. `onFile` sees every plain file that is not among the findings. */
export function scanProject(folder: string, skip: readonly string[], onFile?: OnFile): Scan {
  return walk(folder, skip, undefined, onFile);
}

/** The same folder as it is now. Only the folders that have changed are read again. */
export function scanAgain(earlier: Scan): Scan {
  return walk(earlier.folder, earlier.skipped, earlier);
}
