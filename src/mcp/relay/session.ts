// Joins the relay to a client's streams and a server's process, and ends them together.
import type { Readable, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { EXIT, messageOf } from '../../base/errors.js';
import type { Confined } from '../../confine/confinement.js';
import { MAX_LINE_MIB, forwardLog, readLines } from './lines.js';
import { CODES, errorReply } from './messages.js';
import { Relay, type RelayOptions } from './relay.js';

export interface Session {
  /** `problem` says why it ended, unless the client ended it. */
  ended: Promise<{ exitCode: number; problem?: string }>;
  /** Signals the server, and kills it if it stays. */
  stop(signal: NodeJS.Signals): void;
  /** Kills the server, and fails its calls with this reason. */
  giveUp(reason: string): void;
}

/** How long a server has at each step: closed input, SIGTERM, SIGKILL. */
const GRACE_MS = 1500;
/** How long, after the client's last line, the answers to it may take. */
const LAST_ANSWERS_MS = 30_000;
const START_HINT =
  'It has only what is granted: a file that it misses, even of its own code, needs --read, a host --allow-host, and a variable --env.';

/** While `to` is full, `from` is not read. */
function writer(to: Writable, from: Readable): (line: string) => void {
  to.on('drain', () => from.resume()).on('error', () => from.resume());
  return (line) => {
    if (to.writable && !to.write(`${line}\n`)) from.pause();
  };
}

export function startSession(
  server: Confined,
  { input, output }: { input: Readable; output: Writable },
  options: Omit<RelayOptions, 'toClient' | 'toServer' | 'giveUp'>,
): Session {
  const { name } = options;
  const { stdin, stdout, stderr } = server;
  if (!stdin || !stdout || !stderr) throw new Error('The server was started without pipes.');
  const later = (work: () => void): unknown => setTimeout(work, GRACE_MS).unref();
  const drained = Promise.allSettled([finished(stdout), finished(stderr)]);
  let problem: string | undefined;
  /** The client or the user wants the end. `forced` means that the server did not go when its input closed. */
  const ending = { wanted: false, forced: false, done: false };

  function terminate(signal: NodeJS.Signals): void {
    server.kill(signal);
    later(() => server.kill('SIGKILL'));
  }
  function giveUp(reason: string): void {
    if (ending.done || problem) return;
    problem = reason;
    relay.upstream.close(reason);
    stdout?.destroy();
    server.kill('SIGKILL');
  }
  async function onClientEnd(): Promise<void> {
    // Many servers drop what they are doing when their input closes.
    const deadline = Date.now() + LAST_ANSWERS_MS;
    while (relay.upstream.isOwing && Date.now() < deadline) await sleep(10);
    ending.wanted = true;
    stdin?.end();
    later(() => {
      ending.forced = true;
      terminate('SIGTERM');
    });
  }

  const toClient = writer(output, stdout);
  const relay = new Relay({ ...options, toClient, toServer: writer(stdin, input), giveUp });
  const tooLong = `a line longer than the limit of ${MAX_LINE_MIB} MiB`;
  readLines(
    input,
    (line) => relay.fromClient(line),
    () => toClient(errorReply(null, CODES.request, `Invalid request: ${tooLong}.`)),
  );
  readLines(
    stdout,
    (line) => {
      try {
        if (!problem) relay.fromServer(line);
      } catch (error) {
        giveUp(`${name} printed a message that cannot be relayed: ${messageOf(error)}.`);
      }
    },
    () => giveUp(`${name} printed ${tooLong}.`),
  );
  forwardLog(stderr);
  input.once('end', () => void onClientEnd());
  stdout.once('end', () => later(() => ending.wanted || giveUp(`${name} closed its output.`)));

  async function end(): Session['ended'] {
    const code = await server.exited;
    ending.done = true;
    await drained;
    const failedToStart = code !== 0 && !relay.upstream.hasSpoken;
    const exit = `${name} exited with code ${code}.${failedToStart ? ` ${START_HINT}` : ''}`;
    relay.upstream.close(exit);
    await relay.settled();
    input.destroy();
    if (problem) return { exitCode: EXIT.failed, problem };
    return { exitCode: ending.forced ? EXIT.ok : code, problem: ending.wanted ? undefined : exit };
  }
  return {
    ended: end(),
    giveUp,
    stop(signal) {
      ending.wanted = true;
      terminate(signal);
    },
  };
}
