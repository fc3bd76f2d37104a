// Reads a zip file entry by entry, in little memory. Import it lazily: only uploads and downloads of archives need it.
import { closeSync, openSync, readSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { inflateRawSync } from 'node:zlib';
import yauzl from 'yauzl';

/** A stream for each of thousands of small entries would take several times as long as reading them whole. */
const SMALL_BYTES = 256 * 1024;

export interface ZipEntry {
  /** As it stands in the archive, read as UTF-8 like an instance does. A folder's ends with a slash. */
  name: string;
  size: number;
  /** A small entry whole, and a large one as a stream. It works until the next entry is asked for. */
  open: () => Promise<Buffer | Readable>;
}

async function readSmall(zip: yauzl.ZipFile, fd: number, entry: yauzl.Entry): Promise<Buffer> {
  const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
  const stored = Buffer.alloc(entry.compressedSize);
  readSync(fd, stored, 0, stored.length, fileDataStart);
  if (entry.compressionMethod === 0) return stored;
  return inflateRawSync(stored, { maxOutputLength: entry.uncompressedSize + 1 });
}

/** The entries of a zip file. It throws if that is damaged, and `open` does if an entry is encrypted. */
export async function* zipEntries(file: string): AsyncGenerator<ZipEntry> {
  const fd = openSync(file, 'r');
  try {
    const zip = await yauzl.fromFdPromise(fd, { decodeStrings: false, autoClose: false });
    for await (const entry of zip.eachEntry()) {
      const isSmall =
        entry.canDecodeFileData() && Math.max(entry.compressedSize, entry.uncompressedSize) < SMALL_BYTES;
      yield {
        name: entry.fileNameRaw.toString(),
        size: entry.uncompressedSize,
        open: () => (isSmall ? readSmall(zip, fd, entry) : zip.openReadStreamPromise(entry)),
      };
    }
  } finally {
    closeSync(fd);
  }
}
