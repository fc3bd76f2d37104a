import { type Dirent, lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { NOT_SEARCHED, NPM_CONFIGS, kindByName, runsOnHost } from '../secret-files.js';
import { type Listing, SETTLED_MS, reliableDevice, storeListing, storedListing } from './listings.js';

/** The paths that need care. Links are listed, not followed. */
export interface Findings {
  secrets: string[];
  /** Editor, agent and hook settings. */
  settings: string[];
  npmConfigs: string[];
  /** Repositories, bare or not, with their submodules and worktrees. */
  gitFolders: string[];
  /** A `.git` that is a file or a link, and the links among the data of submodules and worktrees. */
  gitPointers: string[];
  /** Sockets, pipes, `.ssh`, and folders that cannot be searched now but could be opened up from inside. */
  unknown: string[];
}

export interface Scan extends Findings {
  folder: string;
  /** What was left out of the search. */
  skipped: readonly string[];
  top: Listing;
  /** How many folders had to be read. */
  read: number;
}

/** Fewer folders than this are read sooner than their listings are stored. */
const WORTH_STORING = 100;

interface Options {
  /** Sees every plain file that is not among the findings. */
  onFile?: (path: string) => void;
  searchesPackages?: boolean;
}

/** Of all in a `.git`, only these can hold further repositories. */
const NESTED_DATA = ['modules', 'worktrees'];

function kindOf(entry: Dirent): keyof Findings | undefined {
  const { name } = entry;
  if (!entry.isFile() && (entry.isSocket() || entry.isFIFO())) return 'unknown';
  const isFolder = entry.isDirectory();
  if (!isFolder && kindByName(name)) return 'secrets';
  if (runsOnHost(name)) return 'settings';
  if (isFolder) return name === '.ssh' ? 'unknown' : undefined;
  return name === '.git' ? 'gitPointers' : NPM_CONFIGS.includes(name) ? 'npmConfigs' : undefined;
}

const unread = (name: string): Listing => ({ name, stamp: '', found: [], subfolders: [] });

/** Reads a folder into its listing. The listings of its subfolders are kept. */
function readInto(listing: Listing, folder: string, { onFile, searchesPackages }: Options): void {
  const entries = readdirSync(folder, { withFileTypes: true });
  const has = (name: string): boolean => entries.some((entry) => entry.name === name);
  const isDotGit = folder.endsWith('/.git');
  const isGit = isDotGit || (has('HEAD') && (has('commondir') || (has('objects') && has('refs'))));
  // There a name is that of a branch or a submodule, and says nothing.
  const isGitData = isDotGit || folder.includes('/.git/');
  const known = new Map(listing.subfolders.map((subfolder) => [subfolder.name, subfolder]));
  listing.found = isGit ? [['gitFolders', '']] : [];
  listing.subfolders = [];
  for (const entry of entries) {
    const { name } = entry;
    const kind = kindOf(entry);
    const isSearched = isGitData
      ? !isDotGit || NESTED_DATA.includes(name)
      : searchesPackages || !NOT_SEARCHED.includes(name);
    if (isGitData && isSearched && entry.isSymbolicLink()) listing.found.push(['gitPointers', name]);
    else if (kind && (!isGitData || (isGit && kind === 'secrets'))) listing.found.push([kind, name]);
    else if (onFile && entry.isFile()) onFile(`${folder}/${name}`);
    if (isSearched && entry.isDirectory()) listing.subfolders.push(known.get(name) ?? unread(name));
  }
}

/** Brings `top` up to date, and collects what it then says. */
function walk(root: string, skipped: readonly string[], top: Listing, options: Options = {}): Scan {
  const scan: Scan = {
    ...{ folder: root, skipped, top, read: 0 },
    ...{ secrets: [], settings: [], npmConfigs: [], gitFolders: [], gitPointers: [], unknown: [] },
  };
  const skip = new Set(skipped);
  const settled = Date.now() - SETTLED_MS;
  const device = reliableDevice(root);

  function update(listing: Listing, folder: string): void {
    // The dot makes this fail for a folder that cannot be entered.
    const { dev, ino, ctimeMs } = lstatSync(`${folder}/.`);
    const stamp = dev === device && ctimeMs < settled ? `${ino} ${ctimeMs}` : '';
    if (stamp !== '' && stamp === listing.stamp) return;
    readInto(listing, folder, options);
    listing.stamp = stamp;
    scan.read += 1;
  }

  function visit(listing: Listing, folder: string): void {
    if (skip.has(folder)) return;
    try {
      update(listing, folder);
    } catch {
      return void scan.unknown.push(folder);
    }
    for (const [kind, name] of listing.found)
      if (!skip.has(join(folder, name))) scan[kind].push(join(folder, name));
    for (const subfolder of listing.subfolders) visit(subfolder, `${folder}/${subfolder.name}`);
  }

  visit(top, root);
  return scan;
}

/** Walks a folder, apart from `skip`. */
export function scanProject(folder: string, skip: readonly string[], onFile?: Options['onFile']): Scan {
  const stored = onFile ? undefined : storedListing(folder);
  const scan = walk(folder, skip, stored ?? unread(''), { onFile });
  if (scan.read >= WORTH_STORING) storeListing(folder, scan.top);
  return scan;
}

/** The same folder as it is now. */
export function scanAgain({ folder, skipped, top }: Scan): Scan {
  return walk(folder, skipped, top);
}

/** The same folder with its packages, which takes much longer. */
export function scanWithPackages({ folder, skipped }: Scan): Scan {
  return walk(folder, skipped, unread(''), { searchesPackages: true });
}
