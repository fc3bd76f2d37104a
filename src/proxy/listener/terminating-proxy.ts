import { type IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import type { Address } from '../../base/address.js';
import type { Proxy } from '../../confine/confinement.js';
import type { Authority } from './authority.js';
import { TUNNEL_OPEN, parseAbsoluteTarget, parseAuthority, proxyFront, refuseTunnel } from './front.js';

const TLS_HANDSHAKE = 0x16;

/** Where a request is going. `target` is its path and query, as sent. */
interface Route {
  address: Address;
  secure: boolean;
  target: string;
}

/** One request from the sandbox, in the clear. */
export interface Exchange {
  route: Route;
  request: IncomingMessage;
  response: ServerResponse;
  /** Set while the client waits for `100 Continue` before it sends its body. */
  awaitsContinue: boolean;
  /** Set if the client asks to switch protocols: what it sent after the headers. */
  upgrade?: Buffer;
}

interface Handler {
  request(exchange: Exchange): Promise<void>;
  /** A tunnel closed without having carried a request. */
  emptyTunnel(address: Address): void;
  close(): void;
}

interface Tunnel extends Omit<Route, 'target'> {
  used: boolean;
}

/**
 * A proxy that connects no one to anything: it ends each tunnel itself, and gives `handler` the requests inside.
 * It does so for any host, because clients show the body of a refused request but not that of a refused tunnel.
 */
export function terminatingProxy(
  addresses: readonly Address[],
  authority: Authority,
  handler: Handler,
): Proxy {
  const { server, proxy } = proxyFront(addresses, () => handler.close());
  const tunnels = new WeakMap<Socket, Tunnel>();

  async function enter(socket: Socket, tunnel: Tunnel, first: Buffer): Promise<void> {
    socket.pause().unshift(first);
    tunnel.secure = first[0] === TLS_HANDSHAKE;
    const secureContext = tunnel.secure ? await authority.contextFor(tunnel.address.host) : undefined;
    if (socket.destroyed) return;
    const inner = secureContext
      ? new TLSSocket(socket, { isServer: true, secureContext, ALPNProtocols: ['http/1.1'] })
      : socket;
    tunnels.set(
      inner.on('error', () => inner.destroy()),
      tunnel,
    );
    server.emit('connection', inner);
    inner.resume();
  }

  server.on('connect', (request: IncomingMessage, socket: Socket, head: Buffer) => {
    const address = tunnels.has(socket) ? undefined : parseAuthority(request.url ?? '', 'https');
    if (!address)
      return refuseTunnel(socket, 400, { error: 'bad_request', message: 'CONNECT takes HOST:PORT, once.' });
    const tunnel = { address, secure: true, used: false };
    const start = (first: Buffer): void => void enter(socket, tunnel, first).catch(() => socket.destroy());
    socket.once('close', () => tunnel.used || handler.emptyTunnel(address));
    socket.once('end', () => tunnel.used || socket.destroy()).write(TUNNEL_OPEN);
    if (head.length > 0) start(head);
    else socket.once('data', start);
  });

  function receive(request: IncomingMessage, response: ServerResponse, more: Partial<Exchange> = {}): void {
    const tunnel = tunnels.get(request.socket);
    const target = request.url ?? '';
    if (tunnel) tunnel.used = true;
    const route = tunnel
      ? { address: tunnel.address, secure: tunnel.secure, target }
      : parseAbsoluteTarget(target);
    if (!route)
      return void response
        .writeHead(400, { connection: 'close' })
        .end('This is a proxy: send a whole URL.\n');
    handler
      .request({ route, request, response, awaitsContinue: false, ...more })
      .catch(() => response.destroy());
  }

  server.on('request', receive);
  server.on('checkContinue', (request, response) => receive(request, response, { awaitsContinue: true }));
  server.on('upgrade', (request: IncomingMessage, socket: Socket, upgrade: Buffer) => {
    const response = new ServerResponse(request);
    response.shouldKeepAlive = false;
    try {
      response.assignSocket(socket);
    } catch {
      // The client did not wait for the answer to its last request.
      return void socket.destroy();
    }
    socket.on('drain', () => response.emit('drain'));
    receive(
      request,
      response.once('finish', () => socket.destroySoon()),
      { upgrade },
    );
  });
  return proxy;
}
