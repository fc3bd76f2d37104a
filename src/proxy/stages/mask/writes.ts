// A client that reads a record, changes it and writes it back would store its masks in the place of the real values.
import { MIB } from '../../../base/host/files.js';
import { truncate } from '../../../base/text.js';
import {
  HIDDEN_PASSWORD,
  PASSWORD_PREFERENCES,
  type Source,
} from '../../../catalog/customer-data/sources.js';
import { gunzipped, openDocument } from '../../../masking/document.js';
import type { Chunks, Job } from '../../../masking/job.js';
import { findMask } from '../../../masking/masks.js';
import { readBody, spoolBody, streamOf, unreadableBody } from '../../bodies.js';
import { type Call, type Refusal, refusal } from '../../stage.js';

/** More than it takes to recognise a mask that a chunk's end cuts. */
const OVERLAP = 256;

function carrying(mask: string, place: string): Refusal {
  return refusal(
    'customer data mask',
    `${place} holds a mask (${truncate(mask, 40)}), which would be stored in the place of the real value`,
    'Leave the masked fields out, and send only what changes, as with PATCH. Only the user can write the whole record.',
  );
}

async function maskIn(chunks: Chunks, onlyLong: boolean): Promise<string | undefined> {
  let tail = '';
  for await (const chunk of chunks) {
    const text = tail + chunk.toString('latin1');
    const mask = findMask(text, onlyLong);
    if (mask) return mask;
    tail = text.slice(-OVERLAP);
  }
  return undefined;
}

/** Throws if a file holds a mask. Gives whether it is an archive, whose entries are yet to be read. */
async function checkFile(chunks: Chunks, place: string, job: Job, mayBeCode: boolean): Promise<boolean> {
  let document = await openDocument(chunks, { kind: 'file', name: '' }, job);
  if (document.format === 'zip') return true;
  if (document.format === 'gzip') document = await gunzipped(document, job);
  // Compressed bytes and images spell a short mask now and then.
  const mask = await maskIn(document.chunks, mayBeCode || document.head.includes('\0'));
  if (mask) throw carrying(mask, place);
  return false;
}

export async function requireNoMask(call: Call, source: Source | undefined, job: Job): Promise<void> {
  const { path, search, headers, body } = call.outgoing;
  const inAddress = findMask(`${path}${search} ${String(headers.destination ?? '')}`);
  if (inAddress) throw carrying(inAddress, 'its address');
  if (body === undefined) return;
  if (!/^(identity|gzip)$/i.test(String(headers['content-encoding'] ?? 'identity')))
    throw unreadableBody('it is compressed');

  const mayBeCode = !source && call.decision.service === 'WebDAV';
  const isSmall = Number(headers['content-length']) <= MIB && !headers['content-encoding'];
  const content = isSmall ? await readBody(call) : await spoolBody(call);
  const isPreference = PASSWORD_PREFERENCES.some((each) => each.path.test(path));
  if (isPreference && Buffer.isBuffer(content) && content.includes(`"${HIDDEN_PASSWORD}"`))
    throw carrying(HIDDEN_PASSWORD, 'its body');
  const chunks = Buffer.isBuffer(content) ? [content] : streamOf(content);
  if (!Array.isArray(chunks)) call.cleanUps.push(() => chunks.destroy());
  if (!(await checkFile(chunks, 'its body', job, mayBeCode))) return;

  const { filesIn } = await import('./archives.js');
  for await (const { name, open } of filesIn((await spoolBody(call)).file))
    await checkFile(await open(), `${name} in its archive`, job, mayBeCode);
}
