import { buffer } from 'node:stream/consumers';
import { type Origin, maskedChunks, openDocument } from './document.js';
import { type Job, Unmaskable } from './job.js';
import { maskLog } from './log.js';

/** Masks a whole document in any format that we can read. It rejects with `Unmaskable` on any other. */
export async function maskDocument(bytes: Buffer, origin: Origin, job: Job): Promise<Buffer> {
  return buffer(maskedChunks(await openDocument([bytes], origin, job), job));
}

/** Masks an error page or a message on a socket: by its structure if it has one, and else as text. */
export async function maskMessage(bytes: Buffer, job: Job): Promise<Buffer> {
  const { count } = job;
  const document = await openDocument([bytes], { kind: 'file', name: '' }, job);
  try {
    return await buffer(maskedChunks(document, job));
  } catch (error) {
    if (!(error instanceof Unmaskable) || !['json', 'xml', 'csv'].includes(document.format)) throw error;
    job.count = count;
    return buffer(maskLog([bytes], job));
  }
}
