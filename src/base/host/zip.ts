// Reads a zip file entry by entry, in little memory. Import it lazily: only uploads and downloads of archives need it.
import { closeSync, createReadStream, fstatSync, openSync, readSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { inflateRawSync } from 'node:zlib';
import yauzl from 'yauzl';
import { attempt } from '../errors.js';

/** A stream for each of thousands of small entries would take several times as long as reading them whole. */
const SMALL_BYTES = 256 * 1024;

/** Other requests get their turn after this many entries. */
const ENTRIES_AT_A_STRETCH = 32;

export interface ZipEntry {
  /** As it stands in the archive, read as UTF-8 like an instance does. A folder's ends with a slash. */
  name: string;
  size: number;
  /** A small entry whole, and a large one as a stream. It works until the next entry is asked for. */
  open: () => Promise<Buffer | Readable>;
  /** A small compressed entry as it lies in the archive. Equal bytes here mean an equal content. */
  deflated?: () => Promise<Buffer>;
}

/** yauzl makes three small reads for each entry. Through the thread pool, they would be most of the time taken. */
class DirectReader extends yauzl.RandomAccessReader {
  constructor(
    private readonly file: string,
    private readonly fd: number,
  ) {
    super();
  }

  override read(
    buffer: Buffer,
    offset: number,
    length: number,
    position: number,
    done: (error: Error | null, bytes?: number) => void,
  ): void {
    const bytes = attempt(() => readSync(this.fd, buffer, offset, length, position));
    queueMicrotask(() => (bytes instanceof Error ? done(bytes) : done(null, bytes)));
  }

  override _readStreamForRange(start: number, end: number): Readable {
    return createReadStream(this.file, { start, end: end - 1 });
  }
}

async function storedBytes(zip: yauzl.ZipFile, fd: number, entry: yauzl.Entry): Promise<Buffer> {
  const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
  const stored = Buffer.alloc(entry.compressedSize);
  readSync(fd, stored, 0, stored.length, fileDataStart);
  return stored;
}

function inflated(stored: Buffer, entry: yauzl.Entry): Buffer {
  const room = entry.uncompressedSize + 1;
  return entry.compressionMethod === 0
    ? stored
    : inflateRawSync(stored, { maxOutputLength: room, chunkSize: Math.max(room, 64) });
}

/** The entries of a zip file. It throws if that is damaged, and `open` does if an entry is encrypted. */
export async function* zipEntries(file: string): AsyncGenerator<ZipEntry> {
  const fd = openSync(file, 'r');
  try {
    const options = { decodeStrings: false, autoClose: false };
    const zip = await yauzl.fromRandomAccessReaderPromise(
      new DirectReader(file, fd),
      fstatSync(fd).size,
      options,
    );
    for await (const entry of zip.eachEntry()) {
      if (zip.entriesRead % ENTRIES_AT_A_STRETCH === 0) await nextTurn();
      const isSmall =
        entry.canDecodeFileData() && Math.max(entry.compressedSize, entry.uncompressedSize) < SMALL_BYTES;
      yield {
        name: entry.fileNameRaw.toString(),
        size: entry.uncompressedSize,
        open: async () =>
          isSmall ? inflated(await storedBytes(zip, fd, entry), entry) : zip.openReadStreamPromise(entry),
        deflated: isSmall && entry.compressionMethod !== 0 ? () => storedBytes(zip, fd, entry) : undefined,
      };
    }
  } finally {
    closeSync(fd);
  }
}
