// What both proxies share: the HTTP server that a sandbox talks to, and the reading of where it wants to go.
import {
  type IncomingMessage,
  type OutgoingHttpHeaders,
  STATUS_CODES,
  type Server,
  createServer,
} from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { type Address, parseAddress } from '../../base/address.js';
import type { Proxy } from '../../confine/confinement.js';

const MAX_CONNECTIONS = 1024;
export const TUNNEL_OPEN = 'HTTP/1.1 200 Connection Established\r\n\r\n';

const HOP_BY_HOP = new Set([
  'connection',
  'keep-alive',
  'proxy-connection',
  'proxy-authorization',
  'proxy-authenticate',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
  'expect',
]);

/** A server that listens nowhere, and the `Proxy` that feeds it connections. */
export function proxyFront(
  addresses: readonly Address[],
  onClose?: () => void,
): { server: Server; proxy: Proxy } {
  const server = createServer({ requestTimeout: 0, keepAliveTimeout: 0, requireHostHeader: false });
  const open = new Set<Socket>();
  const proxy: Proxy = {
    addresses,
    accept(socket) {
      if (open.size >= MAX_CONNECTIONS) return void socket.destroy();
      open.add(socket.on('error', () => socket.destroy()).once('close', () => open.delete(socket)));
      server.emit('connection', socket);
    },
    close() {
      for (const socket of open) socket.destroy();
      onClose?.();
    },
  };
  return { server, proxy };
}

/** Reads the `host[:port]` of a CONNECT line, a URL or a Host header. */
export function parseAuthority(text: string, scheme: 'http' | 'https'): Address | undefined {
  try {
    return /^[\w.:[\]-]+$/.test(text) ? parseAddress(`${scheme}://${text}`, 'host') : undefined;
  } catch {
    return undefined;
  }
}

/** Splits the target of a request that came without a tunnel. Unlike `URL`, it leaves the path as it was sent. */
export function parseAbsoluteTarget(
  url: string,
): { address: Address; secure: boolean; target: string } | undefined {
  const [, tls, authority = '', rest = ''] = /^http(s?):\/\/([^/?]*)(.*)$/i.exec(url) ?? [];
  const address = parseAuthority(authority, tls ? 'https' : 'http');
  return address && { address, secure: Boolean(tls), target: rest.startsWith('/') ? rest : `/${rest}` };
}

/** A message's headers without those that concern one connection only. */
export function endToEndHeaders({ headers }: IncomingMessage): OutgoingHttpHeaders {
  const named = headers.connection?.toLowerCase().split(/\s*,\s*/);
  const kept: OutgoingHttpHeaders = {};
  for (const name in headers) {
    // Whatever Connection names, the length stays: a body without it would pass for a second request.
    const isHopByHop = HOP_BY_HOP.has(name) || (named?.includes(name) && name !== 'content-length');
    if (!isHopByHop) kept[name] = headers[name];
  }
  return kept;
}

/** The headers with which to pass a request on, its body framed as it came. */
export function forwardedHeaders(request: IncomingMessage): OutgoingHttpHeaders {
  const headers = endToEndHeaders(request);
  if (request.headers['transfer-encoding']) headers['transfer-encoding'] = 'chunked';
  return headers;
}

/** Answers a CONNECT with an error, and closes. */
export function refuseTunnel(socket: Duplex, status: number, body: object): void {
  const json = `${JSON.stringify(body)}\n`;
  const head = `Content-Type: application/json\r\nContent-Length: ${Buffer.byteLength(json)}\r\nConnection: close`;
  socket.resume().end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${head}\r\n\r\n${json}`);
}
