// Sends an allowed request on, and brings its answer back without a secret in it.
import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import type { Socket } from 'node:net';
import type { Readable, Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import type { Credentials } from './secrets/credentials.js';
import type { Redactor } from './secrets/redactor.js';
import { askForBody, readCapped } from './bodies.js';
import { endToEndHeaders } from './listener/front.js';
import type { Exchange } from './listener/terminating-proxy.js';
import type { Outgoing, Upstream } from './upstream.js';

const DECODERS = new Map<string, () => Transform>([
  ['gzip', createUnzip],
  ['x-gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

function redactHeaders(headers: OutgoingHttpHeaders, redactor: Redactor): void {
  for (const [name, value] of Object.entries(headers)) {
    headers[name] = Array.isArray(value)
      ? value.map((each) => redactor.header(each))
      : redactor.header(String(value));
  }
}

/** The body in the clear, should the server compress it unasked. `headers` are made to match. */
function decoded(message: IncomingMessage, headers: OutgoingHttpHeaders): Readable {
  const encoding = message.headers['content-encoding']?.toLowerCase() ?? 'identity';
  if (encoding === 'identity') return message;
  const decoder = DECODERS.get(encoding)?.();
  if (!decoder) throw new Error('its answer has an encoding that cannot be checked for secrets');
  delete headers['content-encoding'];
  delete headers['content-length'];
  message.once('error', (error) => decoder.destroy(error));
  return message.pipe(decoder);
}

function joinSockets(client: Socket, server: Socket, headers: OutgoingHttpHeaders, filter?: Transform): void {
  const lines = Object.entries({ ...headers, connection: 'Upgrade', upgrade: 'websocket' }).flatMap(
    ([name, value]) => [value].flat().map((each) => `${name}: ${String(each)}\r\n`),
  );
  client.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join('')}\r\n`, 'latin1');
  server.once('error', () => client.destroy());
  client.once('close', () => server.destroy()).pipe(server);
  (filter ? server.pipe(filter) : server).pipe(client);
}

/** Without `credentials`, as for an extra host, nothing is put in and nothing taken out. It rejects if the server fails. */
export async function relay(
  exchange: Exchange,
  outgoing: Outgoing,
  upstream: Upstream,
  credentials?: Credentials,
): Promise<void> {
  const { request, response, upgrade } = exchange;
  const isWebSocket =
    upgrade && outgoing.method === 'GET' && request.headers.upgrade?.toLowerCase() === 'websocket';
  if (isWebSocket) Object.assign(outgoing.headers, { connection: 'Upgrade', upgrade: 'websocket' });
  const isSignedIn = credentials?.apply(outgoing);
  if (credentials) {
    outgoing.headers['accept-encoding'] = 'identity';
    delete outgoing.headers['sec-websocket-extensions'];
  }
  if (Buffer.isBuffer(outgoing.body)) {
    delete outgoing.headers['transfer-encoding'];
    outgoing.headers['content-length'] = outgoing.body.length;
  }
  askForBody(exchange);

  const { message, socket } = await upstream.send(outgoing, response);
  const status = message.statusCode ?? 0;
  const headers = endToEndHeaders(message);
  const cookies = message.headers['set-cookie'];
  if (credentials) redactHeaders(headers, credentials.redactor);
  if (credentials && isSignedIn && cookies) {
    headers['set-cookie'] = cookies.map((cookie) =>
      credentials.redactor.header(credentials.tokens.sealCookie(outgoing.address, cookie)),
    );
  }
  if (socket && isWebSocket) {
    request.socket.unshift(upgrade);
    return joinSockets(request.socket, socket, headers, credentials?.redactor.stream());
  }
  if (socket ?? status < 200) {
    socket?.destroy();
    throw new Error(`it answered with the status ${status}`);
  }

  const isEmpty =
    outgoing.method === 'HEAD' || status === 204 || status === 304 || headers['content-length'] === '0';
  const body = credentials && !isEmpty ? decoded(message, headers) : message;
  if (credentials && !isEmpty && status < 300 && credentials.tokens.isGrant(outgoing)) {
    const grant = await readCapped(body);
    const sealed = grant && credentials.tokens.sealGrant(outgoing, grant);
    if (!sealed) throw new Error('its answer to a token request is not JSON of up to 1 MiB');
    response
      .writeHead(status, { ...headers, 'content-length': sealed.length })
      .end(credentials.redactor.bytes(sealed));
    return;
  }
  response.writeHead(status, headers);
  // Most answers have arrived whole by now, and leave in one write.
  if (body === message && message.complete) {
    const whole = (message.read() as Buffer | null) ?? Buffer.alloc(0);
    return void response.end(credentials?.redactor.bytes(whole) ?? whole);
  }
  // A stream's first event may be long in coming.
  if (headers['content-length'] === undefined && !isEmpty) response.flushHeaders();
  // Not `pipeline`, which makes an error object and its stack trace even when all goes well.
  await new Promise((resolve, reject) => {
    body.on('error', reject);
    (credentials ? body.pipe(credentials.redactor.stream()) : body).pipe(response).once('close', resolve);
    if (response.destroyed) resolve(undefined);
  });
}
