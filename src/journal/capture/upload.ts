// What a PUT replaces, and what it writes.
import { appendFileSync, copyFileSync, createReadStream, linkSync, rmSync } from 'node:fs';
import { attempt } from '../../base/errors.js';
import { MIB } from '../../base/host/files.js';
import { list } from '../dav/listing.js';
import { fileOutline } from '../dav/outline.js';
import { foldersAbove, isArchive } from '../dav/urls.js';
import type { Item } from '../model.js';
import { type Hasher, SMALL_BYTES } from '../store/hasher.js';
import type { CaptureParts, Captured, WriteRequest } from './capture.js';
import type { Upload } from './memory.js';
import { itemsOf, statesAt, withFolders } from './states.js';

/** Gives the body's hash, or its outline while not all of it has passed. */
type Written = () => string;

async function spooled(
  request: WriteRequest,
  copy: string | undefined,
  parts: CaptureParts,
): Promise<Written> {
  const { file, size } = await request.body();
  // An undo's body may lie on another disk. Without a copy, an UNZIP fetches the archive.
  if (copy && attempt(() => linkSync(file, copy))) attempt(() => copyFileSync(file, copy));
  // What was written is kept only for its diff.
  const source = createReadStream(file, { highWaterMark: MIB });
  const hash = await (size < SMALL_BYTES && !copy ? parts.keep(source) : parts.contents.hashOf(source));
  return () => hash;
}

/** A large body is hashed on its way to the server. To take it in first would double the time of an upload. */
function streamed(
  { size, watch }: NonNullable<WriteRequest['stream']>,
  copy: string | undefined,
  hasher: Hasher,
): Written {
  watch((chunk) => {
    hasher.update(chunk);
    // On a full disk the copy is given up, and an UNZIP fetches the archive.
    if (copy && attempt(() => appendFileSync(copy ?? '', chunk, { mode: 0o600 }))) {
      rmSync(copy, { force: true });
      copy = undefined;
    }
  });
  return () => (hasher.size === size ? hasher.digest() : fileOutline(size));
}

export async function readUpload(url: string, parts: CaptureParts, request: WriteRequest): Promise<Captured> {
  const { memory } = parts;
  const { stream } = request;
  const before = await statesAt(parts, [url, ...foldersAbove(url)]);
  const isNew = before.get(url) === null || memory.archive(url)?.isNew === true;
  const copy = isArchive(url) ? memory.temporaryFile() : undefined;
  const written =
    stream && stream.size >= SMALL_BYTES
      ? streamed(stream, copy, parts.contents.hasher())
      : await spooled(request, copy, parts);
  const items = (): Item[] => itemsOf(before, withFolders(new Map([[url, written()]])));
  return {
    items: items(),
    sent: () => ({ items: items() }),
    settle() {
      if (copy) memory.holdArchive(url, { file: copy, hash: written(), isNew });
      return { items: items() };
    },
  };
}

/** The archive that this run uploaded, if it still seems to be there. */
export async function ownArchive(url: string, { memory, remote }: CaptureParts): Promise<Upload | undefined> {
  const upload = memory.archive(url);
  return upload && (await list(remote, url, '0')).get(url)?.size === upload.size ? upload : undefined;
}
