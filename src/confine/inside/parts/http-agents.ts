// Before Node 22.21, `http.get` and `https.get` ignore HTTPS_PROXY, and so does every client with an agent of its own.
// Here an agent that would connect directly, which cannot work in a sandbox, gets a tunnel through the proxy.
import { Agent as HttpAgent, request } from 'node:http';
import { type Socket, connect } from 'node:net';

interface Target {
  host?: string;
  port?: number | string;
  socketPath?: string;
  socket?: Socket;
}
type Done = (error: Error | null, socket?: Socket) => void;
interface Agent {
  protocol?: string;
  options?: { proxyEnv?: unknown };
  createConnection: (this: Agent, target: Target, done: Done) => Socket | undefined;
  createSocket: (this: Agent, ...args: unknown[]) => void;
}

const proxy = new URL(process.env.HTTPS_PROXY || 'http://127.0.0.1');
const direct = (process.env.NO_PROXY ?? '').split(',');

function tunnel({ host = 'localhost', port }: Target, done: Done): void {
  const path = `${host.includes(':') ? `[${host}]` : host}:${port}`;
  const createConnection = (): Socket => connect(Number(proxy.port), proxy.hostname);
  request({ method: 'CONNECT', path, headers: { host: path }, createConnection })
    .once('error', done)
    .once('connect', ({ statusCode }, socket) => {
      if (statusCode === 200) return done(null, socket);
      socket.destroy();
      done(new Error(`The sandbox's proxy answered ${statusCode} for ${path}.`));
    })
    .end();
}

const rerouted = new Set<Agent>();

function reroute(prototype: Agent, isSecure: boolean): void {
  if (rerouted.has(prototype)) return;
  rerouted.add(prototype);
  const original = prototype.createConnection;
  prototype.createConnection = function (target, done) {
    const { host = 'localhost', port } = target;
    const isProxy = host === proxy.hostname && String(port) === proxy.port;
    const hasOwnWay = target.socket ?? target.socketPath ?? this.options?.proxyEnv;
    if (hasOwnWay || isProxy || direct.includes(host) || !done) return original.call(this, target, done);
    tunnel(target, (error, socket) => {
      if (error || !isSecure) return done(error, socket);
      try {
        done(
          null,
          original.call(this, { ...target, socket }, () => undefined),
        );
      } catch (refusal) {
        socket?.destroy();
        done(refusal as Error);
      }
    });
    return undefined;
  };
}

export function rerouteAgents(): void {
  const plain = HttpAgent.prototype as unknown as Agent;
  const { createSocket } = plain;
  reroute(plain, false);
  // Loading https would slow the start of every Node program, so that waits for the first request.
  plain.createSocket = function (...args) {
    if (this.protocol === 'https:')
      reroute((module.require('node:https') as { Agent: { prototype: Agent } }).Agent.prototype, true);
    createSocket.apply(this, args);
  };
}
