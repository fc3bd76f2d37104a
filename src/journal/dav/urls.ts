// A WebDAV file has one address here, however a client spelled it, so that addresses can be compared as text.
import { WEBDAV } from '../../catalog/b2c/instance.js';

const SITES = `${WEBDAV}/Sites`;

export function childUrl(folder: string, names: readonly string[]): string {
  return [folder, ...names.map(encodeURIComponent)].join('/');
}

/** Takes an absolute address, or a path with `base`. It throws for one that is not below Sites. */
export function fileUrl(address: string, base = address): string {
  const { pathname } = new URL(address, base);
  const names = pathname.split('/').filter(Boolean).map(decodeURIComponent);
  const [top, ...rest] = names.slice(SITES.split('/').length - 1);
  if (!top || !`/${names.join('/')}`.toLowerCase().startsWith(`${SITES.toLowerCase()}/`))
    throw new Error('it is in none of the folders of Sites');
  // Clients write both `Cartridges` and `cartridges`.
  return childUrl(new URL(base).origin + SITES, [
    top.charAt(0).toUpperCase() + top.slice(1).toLowerCase(),
    ...rest,
  ]);
}

/** The names below Sites, such as `['Cartridges', 'version1', 'app']`. */
export function namesOf(url: string): string[] {
  return url
    .slice(url.indexOf(SITES) + SITES.length + 1)
    .split('/')
    .map(decodeURIComponent);
}

export function versionUrl(origin: string, version: string): string {
  return childUrl(origin + SITES, ['Cartridges', version]);
}

export const parentOf = (url: string): string => url.slice(0, url.lastIndexOf('/'));
export const isBelow = (url: string, folder: string): boolean => url.startsWith(`${folder}/`);
export const isArchive = (url: string): boolean => /\.zip$/i.test(url);

/** Cartridges, Impex and the like, which always exist and cannot be zipped. */
export const isTopFolder = (url: string): boolean =>
  parentOf(url).length <= url.indexOf(SITES) + SITES.length;

/** The folders above, nearest first, without the top folder. */
export function foldersAbove(url: string): string[] {
  const parent = parentOf(url);
  return isTopFolder(parent) ? [] : [parent, ...foldersAbove(parent)];
}

/** The folders above any of them. */
export function allFoldersAbove(urls: Iterable<string>): Set<string> {
  return new Set([...new Set([...urls].map(parentOf))].flatMap((parent) => foldersAbove(`${parent}/`)));
}

/** The deepest folder that holds all of them. */
export function commonFolder(urls: readonly string[]): string {
  let folder = parentOf(urls[0] ?? '');
  for (const url of urls) while (folder && !isBelow(url, folder)) folder = parentOf(folder);
  return folder;
}

/** Sorts addresses by the entry of `folder` that each is, or lies in. */
export function byChildOf(folder: string, urls: readonly string[]): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const url of urls) {
    const end = url.indexOf('/', folder.length + 1);
    const child = end === -1 ? url : url.slice(0, end);
    if (!groups.get(child)?.push(url)) groups.set(child, [url]);
  }
  return groups;
}
