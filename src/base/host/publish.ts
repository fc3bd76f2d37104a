// The host's side of `--publish`: ports on the host's loopback that lead into a sandbox.
import { once } from 'node:events';
import { type Server, createServer } from 'node:net';
import type { Duplex } from 'node:stream';
import { Failure, codeOf, messageOf } from '../errors.js';

/** Joins two connections. Each may end its half alone, and a fault in one closes both. */
export function splice(one: Duplex, other: Duplex): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    from.on('error', () => to.destroy()).once('close', () => to.end().resume());
    from.pipe(to);
  }
}

/** Listens on each port, and gives the function that closes all again. `connect` may throw to refuse a visitor. */
export async function publishPorts(
  ports: readonly number[],
  connect: (port: number) => Duplex | Promise<Duplex>,
): Promise<() => void> {
  const servers: Server[] = [];
  const visitors = new Set<Duplex>();
  const close = (): void => {
    for (const server of servers) server.close();
    for (const visitor of visitors) visitor.destroy();
  };
  async function admit(visitor: Duplex, port: number): Promise<void> {
    visitors.add(visitor.on('error', () => visitor.destroy()).once('close', () => visitors.delete(visitor)));
    splice(visitor, await connect(port));
  }
  for (const port of new Set(ports)) {
    // A browser may take `localhost` for either address.
    for (const host of ['127.0.0.1', '::1']) {
      const server = createServer({ allowHalfOpen: true, noDelay: true }, (visitor) => {
        admit(visitor, port).catch(() => visitor.destroy());
      });
      servers.push(server);
      try {
        await once(server.listen(port, host), 'listening');
      } catch (error) {
        const isTaken = codeOf(error) === 'EADDRINUSE';
        const lacksIpv6 = host === '::1' && !isTaken;
        if (lacksIpv6) continue;
        close();
        throw new Failure(
          `--publish ${port}: ${isTaken ? 'the port is in use on this machine' : messageOf(error)}. Nothing was run.`,
          isTaken ? 'Stop the program that has it, or choose another port.' : 'Choose a port above 1023.',
        );
      }
    }
  }
  return close;
}
