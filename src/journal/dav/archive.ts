import { MIB } from '../../base/host/files.js';
import { type ZipEntry, zipEntries } from '../../base/host/zip.js';

/** The most that is read for one write. */
const MAX_BYTES = 1024 * MIB;
const MAX_FILES = 100_000;

export function checkAmount(files: number, bytes: number): void {
  if (files > MAX_FILES) throw new Error(`it concerns more than ${MAX_FILES} files`);
  if (bytes > MAX_BYTES) throw new Error(`it concerns more than ${MAX_BYTES / MIB} MiB`);
}

/** The entries of a zip file, each with the names of its path. It throws where a server could unpack one elsewhere. */
export async function* entriesIn(
  file: string,
): AsyncGenerator<ZipEntry & { names: string[]; isFolder: boolean }> {
  let [files, bytes] = [0, 0];
  for await (const entry of zipEntries(file)) {
    checkAmount((files += 1), (bytes += entry.size));
    const names = entry.name.split('/').filter((name) => name !== '' && name !== '.');
    if (names.includes('..') || /^\/|\\/.test(entry.name))
      throw new Error('the archive has an entry whose path is not plain');
    yield { ...entry, names, isFolder: entry.name.endsWith('/') };
  }
}
