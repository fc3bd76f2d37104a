// What PROPFIND says about files and folders.
import type { Readable } from 'node:stream';
import pMap from 'p-map';
import sax from 'sax';
import { unlessThrown } from '../../base/errors.js';
import { Lasting, type Remote, UnexpectedStatus } from '../model.js';
import { childUrl, isBelow, namesOf, parentOf } from './urls.js';

/** How many requests of our own are under way at once. */
export const PARALLEL = { concurrency: 8 };

interface Listed {
  isFolder: boolean;
  size: number;
  /** Changes when the file does. Unset if the server gives neither a time nor an ETag. */
  stamp?: string;
}

/** By address. It is empty if there is nothing at the address that was asked for. */
export type Listing = Map<string, Listed>;

/** The names in an href, which servers give as an address, a path or a relative path, and not always encoded. */
function namesIn(href: string): string[] {
  const names = href.replace(/^https?:\/\/[^/]*/i, '').split('/');
  return names
    .filter((name) => name !== '' && name !== '.')
    .map((name) => (name.includes('%') ? (unlessThrown(() => decodeURIComponent(name)) ?? name) : name));
}

/** The shortest href is the one that was asked for, however the server spells it, and all others lie below it. */
function listingOf(responses: [string[], Listed][], url: string): Listing {
  const own = responses.reduce<string[] | undefined>(
    (shortest, [names]) => (shortest && shortest.length <= names.length ? shortest : names),
    undefined,
  );
  const name = namesOf(url).at(-1)?.toLowerCase();
  const isInside = ([names]: [string[], Listed]): boolean =>
    !names.includes('..') && (own ?? []).every((each, at) => each === names[at]);
  if (!own || (own.at(-1)?.toLowerCase() ?? name) !== name || !responses.every(isInside))
    throw new Lasting('the answer to PROPFIND does not name what was asked for');
  return new Map(responses.map(([names, listed]) => [childUrl(url, names.slice(own.length)), listed]));
}

async function parse(body: Readable, url: string): Promise<Listing> {
  const responses: [string[], Listed][] = [];
  const parser = sax.parser(true);
  const localName = (name: string): string => name.slice(name.indexOf(':') + 1);
  let properties: Partial<Record<string, string>> = {};
  let text = '';
  parser.onerror = () => {
    throw new Error('the answer to PROPFIND is not XML');
  };
  parser.onopentag = () => (text = '');
  parser.ontext = parser.oncdata = (more) => (text += more);
  parser.onclosetag = (name) => {
    properties[localName(name)] ||= text.trim();
    if (localName(name) !== 'response') return;
    const { href = '', collection, getcontentlength, getlastmodified, getetag } = properties;
    const stamp = (getlastmodified || getetag) && `${getcontentlength} ${getlastmodified} ${getetag}`;
    responses.push([
      namesIn(href),
      {
        isFolder: collection !== undefined,
        size: Number(getcontentlength) || 0,
        stamp: stamp || undefined,
      },
    ]);
    properties = {};
  };
  for await (const chunk of body.setEncoding('utf8')) parser.write(chunk as string);
  parser.close();
  return listingOf(responses, url);
}

export function list(remote: Remote, url: string, depth: '0' | '1' | 'infinity'): Promise<Listing> {
  return remote({ method: 'PROPFIND', url, headers: { depth } }, ({ status, body }) => {
    if (status === 404) return new Map<string, Listed>();
    if (status !== 207) throw new UnexpectedStatus('PROPFIND', status);
    return parse(body, url);
  });
}

/** A file, or a folder with all that is below it. */
export async function listTree(remote: Remote, url: string): Promise<Listing> {
  const listing = await list(remote, url, 'infinity').catch((error: unknown) => {
    if (error instanceof UnexpectedStatus) return list(remote, url, '1');
    throw error;
  });
  if ([...listing.keys()].some((each) => isBelow(parentOf(each), url))) return listing;

  // The server may have refused the depth, or cut it to 1 in silence, so each folder is asked for by itself.
  const foldersIn = (found: Listing, folder: string): string[] =>
    [...found].flatMap(([each, { isFolder }]) => (isFolder && isBelow(each, folder) ? each : []));
  for (let folders = foldersIn(listing, url); folders.length > 0;) {
    const open = async (folder: string): Promise<string[]> => {
      const found = await list(remote, folder, '1');
      for (const [each, listed] of found) listing.set(each, listed);
      return foldersIn(found, folder);
    };
    folders = (await pMap(folders, open, PARALLEL)).flat();
  }
  return listing;
}
