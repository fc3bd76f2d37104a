import { Failure } from '../../base/errors.js';
import type { Confined } from '../../confine/confinement.js';
import { withoutUrlLogins } from '../../base/redaction.js';

const PATIENCE_MINUTES = 15;

/** Waits for a step of an install. If it fails, so does this, with the end of what the step printed. */
export async function finish(step: Confined, what: string, hint?: () => string | undefined): Promise<void> {
  let said = '';
  step.stdin?.end();
  for (const stream of [step.stdout, step.stderr]) {
    stream?.setEncoding('utf8').on('data', (chunk: string) => (said = (said + chunk).slice(-4000)));
  }
  const timer = setTimeout(() => {
    said += `\nIt was stopped after ${PATIENCE_MINUTES} minutes.`;
    step.kill('SIGKILL');
  }, PATIENCE_MINUTES * 60_000);
  const code = await step.exited.finally(() => clearTimeout(timer));
  if (code === 0) return;
  const lines = withoutUrlLogins(said)
    .split('\n')
    .filter((line) => line.trim());
  throw new Failure([`${what} failed with exit code ${code}:`, ...lines.slice(-12)].join('\n'), hint?.());
}
