import { WEBDAV } from '../../../catalog/b2c/instance.js';
import type { Masker } from '../../../masking/job.js';
import { newJob } from '../../../masking/masker.js';
import { maskDocument } from '../../../masking/whole.js';
import { sourceAtPath } from '../../../policy/customer-data.js';

/** Masks what a URL held, as a sandbox would see it there. It rejects if that cannot be masked. */
export async function maskContent(content: Buffer, url: string, masker: Masker): Promise<Buffer> {
  const path = new URL(url).pathname;
  const holds = sourceAtPath(path)?.holds;
  if (!holds && path.startsWith(WEBDAV)) return content;
  const job = newJob(masker, path, holds === undefined ? 'named' : holds === 'staff' ? 'staff' : 'all');
  return maskDocument(content, { kind: holds === 'logs' ? 'log' : 'file', name: path }, job);
}
