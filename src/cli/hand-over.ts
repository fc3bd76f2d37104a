import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { constants as os } from 'node:os';
import { isatty } from 'node:tty';
import { Failure, UsageError, messageOf } from '../base/errors.js';
import { sha256 } from '../base/host/records.js';
import { programsNamed, startProgram } from '../base/host/programs.js';

/**
 * A `b2c` on PATH may be a wrapper or another copy of this program, which would hand the command back. So each
 * hand-over notes the programs tried, after a digest of the command: a later, other command starts afresh.
 */
const TRIED = 'B2C_OPENSHELL_TRIED';

/** A terminal sends these to the child as well. */
const KEYBOARD_SIGNALS: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];
const SIGNALS: NodeJS.Signals[] = [...KEYBOARD_SIGNALS, 'SIGTERM', 'SIGHUP'];

async function runInOurPlace(program: string, args: string[], env: NodeJS.ProcessEnv): Promise<void> {
  const hasTerminal = [0, 1, 2].some((descriptor) => isatty(descriptor));
  const forward = (signal: NodeJS.Signals): void => {
    if (!hasTerminal || !KEYBOARD_SIGNALS.includes(signal)) child.kill(signal);
  };
  for (const signal of SIGNALS) process.on(signal, forward);
  const child = startProgram(program, args, { stdio: 'inherit', env });
  const [code, signal] = (await once(child, 'exit').catch((error: unknown) => {
    throw new Failure(`Cannot run ${program}: ${messageOf(error)}`);
  })) as [number, null] | [null, NodeJS.Signals];
  for (const handled of SIGNALS) process.off(handled, forward);
  process.exitCode = signal === null ? code : 128 + os.signals[signal];
  // SIGUSR1 would start Node's debugger.
  if (signal !== null && signal !== 'SIGUSR1') process.kill(process.pid, signal);
}

/** Runs a command that is not ours with the official CLI, and ends as that did. */
export async function handOver(
  args: string[],
  { typed, guess }: { typed: string; guess?: string },
): Promise<void> {
  const digest = sha256(JSON.stringify(args));
  const [noted, ...earlier] = (process.env[TRIED] ?? '').split('\n');
  const tried = [...(noted === digest ? earlier : []), realpathSync(process.argv[1] ?? '')];
  const program = programsNamed('b2c').find((file) => !tried.includes(realpathSync(file)));
  if (program === undefined) {
    const install = 'Get the official B2C CLI with: npm install --global @salesforce/b2c-cli';
    throw new UsageError(
      `"${typed}" is not a command of b2c-openshell, and there is no other b2c on PATH to hand it to. One in the project or in a node_modules is never run.`,
      `${guess === undefined ? '' : `Did you mean b2c ${guess}?\n`}${install}\nIf npm says that b2c exists, see docs/install.md in this package.`,
    );
  }
  const note = [digest, ...tried, realpathSync(program)].join('\n');
  await runInOurPlace(program, args, { ...process.env, [TRIED]: note });
}
