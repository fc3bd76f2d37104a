// What the phase of a sandbox means for us.
import type { Sandbox } from './client.js';

/** Whether `sandbox start` brings it back with its files. Leaving the shell of `sandbox connect` is enough to get here. */
export function isStopped({ phase, conditions }: Sandbox): boolean {
  const shellFailed = conditions?.some(({ reason }) => reason === 'MainProcessFailed') ?? false;
  return phase === 'Stopped' || phase === 'Completed' || (phase === 'Error' && shellFailed);
}

export function isUsable(sandbox: Sandbox): boolean {
  return sandbox.phase === 'Ready' || isStopped(sandbox);
}

/** The phase, with what the gateway says is amiss. */
export function describePhase({ phase, conditions }: Sandbox): string {
  const said = conditions?.flatMap(({ status, message }) => (status !== 'True' && message ? message : []));
  return `the phase ${phase}${said?.length ? ` (${said.join('; ')})` : ''}`;
}
