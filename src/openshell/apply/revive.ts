// A sandbox in `Error`, or in a phase that we do not know, may hold work. It is brought back, never replaced unasked.
import { Failure } from '../../base/errors.js';
import type { Sandbox } from '../gateway/client.js';
import { describePhase, isStopped } from '../gateway/phases.js';
import type { Step } from '../plan/step.js';
import { GatewaySteps } from '../plan/steps.js';
import { type Runner, runStep } from './run-step.js';

/** Starts a sandbox that is not ready, and gives the steps that it took. */
export async function revive(sandbox: Sandbox, runner: Runner): Promise<Step[]> {
  const { client } = runner;
  const { name, phase } = sandbox;
  const commands = new GatewaySteps(name, client.place);
  // After a failure of Docker or the gateway, OpenShell starts a sandbox only once it was stopped.
  const steps = [...(phase === 'Error' && !isStopped(sandbox) ? [commands.stop()] : []), commands.start()];
  try {
    // A sandbox that timed out refuses to stop, and starts all the same.
    for (const step of steps.slice(0, -1)) await runStep(step, runner).catch(() => undefined);
    await runStep(commands.start(), runner);
    return steps;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const lastResort =
      phase === 'Error' ? ' Only if its files can go, rebuild it: run its setup again with --recreate.' : '';
    throw new Failure(
      `The sandbox ${name} is in ${describePhase(sandbox)}, and did not start. It was kept, with its files.\n${error.message}`,
      `See why with \`${client.commandLine('logs', name)}\`, mend the cause, and run this again.${lastResort}`,
    );
  }
}
