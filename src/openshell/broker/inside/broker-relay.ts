// Runs in a brokered sandbox as the parent of the command, and is its HTTP proxy. Connections to B2C go to the
// broker on the host, and all others to OpenShell as they would have. It guards nothing: the sandbox has no other way.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { type IncomingMessage, type ServerResponse, createServer, request } from 'node:http';
import { type AddressInfo, type Socket, connect } from 'node:net';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { proxyVariables } from '../../../base/address.js';
import type { RelaySettings } from '../broker.js';

const { B2C_BROKER_SETTINGS = '{}', ...inherited } = process.env;
const settings = JSON.parse(B2C_BROKER_SETTINGS) as RelaySettings;
/** Early releases of OpenShell name their proxy here. Later ones catch each connection themselves. */
const openshell = inherited.HTTPS_PROXY ? new URL(inherited.HTTPS_PROXY) : undefined;
/** OpenShell hashes a program at its first connection, which for Node can take half a minute on a slow machine. */
const PATIENCE_MS = 60_000;
const NO_BROKER = 'The b2c broker does not answer. On the host, run: b2c agent run --backend openshell';

async function dial({ hostname, port }: URL): Promise<Socket> {
  const socket = connect({
    host: hostname.replace(/^\[|\]$/g, ''),
    port: Number(port || 80),
    noDelay: true,
    allowHalfOpen: true,
  });
  const timer = setTimeout(() => socket.destroy(new Error('no connection came about')), PATIENCE_MS);
  await once(
    socket.on('error', () => socket.destroy()),
    'connect',
  ).finally(() => clearTimeout(timer));
  return socket;
}

/** Sends a greeting, and gives the answer. Nothing else is under way until it has come. */
function greet(socket: Socket, greeting: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error('no answer came within a minute')), PATIENCE_MS);
    const fail = (): void => {
      clearTimeout(timer);
      reject(new Error('the connection was closed'));
    };
    socket.once('end', fail).once('close', fail);
    socket.once('data', (answer: Buffer) => {
      clearTimeout(timer);
      socket.pause();
      resolve(answer.toString());
    });
    socket.resume().write(greeting);
  });
}

async function toBroker(): Promise<Socket> {
  const socket = await dial(openshell ?? new URL(`http://${settings.broker}`));
  try {
    const opened =
      openshell &&
      (await greet(socket, `CONNECT ${settings.broker} HTTP/1.1\r\nHost: ${settings.broker}\r\n\r\n`));
    if (opened !== undefined && !/^\S+ 200 /.test(opened))
      throw new Error(`OpenShell answered ${opened.split('\r\n')[0]}`);
    await greet(socket, settings.token);
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

/** The next step towards a host, and whether a proxy stands there. */
async function nextHop(url: URL): Promise<{ socket: Socket; isProxy: boolean }> {
  if (!settings.hosts.includes(url.hostname))
    return { socket: await dial(openshell ?? url), isProxy: openshell !== undefined };
  return { socket: await toBroker().catch(() => Promise.reject(new Error(NO_BROKER))), isProxy: true };
}

async function tunnel({ url: target = '' }: IncomingMessage, client: Socket, head: Buffer): Promise<void> {
  const { socket, isProxy } = await nextHop(new URL(`http://${target}`));
  if (isProxy) socket.write(`CONNECT ${target} HTTP/1.1\r\nHost: ${target}\r\n\r\n`);
  else client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
  socket.write(head);
  pipeline(client, socket, client, () => socket.destroy());
}

async function forward(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
  const { method, url: target = '', headers } = incoming;
  const url = new URL(target);
  const { socket, isProxy } = await nextHop(url);
  if (response.destroyed) return void socket.destroy();
  response.once('close', () => socket.destroy());
  const path = isProxy ? target : url.pathname + url.search;
  const outgoing = request({ method, path, headers, createConnection: () => socket.resume() });
  const [reply] = (await once(incoming.pipe(outgoing.on('error', () => undefined)), 'response')) as [
    IncomingMessage,
  ];
  pipeline(reply, response.writeHead(reply.statusCode ?? 502, reply.headers), () => undefined);
}

/** Writes the run's files, and gives the variables that name them. */
function writeFiles(): Record<string, string> {
  const folder = mkdtempSync(join(tmpdir(), '.b2c-broker-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  const [files, variables] = [{ ...settings.files }, { ...settings.fileVariables }];
  // Clients must trust the broker's authority besides OpenShell's, so each variable gets a file with both.
  for (const name of settings.caVariables) {
    const before = inherited[name] ?? inherited.SSL_CERT_FILE ?? '';
    files[name] = `${existsSync(before) ? readFileSync(before, 'utf8') : ''}\n${settings.certificate}`;
    variables[name] = name;
  }
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return Object.fromEntries(Object.entries(variables).map(([name, file]) => [name, join(folder, file)]));
}

function fail(code: number, message: string): never {
  process.stderr.write(`Error: ${message}\n`);
  process.exit(code);
}

async function main([program = '', ...args]: string[]): Promise<void> {
  (
    await toBroker().catch((error: Error) =>
      fail(125, `The sandbox cannot reach the broker: ${error.message}.\n${settings.advice}`),
    )
  ).destroy();

  const server = createServer({ requestTimeout: 0 }, (incoming, response) => {
    forward(incoming, response).catch((error: Error) => response.writeHead(502).end(`${error.message}\n`));
  }).on('connect', (incoming: IncomingMessage, client: Socket, head: Buffer) => {
    client.on('error', () => client.destroy());
    // Of a refused tunnel, clients show at most the status line.
    tunnel(incoming, client, head).catch((error: Error) =>
      client.end(`HTTP/1.1 502 ${error.message}\r\n\r\n`),
    );
  });
  await once(server.listen({ host: '127.0.0.1', port: 0, backlog: 1024 }), 'listening');

  const env = {
    ...inherited,
    ...proxyVariables((server.address() as AddressInfo).port),
    ...writeFiles(),
    ALL_PROXY: undefined,
    B2C_BROKER_RELAY: undefined,
  };
  // A signal goes to the whole process group. It is for the command, which may need the network to wind up.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT']) process.on(signal, () => undefined);
  spawn(program, args, { env, stdio: 'inherit' })
    .on('error', () => fail(127, `${program}: command not found in the sandbox.`))
    .on('exit', (code, signal) => process.exit(code ?? 128 + constants.signals[signal ?? 'SIGKILL']));
}

void main(process.argv.slice(1));
