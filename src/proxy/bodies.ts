import type { Readable } from 'node:stream';
import { MIB } from '../base/host/files.js';
import type { Exchange } from './listener/terminating-proxy.js';

/** The most that is read of one body in order to judge it, or to swap its tokens. */
export const MAX_BODY_BYTES = MIB;

/** The whole body, or `undefined` as soon as it passes the cap. It rejects if the body breaks off. */
export function readCapped(body: Readable): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    body.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > MAX_BODY_BYTES) resolve(undefined);
      else chunks.push(chunk);
    });
    body.once('end', () => resolve(size > MAX_BODY_BYTES ? undefined : Buffer.concat(chunks)));
    body.once('error', reject).once('close', () => reject(new Error('the body broke off')));
  });
}

export function hasBody({ request: { headers } }: Exchange): boolean {
  return headers['transfer-encoding'] !== undefined || Number(headers['content-length'] ?? 0) > 0;
}

/** Tells a client that waits for it to send its body. */
export function askForBody(exchange: Exchange): void {
  if (exchange.awaitsContinue) exchange.response.writeContinue();
  exchange.awaitsContinue = false;
}

/** Answers in the proxy's own name. */
export function answer(
  { request, response, awaitsContinue, upgrade }: Exchange,
  status: number,
  body: object,
): void {
  if (response.headersSent) return void response.destroy();
  const json = `${JSON.stringify(body)}\n`;
  response.writeHead(status, {
    'content-type': 'application/json',
    'content-length': Buffer.byteLength(json),
  });
  if (request.complete || awaitsContinue || upgrade) return void response.end(json);
  // Closing on a client that still uploads would cost it the answer.
  response.write(json);
  request.once('end', () => response.end()).resume();
}
