import http, { type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import https from 'node:https';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { type SecureContext, createSecureContext } from 'node:tls';
import { type Address, isAmong } from '../base/address.js';
import { codeOf } from '../base/errors.js';

const CONNECT_MS = 15_000;
const READ_SILENCE_MS = 60_000;
/** Unzipping a large code version takes minutes, and a stream may be idle as long. */
const WORK_SILENCE_MS = 300_000;
/** Below the usual idle limits of servers, so that a kept connection is rarely found closed. */
const POOL = { keepAlive: true, timeout: 4000, noDelay: true };
const READS = ['GET', 'HEAD', 'OPTIONS'];

/** A request as it leaves the proxy. */
export interface Outgoing {
  address: Address;
  secure: boolean;
  method: string;
  path: string;
  /** With its `?`, or empty. */
  search: string;
  headers: OutgoingHttpHeaders;
  body?: Buffer | Readable;
}

export interface Reply {
  message: IncomingMessage;
  /** After `101 Switching Protocols`, the connection. */
  socket?: Socket;
}

export class UpstreamTimeout extends Error {}

export interface UpstreamOptions {
  /** A client certificate, and the hosts to which it is shown. */
  identity?: { context: SecureContext; addresses: readonly Address[] };
  /** Replaces both limits on a server's silence. */
  silenceMs?: number;
}

/** The proxy's connections to real servers, whose certificates it always verifies. */
export class Upstream {
  readonly #agents = new Map<SecureContext | boolean, http.Agent>();

  constructor(private readonly options: UpstreamOptions) {}

  #agentFor({ address, secure }: Outgoing): http.Agent {
    const { identity } = this.options;
    const context = secure && identity && isAmong(address, identity.addresses) ? identity.context : undefined;
    const agent =
      this.#agents.get(context ?? secure) ??
      (secure
        ? new https.Agent({
            ...POOL,
            rejectUnauthorized: true,
            secureContext: context ?? createSecureContext(),
          })
        : new http.Agent(POOL));
    this.#agents.set(context ?? secure, agent);
    return agent;
  }

  /** Resolves with the head of the reply. `client` closing gives the request up. */
  send(outgoing: Outgoing, client: http.ServerResponse): Promise<Reply> {
    const { address, secure, method, path, search, headers, body } = outgoing;
    const { silenceMs } = this.options;
    const agent = this.#agentFor(outgoing);
    let timeout = silenceMs ?? (READS.includes(method) ? READ_SILENCE_MS : WORK_SILENCE_MS);
    return new Promise((resolve, reject) => {
      const request = (secure ? https : http).request({
        ...address,
        method,
        path: path + search,
        headers,
        agent,
        timeout,
      });
      const giveUp = (what: string, ms: number): void =>
        void request.destroy(new UpstreamTimeout(`${what} for ${ms / 1000} seconds`));
      let answered = false;
      request.once('socket', (socket) => {
        if (request.reusedSocket) return;
        const timer = setTimeout(giveUp, CONNECT_MS, 'no connection', CONNECT_MS);
        socket
          .once(secure ? 'secureConnect' : 'connect', () => clearTimeout(timer))
          .once('close', () => clearTimeout(timer));
      });
      request.on('timeout', () => giveUp('no answer', timeout));
      request.once('response', (message) => {
        answered = true;
        timeout = silenceMs ?? WORK_SILENCE_MS;
        message.socket.setTimeout(timeout);
        resolve({ message });
      });
      request.once('upgrade', (message, socket, head) => {
        socket
          .setTimeout(0)
          .on('error', () => socket.destroy())
          .unshift(head);
        resolve({ message, socket });
      });
      request.on('error', (error) => {
        const wasStale =
          request.reusedSocket && codeOf(error) === 'ECONNRESET' && !answered && !client.destroyed;
        if (wasStale && body === undefined && READS.includes(method)) resolve(this.send(outgoing, client));
        else reject(error);
      });
      client.once('close', () => request.destroy());
      if (body === undefined || Buffer.isBuffer(body)) request.end(body);
      else body.pipe(request).once('close', () => body.unpipe().resume());
    });
  }

  close(): void {
    for (const agent of this.#agents.values()) agent.destroy();
  }
}
