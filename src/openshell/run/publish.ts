// `--publish` under OpenShell: its own forwarding leads into the sandbox, from a port that the system chooses.
import type { ChildProcess } from 'node:child_process';
import { connect } from 'node:net';
import { Failure } from '../../base/errors.js';
import { atExit } from '../../base/host/ending.js';
import { publishPorts } from '../../base/host/publish.js';
import type { Session } from './session.js';

/** Resolves with the local port once `openshell` has said which it is. */
function localPortOf(forwarder: ChildProcess, port: number): Promise<number> {
  let said = '';
  return new Promise((resolve, reject) => {
    const read = (text: string): void => {
      said = (said + text).slice(-2000);
      const [, local] = /127\.0\.0\.1:(\d+) /.exec(said) ?? [];
      if (local) resolve(Number(local));
    };
    for (const stream of [forwarder.stdout, forwarder.stderr]) stream?.setEncoding('utf8').on('data', read);
    forwarder.on('error', reject).on('close', () => {
      reject(new Failure(`--publish ${port}: OpenShell cannot forward it. Nothing was run.\n${said.trim()}`));
    });
  });
}

/** Opens the sandbox's ports on this machine's loopback during some work. */
export async function whilePublishing<T>(
  { client, sandbox }: Session,
  ports: readonly number[],
  work: () => Promise<T>,
): Promise<T> {
  const forwarders: ChildProcess[] = [];
  const forward = async (port: number): Promise<[number, number]> => {
    const target = ['--target-host', 'localhost', '--target-port', String(port)];
    // Detached, so that a Ctrl-C that the command survives does not end it.
    const forwarder = client.start(
      ['forward', 'service', sandbox.name, ...target, '--local', '127.0.0.1:0'],
      { detached: true },
    );
    forwarders.push(forwarder);
    return [port, await localPortOf(forwarder, port)];
  };
  const endForwarders = (): void => forwarders.forEach((forwarder) => forwarder.kill());
  const callOff = atExit(endForwarders);
  try {
    const local = new Map(await Promise.all([...new Set(ports)].map(forward)));
    const unpublish = await publishPorts(ports, (port) =>
      connect({ host: '127.0.0.1', port: local.get(port) ?? 0, allowHalfOpen: true, noDelay: true }),
    );
    return await work().finally(unpublish);
  } finally {
    endForwarders();
    callOff();
  }
}
