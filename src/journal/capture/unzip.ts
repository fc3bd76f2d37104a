// What an UNZIP replaces: the files that its archive names.
import { rm } from 'node:fs/promises';
import { sha256 } from '../../base/host/records.js';
import { entriesIn } from '../dav/archive.js';
import { FEW, type States } from '../dav/reader.js';
import { download } from '../dav/snapshot.js';
import { allFoldersAbove, childUrl, namesOf, parentOf } from '../dav/urls.js';
import { FOLDER, isContent } from '../model.js';
import type { CaptureParts, Captured } from './capture.js';
import { itemsOf, statesAt, withFolders } from './states.js';
import { ownArchive } from './upload.js';

/** Like `Promise.all`, but it fails only when both have ended, so that no snapshot goes on beside the write. */
async function both<A, B>(first: A, second: B): Promise<[Awaited<A>, Awaited<B>]> {
  await Promise.allSettled([first, second]);
  return [await first, await second];
}

/** A second deploy brings most files again, and those need not be inflated to be known. */
async function unpack(file: string, folder: string, { keep, memory }: CaptureParts): Promise<States> {
  const states: States = new Map();
  const hashes = new Map<string, string>();
  for await (const { names, isFolder, open, deflated } of entriesIn(file)) {
    const key = isFolder || !deflated ? '' : sha256(await deflated());
    const state = isFolder ? FOLDER : (memory.unpacked.get(key) ?? (await keep(await open())));
    if (key) hashes.set(key, state);
    if (names.length > 0) states.set(childUrl(folder, names), state);
  }
  if (hashes.size > FEW) memory.unpacked = hashes;
  if ([...allFoldersAbove(states.keys())].some((url) => isContent(states.get(url) ?? null)))
    throw new Error('the archive has a file and a folder of one name');
  return withFolders(states);
}

/** `file` is a copy of the archive at `url`. */
async function readArchive(file: string, url: string, parts: CaptureParts): Promise<Captured> {
  const folder = parentOf(url);
  const urls: string[] = [];
  for await (const { names } of entriesIn(file)) if (names.length > 0) urls.push(childUrl(folder, names));
  const folders = allFoldersAbove(urls);
  const [before, written] = await both(
    statesAt(parts, [...new Set([...folders, ...urls])]),
    unpack(file, folder, parts),
  );
  const cartridges = [...folders]
    .map(namesOf)
    .filter((names) => names[0] === 'Cartridges' && names.length === 3);
  return {
    items: itemsOf(before, written),
    cartridges: cartridges.map((names) => names.slice(1).join('/')),
    settle() {
      parts.memory.noteUnpacked(url);
      parts.memory.learn(parts.remote, written);
      return {};
    },
  };
}

export async function readUnzip(url: string, parts: CaptureParts): Promise<Captured> {
  const held = parts.memory.archive(url);
  // The copy is read while the server is asked whether it still has the same archive.
  const [isSame, captured] = await both(ownArchive(url, parts), held && readArchive(held.file, url, parts));
  if (isSame && captured) return captured;
  parts.memory.forget([url]);
  const file = parts.memory.temporaryFile();
  try {
    await download(parts.remote, url, file);
    return await readArchive(file, url, parts);
  } finally {
    await rm(file, { force: true });
  }
}
