// Every connection that leaves this program is opened here.
import { once } from 'node:events';
import { Agent, request as httpRequest } from 'node:http';
import { Agent as SecureAgent, request as httpsRequest } from 'node:https';
import { type Socket, connect as connectDirectly, isIP } from 'node:net';
import type { Duplex } from 'node:stream';
import type { SecureContext } from 'node:tls';
import { type Address, hostAndPort } from '../../base/address.js';
import { codeOf } from '../../base/errors.js';
import { type CompanyProxy, proxyFor } from './company-proxy.js';
import { trustedAuthorities } from './trust.js';

export const CONNECT_MS = 15_000;
/** Below the usual idle limits of servers, so that a kept connection is rarely found closed. */
const IDLE_MS = 4000;

export class ConnectTimeout extends Error {}

/** TLS names no IP address to the server. */
const serverName = ({ host }: Address): string => (isIP(host) ? '' : host);

/** Nothing of the proxy's answer but its status is passed on: an error page can repeat the login. */
function tunnel(proxy: CompanyProxy, address: Address, signal: AbortSignal): Promise<Socket> {
  const { host, port, secure, login, variable } = proxy;
  const target = hostAndPort(address);
  const authorization = login && { 'proxy-authorization': `Basic ${Buffer.from(login).toString('base64')}` };
  const tls = secure && {
    rejectUnauthorized: true,
    ca: trustedAuthorities(),
    servername: serverName(proxy),
  };
  return new Promise((resolve, reject) => {
    const fail = (what: string, code?: string): void =>
      reject(Object.assign(new Error(`the proxy ${hostAndPort(proxy)} (${variable}) ${what}`), { code }));
    const headers = { host: target, connection: 'keep-alive', ...authorization };
    const request = (secure ? httpsRequest : httpRequest)({
      host,
      port,
      method: 'CONNECT',
      path: target,
      headers,
      agent: false,
      timeout: CONNECT_MS,
      signal,
      ...tls,
    })
      .on('timeout', () => request.destroy(new Error(`no answer for ${CONNECT_MS / 1000} seconds`)))
      .on('error', (error) => fail(`cannot be used: ${error.message.trim() || codeOf(error)}`, codeOf(error)))
      .on('connect', ({ statusCode: status = 0 }, socket, head) => {
        if (status >= 200 && status < 300) {
          socket.setTimeout(0).setNoDelay().unshift(head);
          return resolve(socket);
        }
        socket.destroy();
        if (status !== 407) fail(`refused the connection with the status ${status}`);
        else
          fail(
            login
              ? 'did not accept the login; only Basic is supported'
              : 'wants a login, which goes into its URL',
          );
      });
    request.end();
  });
}

/** A TCP connection to the address, through the company's proxy if one applies. `secure` says what it will carry, and `signal` gives it up. */
export async function connect(address: Address, secure: boolean, signal: AbortSignal): Promise<Socket> {
  const proxy = proxyFor(address, secure);
  if (proxy) return tunnel(proxy, address, signal);
  const socket = connectDirectly({
    host: address.host,
    port: address.port,
    noDelay: true,
    timeout: CONNECT_MS,
    signal,
  });
  const giveUp = (): void =>
    void socket.destroy(new ConnectTimeout(`no connection for ${CONNECT_MS / 1000} seconds`));
  await once(socket.once('timeout', giveUp), 'connect');
  return socket.setTimeout(0).off('timeout', giveUp);
}

type Opener = (options: object, done?: (error: Error | null, socket?: Duplex) => void) => Duplex | undefined;

/** An agent that keeps its connections, and opens them with `connect`. With a context it speaks TLS, and always verifies. */
export function outwardAgent(secureContext?: SecureContext): Agent {
  const pool = { keepAlive: true, timeout: IDLE_MS };
  const agent = secureContext
    ? new SecureAgent({ ...pool, rejectUnauthorized: true, secureContext, servername: '' })
    : new Agent(pool);
  const opener = agent as unknown as { createConnection: Opener; getName: (address: Address) => string };
  // An agent's connections differ in their address alone. Node would weigh some twenty options, twice for each request.
  opener.getName = hostAndPort;
  const startTls = opener.createConnection.bind(agent);
  const destroy = agent.destroy.bind(agent);
  const opening = new Set<AbortController>();
  agent.destroy = () => {
    for (const attempt of opening) attempt.abort();
    destroy();
  };
  opener.createConnection = (options, done) => {
    const address = options as Address;
    const attempt = new AbortController();
    opening.add(attempt);
    connect(address, secureContext !== undefined, attempt.signal)
      .finally(() => opening.delete(attempt))
      .then((socket) =>
        secureContext ? startTls({ ...options, socket, servername: serverName(address) }) : socket,
      )
      .then(
        (socket) => done?.(null, socket),
        (error: Error) => done?.(error),
      );
    return undefined;
  };
  return agent;
}
