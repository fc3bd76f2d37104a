// What each WebDAV method replaces.
import { listTree } from '../dav/listing.js';
import { fetchState, listAround, treeStates } from '../dav/reader.js';
import { archiveOutline } from '../dav/outline.js';
import { fileUrl, foldersAbove, parentOf } from '../dav/urls.js';
import { FOLDER, type Facts, type Item, type State } from '../model.js';
import type { Capture, CaptureParts, Captured, WriteRequest } from './capture.js';
import { gone, itemsOf, statesAt, withFolders } from './states.js';
import { readUnzip } from './unzip.js';
import { ownArchive, readUpload } from './upload.js';

type Read = (url: string, parts: CaptureParts, request: WriteRequest) => Promise<Captured>;

const remove: Read = async (url, parts) => {
  const upload = parts.memory.justUnpacked(url) ?? (await ownArchive(url, parts));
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
  UNZIP: readUnzip,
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
