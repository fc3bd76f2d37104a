import { zipEntries } from '../../../base/host/zip.js';
import type { Origin } from '../../../masking/document.js';
import { requireHarmlessEntry } from '../../../masking/entries.js';
import { type Chunks, type Job, Unmaskable } from '../../../masking/job.js';

/** The files in a zip, each with a way to read it. */
export async function* filesIn(
  archive: string,
): AsyncGenerator<{ name: string; open: () => Promise<Chunks> }> {
  for await (const { name, open } of zipEntries(archive)) {
    if (name.endsWith('/')) continue;
    yield { name, open: () => open().then((content) => (Buffer.isBuffer(content) ? [content] : content)) };
  }
}

/** Throws `Unmaskable` unless all of an archive can be read, and none of it is personal. */
export async function requireNoCustomers(archive: string, origin: Origin, job: Job): Promise<void> {
  try {
    for await (const { name, open } of filesIn(archive)) await requireHarmlessEntry(name, open, origin, job);
  } catch (error) {
    throw error instanceof Unmaskable
      ? error
      : new Unmaskable('it is an archive that is damaged or encrypted');
  }
}
