import { type IncomingMessage, type ServerResponse, request as httpRequest } from 'node:http';
import { connect } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { type Address, formatAddress, isAmong } from '../../base/address.js';
import type { Proxy } from '../../confine/confinement.js';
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
 * `onDecision` hears of each attempt.
 */
export function tunnelProxy(
  addresses: readonly Address[],
  onDecision?: (address: Address, allowed: boolean) => void,
): Proxy {
  const { server, proxy } = proxyFront(addresses);

  function admits(address: Address): boolean {
    const allowed = isAmong(address, addresses);
    onDecision?.(address, allowed);
    return allowed;
  }
  const denial = (address?: Address): object => ({
    error: 'denied',
    message: `This sandbox may not reach ${address ? formatAddress(address) : 'that address'}.`,
  });
  const unreachable = (error: Error): object => ({ error: 'upstream_failed', message: error.message });

  server.on('connect', (request: IncomingMessage, socket: Duplex, head: Buffer) => {
    const address = parseAuthority(request.url ?? '', 'https');
    if (!address || !admits(address)) return refuseTunnel(socket, 403, denial(address));
    const upstream = connect({ ...address, noDelay: true, allowHalfOpen: true });
    const refuse = (error: Error): void => refuseTunnel(socket, 502, unreachable(error));
    socket.once('close', () => upstream.destroy());
    upstream.once('error', refuse).once('connect', () => {
      socket.write(TUNNEL_OPEN);
      upstream.off('error', refuse).on('error', () => socket.destroy());
      upstream.write(head);
      socket.pipe(upstream).pipe(socket);
    });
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
      { ...url.address, method: request.method, path: url.target, headers },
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
    request.pipe(upstream.on('error', (error) => answer(502, unreachable(error))));
  });
  return proxy;
}
