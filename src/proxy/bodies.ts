// How stages get at bodies. A body that no stage asks for streams through.
import { randomBytes } from 'node:crypto';
import { createReadStream, createWriteStream, readdirSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable, type Transform } from 'node:stream';
import { finished } from 'node:stream/promises';
import { isAlive } from '../base/host/child.js';
import { MIB } from '../base/host/files.js';
import { privateFolder, statePath } from '../base/host/state.js';
import { type Call, type Outgoing, type Refusal, type Reply, type Spooled, refusal } from './stage.js';

export function streamOf(body: Outgoing['body']): Readable {
  if (body instanceof Readable) return body;
  return body && 'file' in body
    ? createReadStream(body.file)
    : Readable.from(body ?? [], { objectMode: false });
}

/** The whole body, or `undefined` as soon as it passes the limit. It rejects if the body breaks off. */
export function readCapped(body: Outgoing['body'], limit = MIB): Promise<Buffer | undefined> {
  if (Buffer.isBuffer(body)) return Promise.resolve(body.length > limit ? undefined : body);
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const stream = streamOf(body).on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > limit) resolve(undefined);
      else chunks.push(chunk);
    });
    finished(stream).then(() => resolve(size > limit ? undefined : Buffer.concat(chunks)), reject);
  });
}

export function unreadableBody(why: string): Refusal {
  return refusal('body inspection', `this request's body must be read, but ${why}`);
}

/** A request's small body, which stays in place for the later stages. A larger or compressed one is refused. */
export async function readBody({ outgoing, client }: Call, limit = MIB): Promise<Buffer> {
  const { headers, body } = outgoing;
  if (body === undefined) return Buffer.alloc(0);
  if ((headers['content-encoding'] ?? 'identity') !== 'identity') throw unreadableBody('it is compressed');
  const isTooLarge = Number(headers['content-length']) > limit;
  if (!isTooLarge) client.askForBody();
  const bytes = isTooLarge ? undefined : await readCapped(body, limit);
  if (!bytes) throw unreadableBody(`it is larger than the limit of ${limit / MIB} MiB`);
  if (body instanceof Readable) outgoing.body = bytes;
  return bytes;
}

/** A name for a private file that goes when the call ends. Those that a killed run left behind go now. */
export function temporaryFile(call: Pick<Call, 'cleanUps'>): string {
  const folder = privateFolder(statePath('spool'));
  for (const name of readdirSync(folder))
    if (!isAlive(parseInt(name))) rmSync(join(folder, name), { force: true });
  const file = join(folder, `${process.pid}-${randomBytes(8).toString('hex')}`);
  call.cleanUps.push(() => rm(file, { force: true }));
  return file;
}

export async function saveBody(body: Outgoing['body'], file: string): Promise<Spooled> {
  const source = streamOf(body);
  const target = createWriteStream(file, { mode: 0o600, highWaterMark: MIB });
  // Not `pipeline`: on a full disk it would destroy the client's connection, and the refusal with it.
  await Promise.all([finished(source), finished(source.pipe(target))]).finally(() => target.destroy());
  return { file, size: target.bytesWritten };
}

/** Puts a request's body of any size into a file, once. Later stages get the same file, and it is what is sent. */
export async function spoolBody(call: Call): Promise<Spooled> {
  const { body } = call.outgoing;
  if (body && 'file' in body) return body;
  call.client.askForBody();
  return (call.outgoing.body = await saveBody(body, temporaryFile(call)));
}

/** The reply with its body, or its WebSocket frames, passed through `transform`. Mind `content-length`. */
export function transformed(reply: Reply, transform: Transform): Reply {
  // Not `pipeline`, which makes an error object and its stack trace even when all goes well.
  const source = streamOf(reply.body).on('error', (error) => transform.destroy(error));
  // The reader may come only later, and then finds the error in the stream.
  return { ...reply, body: source.pipe(transform.on('error', () => undefined)) };
}
