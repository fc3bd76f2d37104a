// The servers that a command runs on the loopback of its Linux sandbox, and the host's way to them.
import { closeSync, constants, fstatSync, openSync, readFileSync } from 'node:fs';
import { type Socket, connect, isIP } from 'node:net';
import { type Address, formatHost, isAmong, isLoopback, parseAddress } from '../../base/address.js';
import { unlessThrown } from '../../base/errors.js';
import { splice } from '../../base/host/publish.js';
import type { Proxy } from '../confinement.js';

export const PROXY_PORT = 3128;
/** Holds the socket of the relay that leads in. The first line of a connection says where to. */
export const DOOR_FOLDER = '/run/b2c-door';
const O_PATH = 0o10000000;

/** Connects to a port in the sandbox of this process. Without `host`, to 127.0.0.1 or else to ::1. */
export function connectInside(pid: number, port: number, host = '127.0.0.1'): Socket {
  // The command could put a link to one of the host's sockets here, so the file is held while it is checked.
  const door = openSync(`/proc/${pid}/root${DOOR_FOLDER}/socket`, O_PATH | constants.O_NOFOLLOW);
  if (!fstatSync(door).isSocket()) {
    closeSync(door);
    throw new Error('The way into the sandbox is gone.');
  }
  const socket = connect({ path: `/proc/self/fd/${door}`, allowHalfOpen: true });
  socket.once('close', () => closeSync(door)).write(`${formatHost(host)} ${port}\n`);
  return socket;
}

function listensOn(pid: number, port: number): boolean {
  const listening = new RegExp(`:${port.toString(16).padStart(4, '0')} 0+:0000 0A `, 'i');
  return ['tcp', 'tcp6'].some((table) => listening.test(readFileSync(`/proc/${pid}/net/${table}`, 'latin1')));
}

/** Where a proxy request is going, and what a server would get in its place. A tunnel has no such bytes. */
function readRequest(bytes: Buffer): { address: Address; direct?: Buffer } | undefined {
  const text = bytes.toString('latin1');
  const [, tunnel] = /^CONNECT (\S+) [^]*\r\n\r\n$/.exec(text) ?? [];
  if (tunnel) return { address: parseAddress(tunnel, 'host') };
  const [start, method, origin, path] =
    /^([A-Z]+) (http:\/\/[^/? ]+)\/?(\S*) HTTP\/1\.\d\r\n/.exec(text) ?? [];
  if (!start || !origin) return undefined;
  // The client's next request on this connection could be for another host.
  const last = /\r\nupgrade:/i.test(text) ? '' : 'Connection: close\r\n';
  const head = Buffer.from(`${method} /${path} HTTP/1.1\r\n${last}`, 'latin1');
  return {
    address: parseAddress(origin, 'host'),
    direct: Buffer.concat([head, bytes.subarray(start.length)]),
  };
}

/**
 * Hands a connection to the proxy, unless it is meant for one of the command's own servers. Clients disagree on
 * which spellings of loopback NO_PROXY covers, so these connections are turned back here.
 */
export function acceptOrTurnBack(socket: Socket, proxy: Proxy, pid: number): void {
  function turnBack(first: Buffer): boolean {
    const { address, direct } = readRequest(first) ?? {};
    if (!address || isAmong(address, proxy.addresses)) return false;
    const { host, port } = address;
    const isOwn = isLoopback(host) || host === '0.0.0.0' || host === '::';
    if (!isOwn || port === PROXY_PORT || !listensOn(pid, port)) return false;
    const server = connectInside(pid, port, isIP(host) ? host : undefined);
    if (direct) server.write(direct);
    else socket.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    splice(socket, server);
    return true;
  }
  const close = (): void => void socket.destroy();
  socket.on('error', close).once('end', close);
  socket.once('data', (first: Buffer) => {
    socket.off('end', close).pause();
    if (unlessThrown(() => turnBack(first))) return;
    socket.unshift(first);
    proxy.accept(socket);
    socket.resume();
  });
}
