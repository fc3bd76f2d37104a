// The broker's port. Other containers can reach it too, so a connection must begin with the run's token.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, type Socket, createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { Failure, UsageError, codeOf } from '../../base/errors.js';
import { runTool } from '../gateway/programs.js';
import { BROKER_HOST } from './route.js';

const GREETING_MS = 10_000;
const MAX_UNGREETED = 256;

export interface Listener {
  port: number;
  token: string;
  close: () => void;
}

function isOwnAddress(address: string): boolean {
  return Object.values(networkInterfaces()).some((list) => list?.some((each) => each.address === address));
}

/**
 * The address at which the sandbox reaches this machine. Docker on Linux names its bridge's; where containers run in
 * a virtual machine, the name leads to loopback. The sandbox itself is not asked, as it could answer anything.
 */
export async function brokerAddress(sandboxId: string): Promise<string> {
  const chosen = process.env.B2C_BROKER_ADDRESS?.trim();
  if (chosen && !isOwnAddress(chosen))
    throw new UsageError(
      `B2C_BROKER_ADDRESS: ${chosen} is no address of this machine.`,
      'Name the one address that sandboxes reach.',
    );
  if (chosen) return chosen;
  const docker = async (...args: string[]): Promise<string[]> =>
    runTool(['docker', ...args]).then(
      ({ stdout }) => stdout.split(/\s+/).filter(Boolean),
      () => [],
    );
  const containers = await docker('ps', '--quiet', '--filter', `label=openshell.ai/sandbox-id=${sandboxId}`);
  const format = '{{join .HostConfig.ExtraHosts " "}}';
  const entries = containers.length > 0 ? await docker('inspect', '--format', format, ...containers) : [];
  const addresses = entries.flatMap((entry) =>
    entry.startsWith(`${BROKER_HOST}:`) ? entry.slice(BROKER_HOST.length + 1) : [],
  );
  return addresses.find(isOwnAddress) ?? '127.0.0.1';
}

/** Listens on the first free one of the ports, and gives `accept` each connection that knows the token. */
export async function listenForSandbox(
  host: string,
  ports: readonly number[],
  accept: (socket: Socket) => void,
): Promise<Listener> {
  const token = randomBytes(32).toString('hex');
  const ungreeted = new Set<Socket>();
  const server = createServer({ noDelay: true, allowHalfOpen: true }, (socket) => {
    // The oldest makes room, so that idle strangers cannot keep the sandbox out.
    if (ungreeted.size >= MAX_UNGREETED) [...ungreeted][0]?.destroy();
    const drop = (): void => void socket.destroy();
    const timer = setTimeout(drop, GREETING_MS);
    const forget = (): void => {
      clearTimeout(timer);
      ungreeted.delete(socket);
    };
    let greeting = Buffer.alloc(0);
    const read = (chunk: Buffer): void => {
      greeting = Buffer.concat([greeting, chunk]);
      if (greeting.length < token.length) return;
      if (greeting.length > token.length || !timingSafeEqual(greeting, Buffer.from(token))) return drop();
      forget();
      socket.off('data', read).off('end', drop).write('\n');
      accept(socket);
    };
    ungreeted.add(socket.on('error', drop).on('end', drop).on('close', forget).on('data', read));
  });
  const close = (): void => {
    server.close();
    for (const socket of ungreeted) socket.destroy();
  };
  for (const port of ports) {
    try {
      await once(server.listen({ host, port, backlog: 1024 }), 'listening');
      return { port: (server.address() as AddressInfo).port, token, close };
    } catch (error) {
      if (codeOf(error) !== 'EADDRINUSE') throw error;
    }
  }
  throw new Failure(
    `The broker's ports ${ports[0]} to ${ports.at(-1)} on ${host} are all in use.`,
    `Up to ${ports.length} runs can share a sandbox. End one, or whatever else listens there.`,
  );
}
