// Between a client's HTTP request and the pipeline: makes the call, and writes the reply or the refusal.
import type { OutgoingHttpHeaders } from 'node:http';
import type { Socket } from 'node:net';
import { formatTarget } from '../../audit/target.js';
import { messageOf } from '../../base/errors.js';
import { streamOf } from '../bodies.js';
import { type Pipeline, newCall } from '../pipeline.js';
import { type Call, Refusal, type Reply } from '../stage.js';
import { UpstreamFailure } from '../upstream.js';
import { forwardedHeaders } from './front.js';
import type { Exchange } from './terminating-proxy.js';

/** Raw headers are names and values in turn. */
const followsHost = (_: string, index: number, raw: string[]): boolean =>
  index % 2 === 1 && raw[index - 1]?.toLowerCase() === 'host';

function callOf(exchange: Exchange): Call {
  const { route, request, response, upgrade } = exchange;
  const { address, secure, target } = route;
  const [path = ''] = target.split('?', 1);
  const headers = forwardedHeaders(request);
  // Node keeps only the first of several; the judge is to see them all.
  if (headers.host) headers.host = request.rawHeaders.filter(followsHost).join(', ');
  const hasBody = headers['transfer-encoding'] !== undefined || Number(headers['content-length'] ?? 0) > 0;
  return newCall(
    {
      address,
      secure,
      method: request.method ?? '',
      path,
      search: target.slice(path.length),
      headers,
      body: hasBody ? request : undefined,
      upgrade: upgrade && request.headers.upgrade?.toLowerCase(),
    },
    {
      isWaiting: () => !request.socket.destroyed && request.socket.writable,
      askForBody() {
        if (exchange.awaitsContinue) response.writeContinue();
        exchange.awaitsContinue = false;
      },
      onLeave: (giveUp) => void response.once('close', giveUp),
    },
  );
}

function switchProtocols(client: Socket, { headers }: Reply): void {
  const lines = Object.entries({ ...headers, connection: 'Upgrade', upgrade: 'websocket' }).flatMap(
    ([name, value]) => [value].flat().map((each) => `${name}: ${String(each)}\r\n`),
  );
  client.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join('')}\r\n`, 'latin1');
}

/** Resolves when the client has it all, or has left. */
function deliver({ request, response, upgrade }: Exchange, reply: Reply): Promise<void> | void {
  const { status, headers, body, socket } = reply;
  if (socket) {
    switchProtocols(request.socket, reply);
    request.socket.unshift(upgrade);
    request.socket.pipe(socket);
  } else {
    response.writeHead(status, headers);
    if (Buffer.isBuffer(body)) return void response.end(body);
    // A stream's first event may be long in coming.
    if (headers['content-length'] === undefined) response.flushHeaders();
  }
  return new Promise((resolve, reject) => {
    const source = streamOf(body).on('error', reject);
    if (source.errored) reject(source.errored);
    source.pipe(socket ? request.socket : response).once('close', resolve);
    if (request.socket.destroyed) resolve();
  });
}

/** Answers in the proxy's own name. */
function answer(
  { request, response, awaitsContinue, upgrade }: Exchange,
  status: number,
  body: object,
  headers: OutgoingHttpHeaders = { 'content-type': 'application/json' },
): void {
  const bytes = Buffer.isBuffer(body) ? body : Buffer.from(`${JSON.stringify(body)}\n`);
  response.writeHead(status, { ...headers, 'content-length': bytes.length });
  if (request.complete || awaitsContinue || upgrade) return void response.end(bytes);
  // Closing on a client that still uploads would cost it the answer.
  response.write(bytes);
  request.once('end', () => response.end()).resume();
}

export async function serve(exchange: Exchange, pipeline: Pipeline): Promise<void> {
  const call = callOf(exchange);
  let hasBegun = false;
  try {
    await pipeline.run(call, (reply) => {
      hasBegun = true;
      return deliver(exchange, reply);
    });
  } catch (error) {
    if (hasBegun) return void exchange.request.socket.destroy();
    const request = formatTarget(call.request);
    if (!(error instanceof Refusal)) {
      const [status, name] =
        error instanceof UpstreamFailure && error.isTimeout
          ? [504, 'upstream_timeout']
          : [502, 'upstream_failed'];
      return answer(exchange, status, { error: name, message: messageOf(error), request });
    }
    if (error.loginFault) return answer(exchange, 401, error.loginFault.body, error.loginFault.headers);
    const { rule, reason, remedy } = call.decision;
    const { text = 'Tell the user what was refused; do not try to get around it.', ...change } = remedy ?? {};
    // The official CLI shows the status line of a failed upload, and not its body.
    exchange.response.statusMessage = `Forbidden by the sandbox: ${rule.replace(/[^ -~]/g, '?')}`;
    const message = `The b2c-openshell sandbox refused ${request}: ${reason}.`;
    answer(exchange, 403, {
      error: 'denied_by_sandbox',
      message,
      request,
      rule,
      reason,
      ask_user: text,
      remedy: change,
    });
  }
}
