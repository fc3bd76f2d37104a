// An archive is not masked: it passes only if masking would change none of its entries.
import {
  OFFICE_ENTRY,
  PERSONAL_ENTRY,
  PUBLIC_ENTRY,
  SETTINGS_ENTRY,
} from '../catalog/customer-data/files.js';
import { type Origin, maskedChunks, openDocument } from './document.js';
import { type Chunks, type Job, Unmaskable } from './job.js';
import { maskUrl } from './masker.js';

/** Formats of exports. Among a shop's static files they are read all the same. */
const DATA_FILE = /\.(xml|[ct]sv|log|gz)$/i;

/** Throws `Unmaskable` unless an entry is free of customer data. It is opened only if its name does not settle that. */
export async function requireHarmlessEntry(
  name: string,
  open: () => Promise<Chunks>,
  archive: Origin,
  masker: Job,
): Promise<void> {
  const job: Job = { ...masker, root: '', count: 0 };
  const holding = (): Unmaskable =>
    new Unmaskable(`it is an archive with customer data, in ${maskUrl(name, job)}`);
  if (OFFICE_ENTRY.test(name)) throw new Unmaskable('it is a spreadsheet or a text document');
  const isPublic = PUBLIC_ENTRY.test(name);
  if ((isPublic && !DATA_FILE.test(name)) || SETTINGS_ENTRY.test(name)) return;
  if ((!isPublic && PERSONAL_ENTRY.test(name)) || maskUrl(name, job) !== name) throw holding();

  const document = await openDocument(await open(), { kind: archive.kind, name }, job);
  if (document.format === 'public') return;
  try {
    const chunks = maskedChunks(document, job);
    while (job.count === 0 && !(await chunks.next()).done);
  } catch (error) {
    if (error instanceof Unmaskable)
      throw new Unmaskable(`it is an archive with ${name}, and ${error.message}`);
    throw error;
  }
  if (job.count > 0) throw holding();
}
