// Reads the states of files on the instance, with few requests.
import pMap from 'p-map';
import { FOLDER, type Remote, type State, UnexpectedStatus } from '../model.js';
import type { Source } from '../store/contents.js';
import { checkAmount } from './archive.js';
import { type Listing, PARALLEL, list, listTree } from './listing.js';
import { type Snapshots, snapshot } from './snapshot.js';
import { allFoldersAbove, byChildOf, commonFolder, foldersAbove, isBelow, isTopFolder } from './urls.js';

/** Up to this many files are asked for one by one, and always afresh. */
export const FEW = 16;

export type States = Map<string, State>;

export interface ReaderParts {
  remote: Remote;
  /** Gives a content's hash, and may keep the content. */
  keep: (source: Source) => Promise<string>;
  /** The hash of a file that is known to have had this stamp, so that it need not be fetched. */
  recall?: (url: string, stamp: string) => Promise<string | undefined>;
  /** Without them nothing is written to the instance. */
  snapshots?: Snapshots;
  /** The most files that are worth the wait. */
  maxFiles?: number;
}

/** What exists of these addresses and of the folders above them. It may list more. */
export async function listAround(remote: Remote, urls: readonly string[]): Promise<Listing> {
  const above = allFoldersAbove(urls);
  const leaves = urls.filter((url) => !above.has(url));
  const listing: Listing = new Map();
  const asked = new Set<string>();
  const ask = async (url: string, isTree: boolean): Promise<void> => {
    if (asked.has(url) || listing.has(url)) return;
    asked.add(url);
    const found = await (isTree ? listTree(remote, url) : list(remote, url, '0'));
    for (const [each, listed] of found) listing.set(each, listed);
    if (found.size > 0)
      for (const folder of foldersAbove(url)) listing.set(folder, { isFolder: true, size: 0 });
    else for (const parent of foldersAbove(url).slice(0, 1)) await ask(parent, false);
  };
  await pMap(
    leaves.length <= FEW ? leaves : treesOf(leaves),
    (url) => ask(url, leaves.length > FEW),
    PARALLEL,
  );
  return listing;
}

/** Few folders that hold all of these. A top folder is too much, as Cartridges holds every code version. */
function treesOf(urls: readonly string[]): string[] {
  const folder = commonFolder(urls);
  if (urls.length === 1) return [...urls];
  return isTopFolder(folder) ? [...byChildOf(folder, urls).values()].flatMap(treesOf) : [folder];
}

export function fetchState({ remote, keep }: ReaderParts, url: string): Promise<State> {
  return remote<State>({ method: 'GET', url }, ({ status, body }) => {
    if (status === 404) return null;
    if (status !== 200) throw new UnexpectedStatus('GET', status);
    return keep(body);
  });
}

/** Takes a snapshot of each folder of which many files are wanted, and no small share. */
async function fetchMany(
  parts: ReaderParts,
  listing: Listing,
  urls: string[],
  states: States,
): Promise<void> {
  if (urls.length <= FEW || !parts.snapshots) return;
  const folder = commonFolder(urls);
  const wanted = new Set(urls);
  const sizes = [...listing].flatMap(([url, { isFolder, size }]) =>
    !isFolder && isBelow(url, folder) ? size : [],
  );
  if (!isTopFolder(folder) && urls.length >= sizes.length / 4) {
    await snapshot(parts.remote, parts.snapshots, { url: folder, sizes }, async (url, open) => {
      if (wanted.has(url)) states.set(url, await parts.keep(await open()));
    });
  }
  const missing = urls.filter((url) => !states.has(url));
  for (const group of byChildOf(folder, missing).values()) await fetchMany(parts, listing, group, states);
}

/** The state of each address. `listing` must hold all of them that exist. */
export async function statesOf(
  parts: ReaderParts,
  listing: Listing,
  urls: readonly string[],
): Promise<States> {
  const states: States = new Map();
  const files = urls.filter((url) => listing.get(url)?.isFolder === false);
  checkAmount(
    files.length,
    files.reduce((sum, url) => sum + (listing.get(url)?.size ?? 0), 0),
  );
  for (const url of urls) {
    const listed = listing.get(url);
    const known = files.length > FEW && listed?.stamp ? await parts.recall?.(url, listed.stamp) : undefined;
    if (!listed || listed.isFolder) states.set(url, listed ? FOLDER : null);
    else if (known) states.set(url, known);
  }
  const unknown = (): string[] => files.filter((url) => !states.has(url));
  if (unknown().length > (parts.maxFiles ?? Infinity)) throw new Error(`it concerns ${files.length} files`);
  await fetchMany(parts, listing, unknown(), states);
  await pMap(unknown(), async (url) => states.set(url, await fetchState(parts, url)), PARALLEL);
  // Its name may have been misread, and then it would be lost unnoticed.
  if (files.some((url) => states.get(url) === null)) throw new Error('a listed file cannot be fetched');
  return states;
}

/** The states of a file, or of a folder and all below it. It is empty if there is nothing. */
export async function treeStates(parts: ReaderParts, url: string): Promise<States> {
  const listing = await listTree(parts.remote, url);
  return statesOf(parts, listing, [...listing.keys()]);
}
