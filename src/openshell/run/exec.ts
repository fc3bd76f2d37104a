// Runs one command in a sandbox, as a shell would run it here: with its terminal, its signals and its exit code.
import { randomBytes } from 'node:crypto';
import { exitCodeOf, saveTerminal } from '../../base/host/child.js';
import { forwardSignals, haltIfStopping } from '../../base/host/ending.js';
import { shellQuote } from '../../base/text.js';
import { PROJECT_INSIDE } from '../wanted/wanted.js';
import type { Session } from './session.js';

// In these scripts, $0 is a file in the sandbox. It holds the variables at first, and then the command's process group.
const PREPARE = `. "$0" && : >"$0" || exit 125; cd ${PROJECT_INSIDE} 2>/dev/null`;
const FINISH = 'code=$?; rm -f "$0"; exit $code';
const WITH_TERMINAL = `${PREPARE}; echo $$ >"$0"; trap : INT QUIT; "$@"; ${FINISH}`;
const WITHOUT_TERMINAL = `${PREPARE}; set -m; "$@" & set +m; echo $! >"$0"; wait $! 2>/dev/null; ${FINISH}`;
const SEND_SIGNAL = 'read -r group <"$0" && kill -s "$1" -- "-$group"';

export interface Command {
  words: readonly string[];
  /** These stand in no argument list, here or inside. */
  env: Record<string, string>;
  /** Kills the command. */
  signal?: AbortSignal;
}

/** Gives the command's exit code. It runs in the uploaded project, if there is one. */
export async function execute(
  { client, sandbox }: Session,
  { words, env, signal }: Command,
): Promise<number> {
  const file = `/tmp/.b2c-run-${randomBytes(8).toString('hex')}`;
  const exports = Object.entries(env).map(([name, value]) => `export ${name}=${shellQuote(value)}\n`);
  await client.probe(sandbox.name, ['bash', '-c', 'umask 077; cat >"$0"', file], { input: exports.join('') });
  await haltIfStopping();
  signal?.throwIfAborted();

  const hasTerminal = Boolean(process.stdin.isTTY && process.stdout.isTTY);
  const restoreTerminal = hasTerminal ? saveTerminal() : undefined;
  const script = hasTerminal ? WITH_TERMINAL : WITHOUT_TERMINAL;
  const exec = ['sandbox', 'exec', '-n', sandbox.name, hasTerminal ? '--tty' : '--no-tty'];
  // The command goes on inside if `openshell` is ended. So that is kept from Ctrl-C, and signals are sent inside.
  const child = client.start([...exec, '--', 'bash', '-c', script, file, ...words], {
    stdio: 'inherit',
    detached: !hasTerminal,
  });
  const send = (name: NodeJS.Signals): void =>
    void client
      .probe(sandbox.name, ['bash', '-c', SEND_SIGNAL, file, name.slice('SIG'.length)])
      .catch(() => child.kill(name));
  let hasAsked = false;
  const forward = (name: NodeJS.Signals): void => {
    send(hasAsked ? 'SIGKILL' : name);
    hasAsked = true;
  };
  const kill = (): void => send('SIGKILL');

  const stopForwarding = forwardSignals(forward);
  signal?.addEventListener('abort', kill);
  try {
    return await exitCodeOf(child);
  } finally {
    stopForwarding();
    signal?.removeEventListener('abort', kill);
    restoreTerminal?.();
  }
}
