// Lists what unzipping an archive would write. Some programs follow a zip's directory and others walk its entries
// from the start, so an archive is taken only if both find the same entries.
import { createReadStream } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createInflateRaw } from 'node:zlib';
import yauzl, { type Entry, type LocalFileHeader, type ZipFile } from 'yauzl';
import type { Spooled } from '../stage.js';

const MAX_UNZIPPED_BYTES = 4 * 1024 ** 3;
const DEFLATED = 8;
/** The flag of an entry whose sizes follow its data, in a descriptor of one of these lengths. */
const HAS_DESCRIPTOR = 0x8;
const DESCRIPTOR_BYTES = [12, 16, 20, 24];
const UNICODE_NAME_FIELD = 0x7075;
const ENTRY_MARK = 'PK\x03\x04';
const END_MARK = 'PK\x05\x06';
const DIRECTORY_ENTRY_BYTES = 46;
const END_BYTES = 22;

interface Placed {
  entry: Entry;
  local: LocalFileHeader;
}

function demand(isTrue: boolean, otherwise: string): void {
  if (!isTrue) throw new Error(otherwise);
}

async function entriesOf(zip: ZipFile): Promise<Placed[]> {
  const placed: Placed[] = [];
  for await (const entry of zip.eachEntry())
    placed.push({ entry, local: await zip.readLocalFileHeaderPromise(entry) });
  return placed.sort((a, b) => a.entry.relativeOffsetOfLocalHeader - b.entry.relativeOffsetOfLocalHeader);
}

/** Where an entry does not say how long it is, a reader that walks stops where the data itself seems to end. */
async function endsWhereListed(file: string, { entry, local }: Placed): Promise<boolean> {
  if (!(local.generalPurposeBitFlag & HAS_DESCRIPTOR)) return local.compressedSize === entry.compressedSize;
  if (entry.compressedSize === 0) return entry.compressionMethod !== DEFLATED;
  const data = createReadStream(file, {
    start: local.fileDataStart,
    end: local.fileDataStart + entry.compressedSize - 1,
  });
  if (entry.compressionMethod !== DEFLATED) {
    let text = '';
    for await (const chunk of data.setEncoding('latin1')) {
      text = text.slice(-ENTRY_MARK.length) + (chunk as string);
      if (text.includes(ENTRY_MARK)) return false;
    }
    return true;
  }
  const inflate = createInflateRaw();
  let left = entry.uncompressedSize;
  const count = new Writable({
    write: (chunk: Buffer, _, done) =>
      done((left -= chunk.length) < 0 ? new Error('an entry is larger than it says') : null),
  });
  await pipeline(data, inflate, count);
  return inflate.bytesWritten === entry.compressedSize;
}

/** Where the directory starts. It must end with the last listed entry, and only the closing record may follow. */
async function directoryStart(
  handle: FileHandle,
  size: number,
  placed: Placed[],
  zip: ZipFile,
): Promise<number> {
  const endBytes = END_BYTES + zip.comment.length;
  const { buffer: end } = await handle.read(Buffer.alloc(endBytes), 0, endBytes, size - endBytes);
  const length = placed.reduce(
    (sum, { entry }) =>
      sum + DIRECTORY_ENTRY_BYTES + entry.fileNameLength + entry.extraFieldLength + entry.fileCommentLength,
    0,
  );
  const start = size - endBytes - length;
  const isPlain =
    end.lastIndexOf(END_MARK) === 0 && end.readUInt32LE(12) === length && end.readUInt32LE(16) === start;
  demand(isPlain, 'its directory is not all that follows its entries, or it is a ZIP64 archive');
  return start;
}

/** Every name that a reader could give the entry, as bytes. */
function namesOf({ entry, local }: Placed): string[] {
  const fields = [...entry.extraFields, ...yauzl.parseExtraFields(local.extraField)];
  const unicode = fields.filter(({ id }) => id === UNICODE_NAME_FIELD).map(({ data }) => data.subarray(5));
  return [entry.fileNameRaw, local.fileName, ...unicode].map((name) => name.toString('latin1'));
}

/** The names of an archive's entries, a character for each byte. It rejects with the reason if they are not certain. */
export async function entryNames({ file, size }: Spooled): Promise<string[]> {
  const handle = await open(file);
  try {
    const zip = await yauzl.fromFdPromise(handle.fd, { decodeStrings: false, autoClose: false });
    const placed = await entriesOf(zip);
    const unzipped = placed.reduce((sum, { entry }) => sum + entry.uncompressedSize, 0);
    demand(unzipped <= MAX_UNZIPPED_BYTES, 'it holds more than the limit of 4 GiB');
    const starts = [
      ...placed.map(({ entry }) => entry.relativeOffsetOfLocalHeader),
      await directoryStart(handle, size, placed, zip),
    ];
    demand(starts[0] === 0, 'it does not start with its first entry');
    for (const [index, each] of placed.entries()) {
      const { entry, local } = each;
      const name = JSON.stringify(entry.fileNameRaw.toString());
      demand(((entry.externalFileAttributes >>> 16) & 0o170000) !== 0o120000, `its entry ${name} is a link`);
      const gap = (starts[index + 1] ?? 0) - local.fileDataStart - entry.compressedSize;
      const gaps = local.generalPurposeBitFlag & HAS_DESCRIPTOR ? DESCRIPTOR_BYTES : [0];
      const agrees = gaps.includes(gap) && local.compressionMethod === entry.compressionMethod;
      demand(
        agrees && (await endsWhereListed(file, each)),
        `its entry ${name} is not as its directory lists it`,
      );
    }
    return [...new Set(placed.flatMap(namesOf))];
  } finally {
    await handle.close();
  }
}
