import { type IncomingMessage, type ServerResponse, request as httpRequest } from 'node:http';
import { type Duplex, pipeline } from 'node:stream';
import { type Address, formatAddress, isAmong } from '../../base/address.js';
import type { Proxy } from '../../confine/confinement.js';
import { connect, outwardAgent } from '../outward/connect.js';
import {
  TUNNEL_OPEN,
  endToEndHeaders,
  forwardedHeaders,
  parseAbsoluteTarget,
  parseAuthority,
  proxyFront,
  refuseTunnel,
} from './front.js';

/**
 * A proxy that admits these addresses and no others, as tunnels or as plain HTTP, and does not look inside.
 * `onDecision` hears of each attempt, and `onFailure` of each that could not be made.
 */
export function tunnelProxy(
  addresses: readonly Address[],
  onDecision?: (address: Address, allowed: boolean) => void,
  onFailure?: (message: string) => void,
): Proxy {
  const agent = outwardAgent();
  const { server, proxy } = proxyFront(addresses, () => agent.destroy());

  function admits(address: Address): boolean {
    const allowed = isAmong(address, addresses);
    onDecision?.(address, allowed);
    return allowed;
  }
  const denial = (address?: Address): object => ({
    error: 'denied',
    message: `This sandbox may not reach ${address ? formatAddress(address) : 'that address'}.`,
  });
  const unreachable = (address: Address, error: Error): object => {
    const message = `${formatAddress(address)} failed: ${error.message}.`;
    onFailure?.(message);
    return { error: 'upstream_failed', message };
  };

  server.on('connect', (request: IncomingMessage, socket: Duplex, head: Buffer) => {
    const address = parseAuthority(request.url ?? '', 'https');
    if (!address || !admits(address)) return refuseTunnel(socket, 403, denial(address));
    const clientLeft = new AbortController();
    socket.once('close', () => clientLeft.abort());
    connect(address, true, clientLeft.signal).then(
      (upstream) => {
        if (socket.destroyed) return void upstream.destroy();
        upstream.allowHalfOpen = true;
        upstream.on('error', () => socket.destroy()).write(head);
        socket.once('close', () => upstream.destroy()).write(TUNNEL_OPEN);
        socket.pipe(upstream).pipe(socket);
      },
      (error: Error) => socket.destroyed || refuseTunnel(socket, 502, unreachable(address, error)),
    );
  });

  server.on('request', (request: IncomingMessage, response: ServerResponse) => {
    const answer = (status: number, body: object): void => {
      if (response.headersSent) response.destroy();
      else response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    };
    const url = parseAbsoluteTarget(request.url ?? '');
    if (!url || url.secure || !admits(url.address)) return answer(403, denial(url?.address));
    const headers = forwardedHeaders(request);
    const upstream = httpRequest(
      { ...url.address, method: request.method, path: url.target, headers, agent },
      (reply) => {
        const status = reply.statusCode ?? 0;
        pipeline(
          reply,
          response.writeHead(status < 200 ? 502 : status, endToEndHeaders(reply)),
          () => undefined,
        );
      },
    );
    response.once('close', () => upstream.destroy());
    request.pipe(upstream.on('error', (error) => answer(502, unreachable(url.address, error))));
  });
  return proxy;
}
