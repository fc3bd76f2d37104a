// What each WebDAV method replaces.
import { rm } from 'node:fs/promises';
import { entriesIn } from '../dav/archive.js';
import { list, listTree } from '../dav/listing.js';
import { type States, fetchState, listAround, treeStates } from '../dav/reader.js';
import { archiveOutline } from '../dav/outline.js';
import { download } from '../dav/snapshot.js';
import { childUrl, fileUrl, foldersAbove, namesOf, parentOf } from '../dav/urls.js';
import { FOLDER, type Facts, type Item, type State, isContent } from '../model.js';
import type { Capture, CaptureParts, Captured, WriteRequest } from './capture.js';
import type { Upload } from './memory.js';
import { gone, itemsOf, statesAt, withFolders } from './states.js';
import { readUpload } from './upload.js';

type Read = (url: string, parts: CaptureParts, request: WriteRequest) => Promise<Captured>;

/** What unpacking an archive beside `url` would write. */
async function unpacked(file: string, url: string, { keep }: CaptureParts): Promise<States> {
  const states: States = new Map();
  for await (const { names, isFolder, open } of entriesIn(file))
    if (names.length > 0)
      states.set(childUrl(parentOf(url), names), isFolder ? FOLDER : await keep(await open()));
  const folders = new Set([...states.keys()].flatMap(foldersAbove));
  if ([...folders].some((folder) => isContent(states.get(folder) ?? null)))
    throw new Error('the archive has a file and a folder of one name');
  return states;
}

/** The archive that this run uploaded, if it still seems to be there. */
async function ownArchive(url: string, { memory, remote }: CaptureParts): Promise<Upload | undefined> {
  const upload = memory.archive(url);
  return upload && (await list(remote, url, '0')).get(url)?.size === upload.size ? upload : undefined;
}

const remove: Read = async (url, parts) => {
  const upload = await ownArchive(url, parts);
  const before = upload?.isNew ? new Map([[url, upload.hash]]) : await treeStates(parts, url);
  return { items: itemsOf(before, gone(before)) };
};

const makeFolder: Read = async (url, parts) => {
  const listing = await listAround(parts.remote, [url]);
  const missing = [url, ...foldersAbove(url)].filter((each) => !listing.has(each));
  return { items: missing.map((each) => ({ url: each, before: null, after: FOLDER })) };
};

const destinationOf = ({ headers, url }: WriteRequest): string =>
  fileUrl(headers.destination ?? '/', url.href);

const transfer: Read = async (url, parts, request) => {
  const destination = destinationOf(request);
  const source = await treeStates(parts, url);
  const replaced = await treeStates(parts, destination);
  const above = await statesAt(parts, foldersAbove(destination));
  const isShallow = request.method === 'COPY' && request.headers.depth === '0';
  const copied = [...source].filter(([each]) => !isShallow || each === url);
  const copies = new Map(copied.map(([each, state]) => [destination + each.slice(url.length), state]));
  const after = new Map([
    ...(request.method === 'MOVE' ? gone(source) : []),
    ...gone(replaced),
    ...withFolders(copies),
  ]);
  return { items: itemsOf(new Map([...source, ...replaced, ...above]), after) };
};

const zip: Read = async (folder, parts) => {
  const url = `${folder}.zip`;
  const [before, listing] = await Promise.all([statesAt(parts, [url]), listTree(parts.remote, folder)]);
  const sizes = [...listing.values()].flatMap(({ isFolder, size }) => (isFolder ? [] : size));
  const itemsWith = (state: State): Item[] => itemsOf(before, new Map([[url, state]]));
  return {
    items: itemsWith(archiveOutline(sizes)),
    settle: async () => ({ items: itemsWith(await fetchState(parts, url)) }),
  };
};

async function entriesOnServer(url: string, parts: CaptureParts): Promise<States> {
  const file = parts.memory.temporaryFile();
  try {
    await download(parts.remote, url, file);
    return await unpacked(file, url, parts);
  } finally {
    await rm(file, { force: true });
  }
}

const unzip: Read = async (url, parts) => {
  const held = parts.memory.archive(url);
  const [upload, entries] = await Promise.all([
    ownArchive(url, parts),
    held && unpacked(held.file, url, parts),
  ]);
  const written = withFolders((upload && entries) ?? (await entriesOnServer(url, parts)));
  const before = await statesAt(parts, [...written.keys()]);
  const inCartridges = [...written.keys()]
    .map(namesOf)
    .filter((names) => names[0] === 'Cartridges' && names.length > 3);
  return {
    items: itemsOf(before, written),
    cartridges: [...new Set(inCartridges.map((names) => names.slice(1, 3).join('/')))],
    settle() {
      parts.memory.learn(parts.remote, written);
      return {};
    },
  };
};

/** A server that fails midway can leave half a file. That too is this write's doing. */
async function asLeft(items: Item[], parts: CaptureParts): Promise<Partial<Facts>> {
  const now = await statesAt(
    parts,
    items.map(({ url }) => url),
  );
  return {
    items: items
      .map((item) => ({ ...item, after: now.get(item.url) ?? null }))
      .filter(({ before, after }) => before !== after),
  };
}

const READS: Partial<Record<string, Read>> = {
  PUT: readUpload,
  DELETE: remove,
  MKCOL: makeFolder,
  MOVE: transfer,
  COPY: transfer,
  ZIP: zip,
  UNZIP: unzip,
};

/** It throws for a path that it cannot be sure to read as the server does. */
export function fileCapture(request: WriteRequest, method: string): Capture {
  const url = fileUrl(request.url.href);
  const read = READS[method];
  if (!read) throw new Error(`what ${method} changes cannot be read`);
  const destination = read === transfer ? destinationOf(request) : undefined;
  if (destination && request.headers.destination?.includes(';'))
    throw new Error('its destination holds a semicolon');
  return {
    facts: { url, destination },
    touches: [method === 'UNZIP' ? parentOf(url) : url, ...(destination ? [destination] : [])],
    async read(parts) {
      const captured = await read(url, parts, request);
      return { ...captured, salvage: () => asLeft(captured.items ?? [], parts) };
    },
  };
}
