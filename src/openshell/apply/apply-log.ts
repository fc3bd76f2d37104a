import { openLog } from '../../audit/log.js';
import { EXIT, messageOf } from '../../base/errors.js';
import { sha256 } from '../../base/host/records.js';
import { userName } from '../gateway/labels.js';
import type { Step } from '../plan/steps.js';
import type { Wanted } from '../wanted.js';

/** Notes how an apply ended in the sandbox's audit log. A log that cannot be opened stops the work before it starts. */
export function recordApply(
  log: string,
  wanted: Wanted,
  steps: Step[],
  work: () => Promise<void>,
): Promise<void> {
  const { level, policy, image } = wanted;
  const params = {
    ...{ level, policy_sha256: sha256(policy.text), edited: policy.edited, image: image.reference },
    steps: steps.map(({ kind, subject }) => `${kind} ${subject}`),
  };
  return recordWork(log, 'setup openshell', params, work);
}

/** The same for any command that changes a sandbox. */
export async function recordWork(
  logName: string,
  action: string,
  params: object,
  work: () => Promise<void>,
): Promise<void> {
  const log = await openLog(logName);
  const [user, started] = [userName(), Date.now()];
  let recorded: Promise<void> | undefined;
  const record = (problem?: string): Promise<void> =>
    (recorded ??= log.append({
      timestamp_ms: started,
      source: 'setup',
      actor: user,
      action,
      params_json: JSON.stringify({ user, ...params }),
      duration_ms: Date.now() - started,
      outcome: problem === undefined ? 'success' : 'error',
      outcome_detail: problem ?? null,
    }));
  // The exit waits one turn, so that every sandbox of the run gets its entry.
  const exit = (): void => void setImmediate(() => process.exit(EXIT.interrupted));
  const interrupted = (): void => void record('Interrupted').then(exit, exit);

  process.on('SIGINT', interrupted);
  try {
    await work();
    await record();
  } catch (error) {
    await record(messageOf(error).split('\n')[0]);
    throw error;
  } finally {
    process.off('SIGINT', interrupted);
    await log.close();
  }
}
