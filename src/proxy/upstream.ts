import {
  type Agent,
  request as httpRequest,
  type IncomingMessage,
  type OutgoingHttpHeaders,
} from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { Socket } from 'node:net';
import { Readable } from 'node:stream';
import { type SecureContext, createSecureContext } from 'node:tls';
import { type Address, isAmong } from '../base/address.js';
import { codeOf } from '../base/errors.js';
import { streamOf } from './bodies.js';
import { endToEndHeaders } from './listener/front.js';
import { CONNECT_MS, ConnectTimeout, outwardAgent } from './outward/connect.js';
import { trustedAuthorities } from './outward/trust.js';
import type { Call, Outgoing, Reply, Stage } from './stage.js';

const READ_SILENCE_MS = 60_000;
/** Unzipping a large code version takes minutes, and a stream may be idle as long. */
const WORK_SILENCE_MS = 300_000;
/** A read of our own holds up the write that it is for, whose client will not wait for minutes. */
const OWN_READ_SILENCE_MS = 30_000;
const READS = ['GET', 'HEAD', 'OPTIONS'];

/** How long the server may be silent before the head of its reply, and within the body. */
export function silenceLimits({ purpose, outgoing: { method } }: Call): [head: number, body: number] {
  if (purpose && [...READS, 'PROPFIND'].includes(method)) return [OWN_READ_SILENCE_MS, OWN_READ_SILENCE_MS];
  return [READS.includes(method) ? READ_SILENCE_MS : WORK_SILENCE_MS, WORK_SILENCE_MS];
}

/** The server could not be reached, or its answer was of no use. */
export class UpstreamFailure extends Error {
  constructor(
    message: string,
    readonly isTimeout = false,
  ) {
    super(message);
  }
}

const HINTS = [
  [/ALERT.*CERT/, '. It wants a client certificate, and got none that it accepts'],
  [
    /CERT|SIGNATURE|ISSUER/,
    '. Its certificate was not accepted. To trust a private authority, the user can set NODE_EXTRA_CA_CERTS on the host',
  ],
] as const;

function asUpstreamFailure(error: Error): UpstreamFailure {
  if (error instanceof UpstreamFailure) return error;
  const [, hint = ''] = HINTS.find(([codes]) => codes.test(codeOf(error) ?? '')) ?? [];
  return new UpstreamFailure(
    `${error.message.trim() || codeOf(error)}${hint}`,
    error instanceof ConnectTimeout,
  );
}

export interface UpstreamOptions {
  /** A client certificate, and the hosts to which it is shown. */
  identity?: { context: SecureContext; addresses: readonly Address[] };
  /** Replaces both limits on a server's silence. */
  silenceMs?: number;
}

/** The headers that match the body as it is now, and that ask for a WebSocket if the client did. */
function framing({ method, headers, body, upgrade }: Outgoing): OutgoingHttpHeaders {
  if (method === 'GET' && upgrade === 'websocket') return { ...headers, connection: 'Upgrade', upgrade };
  if (body === undefined || body instanceof Readable) return headers;
  const framed: OutgoingHttpHeaders = {
    ...headers,
    'content-length': 'file' in body ? body.size : body.length,
  };
  delete framed['transfer-encoding'];
  return framed;
}

/** The last stage: the proxy's connections to real servers, whose certificates it always verifies. */
export class Upstream implements Stage {
  readonly name = 'upstream';
  readonly #agents = new Map<SecureContext | boolean, Agent>();

  constructor(private readonly options: UpstreamOptions) {}

  #agentFor({ address, secure }: Outgoing): Agent {
    const { identity } = this.options;
    const context = secure && identity && isAmong(address, identity.addresses) ? identity.context : undefined;
    const agent =
      this.#agents.get(context ?? secure) ??
      outwardAgent(secure ? (context ?? createSecureContext({ ca: trustedAuthorities() })) : undefined);
    this.#agents.set(context ?? secure, agent);
    return agent;
  }

  async handle(call: Call): Promise<Reply> {
    if (!call.client.isWaiting()) throw new UpstreamFailure('the client has left');
    call.client.askForBody();
    const { message, socket } = await this.#send(call);
    const status = message.statusCode ?? 0;
    const headers = endToEndHeaders(message);
    if (socket && call.outgoing.upgrade === 'websocket') return { status, headers, body: socket, socket };
    if (socket ?? status < 200) throw new UpstreamFailure(`it answered with the status ${status}`);
    // Most answers have arrived whole by now, and leave in one write.
    const body = message.complete
      ? ((message.read() as Buffer | null) ?? Buffer.alloc(0))
      : message.on('error', () => undefined);
    return { status, headers, body };
  }

  /** Resolves with the head of the reply and, after `101 Switching Protocols`, the connection. */
  #send(call: Call): Promise<{ message: IncomingMessage; socket?: Socket }> {
    const { outgoing, client, cleanUps } = call;
    const { address, secure, method, path, search, body } = outgoing;
    const { silenceMs } = this.options;
    const agent = this.#agentFor(outgoing);
    const [headMs, bodyMs] = silenceLimits(call);
    let timeout = silenceMs ?? headMs;
    return new Promise((resolve, reject) => {
      const request = (secure ? httpsRequest : httpRequest)({
        host: address.host,
        port: address.port,
        method,
        path: path + search,
        headers: framing(outgoing),
        agent,
      });
      const giveUp = (what: string, ms: number): void =>
        void request.destroy(new UpstreamFailure(`${what} for ${ms / 1000} seconds`, true));
      let answer: IncomingMessage | undefined;
      request.once('socket', (socket) => {
        socket.setTimeout(timeout);
        if (request.reusedSocket || !secure) return;
        const timer = setTimeout(giveUp, CONNECT_MS, 'no connection', CONNECT_MS);
        socket.once('secureConnect', () => clearTimeout(timer)).once('close', () => clearTimeout(timer));
      });
      request.on('timeout', () => giveUp('no answer', timeout));
      request.once('response', (message) => {
        answer = message;
        timeout = silenceMs ?? bodyMs;
        message.socket.setTimeout(timeout);
        resolve({ message });
      });
      request.once('upgrade', (message, socket, head) => {
        socket
          .setTimeout(0)
          .on('error', () => socket.destroy())
          .unshift(head);
        cleanUps.push(() => socket.destroy());
        resolve({ message, socket });
      });
      request.on('error', (error) => {
        const wasStale =
          request.reusedSocket && codeOf(error) === 'ECONNRESET' && !answer && client.isWaiting();
        if (wasStale && body === undefined && [...READS, 'PROPFIND'].includes(method))
          resolve(this.#send(call));
        else reject(asUpstreamFailure(error));
      });
      client.onLeave(() => request.destroy());
      // After a whole exchange the connection is kept for the next one.
      cleanUps.push(() => (answer?.complete && request.writableEnded ? answer.resume() : request.destroy()));
      if (body === undefined || Buffer.isBuffer(body)) return void request.end(body);
      const source = streamOf(body).on('error', (error) => request.destroy(error));
      source.pipe(request).once('close', () => source.unpipe().resume());
    });
  }

  close(): void {
    for (const agent of this.#agents.values()) agent.destroy();
  }
}
