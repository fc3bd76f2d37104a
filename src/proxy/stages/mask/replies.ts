import type { OutgoingHttpHeaders } from 'node:http';
import { Readable } from 'node:stream';
import { messageOf } from '../../../base/errors.js';
import { MIB } from '../../../base/host/files.js';
import type { Source } from '../../../catalog/customer-data/sources.js';
import { type Origin, maskedChunks, openDocument } from '../../../masking/document.js';
import { type Chunks, type Job, Unmaskable } from '../../../masking/job.js';
import { maskLog } from '../../../masking/log.js';
import { maskUrl } from '../../../masking/masker.js';
import { maskMessage } from '../../../masking/whole.js';
import { readCapped, saveBody, streamOf, temporaryFile, transformed } from '../../bodies.js';
import type { Call, Reply } from '../../stage.js';
import { UpstreamFailure } from '../../upstream.js';
import { type Range, partOfLog, partialReply, spanOf } from './ranges.js';

/** So much is masked before the reply starts, so that a document which does not parse gets a refusal that says so. */
const HELD_BYTES = 8 * MIB;
const URL_HEADERS = ['location', 'content-location', 'content-disposition', 'link'];
/** They are about the real body, and would confirm a guess at it. */
const DIGEST_HEADERS = ['content-md5', 'digest', 'content-digest', 'repr-digest'];

/** The masking of one reply. */
export interface Masking {
  call: Call;
  job: Job;
  source?: Source;
  range?: Range;
  /** Puts the count so far on record. */
  note: () => void;
  refusalOf: (error: unknown) => unknown;
}

export function maskedHeaders(headers: OutgoingHttpHeaders, job: Job): OutgoingHttpHeaders {
  const masked = { ...headers };
  for (const name of DIGEST_HEADERS) delete masked[name];
  for (const name of URL_HEADERS) if (masked[name]) masked[name] = maskUrl(String(masked[name]), job);
  return masked;
}

async function* streamed(body: Readable): AsyncGenerator<Buffer> {
  try {
    yield* body as AsyncIterable<Buffer>;
  } catch (error) {
    throw new UpstreamFailure(messageOf(error));
  }
}

const chunksOf = ({ body }: Reply): Chunks => (Buffer.isBuffer(body) ? [body] : streamed(body));

/** A body of up to `limit` bytes whole, and a longer one as a stream, which breaks off at what cannot be masked. */
async function bodyOf(
  chunks: AsyncGenerator<Buffer>,
  limit: number,
  masking: Masking,
): Promise<Reply['body']> {
  const held: Buffer[] = [];
  for (let size = 0; size < limit;) {
    const next = await chunks.next();
    if (next.done) return Buffer.concat(held);
    held.push(next.value);
    size += next.value.length;
  }
  async function* all(): AsyncGenerator<Buffer> {
    yield* held.splice(0);
    try {
      for await (const chunk of chunks) {
        masking.note();
        if (chunk.length > 0) yield chunk;
      }
    } catch (error) {
      throw masking.refusalOf(error);
    }
  }
  const stream = Readable.from(all(), { objectMode: false }).on('error', () => undefined);
  masking.call.cleanUps.push(() => stream.destroy());
  return stream;
}

function withWholeBody(reply: Reply, body: Buffer, range?: Range): Reply {
  if (!range || reply.status !== 200)
    return { ...reply, headers: { ...reply.headers, 'content-length': body.length }, body };
  const span = spanOf(range, body.length);
  return { ...partialReply(reply.headers, span, body.length), body: body.subarray(span.start, span.end) };
}

async function maskedPartOfLog(reply: Reply, masking: Masking): Promise<Reply> {
  const { offset, wanted, size } = partOfLog(reply, masking.range);
  const body = await bodyOf(maskLog(chunksOf(reply), masking.job, wanted, offset), MIB, masking);
  return { ...partialReply(reply.headers, wanted, size), body };
}

/** An archive is read from its end, so it waits in a file. It passes as it is, or not at all. */
async function checkedArchive(
  reply: Reply,
  chunks: Chunks,
  origin: Origin,
  { call, job }: Masking,
): Promise<Reply> {
  const saved = await saveBody(Readable.from(chunks), temporaryFile(call));
  const { requireNoCustomers } = await import('./archives.js');
  await requireNoCustomers(saved.file, origin, job);
  const body = streamOf(saved);
  call.cleanUps.push(() => body.destroy());
  return { ...reply, headers: { ...reply.headers, 'content-length': saved.size }, body };
}

function originOf({ call, source }: Masking): Origin {
  const kind = source?.holds === 'logs' ? 'log' : source?.holds === 'files' ? 'file' : 'api';
  const isListing = call.request.method === 'PROPFIND';
  return { kind: isListing ? 'file' : kind, name: isListing ? '' : call.request.path };
}

export async function maskedReply(reply: Reply, masking: Masking): Promise<Reply> {
  const { call, job, range } = masking;
  const { status, headers } = reply;
  if (reply.socket) return transformed(reply, (await import('./frames.js')).maskedFrames(job, masking.note));
  if (call.request.method === 'HEAD' || status === 204 || status === 304) return reply;
  if (status === 206) return maskedPartOfLog(reply, masking);
  if (status >= 300) {
    const body = await readCapped(reply.body, HELD_BYTES);
    if (!body) throw new Unmaskable(`it is an error page of more than ${HELD_BYTES / MIB} MiB`);
    return withWholeBody(reply, await maskMessage(body, job));
  }

  const origin = originOf(masking);
  // What only names staff, or is searched only for the team's fields, may be a download or plain text.
  const isAboutPeople = job.scope === 'all' || origin.kind !== 'api';
  if (!isAboutPeople && !/json|xml/i.test(String(headers['content-type']))) return reply;
  const document = await openDocument(chunksOf(reply), origin, job);
  if (document.format === 'zip' && origin.kind !== 'api')
    return checkedArchive(reply, document.chunks, origin, masking);

  const keepsLength = document.format === 'text' || document.format === 'public';
  const body = await bodyOf(maskedChunks(document, job), keepsLength && !range ? MIB : HELD_BYTES, masking);
  if (Buffer.isBuffer(body)) return withWholeBody(reply, body, range);
  if (!keepsLength) delete headers['content-length'];
  return { ...reply, body };
}
