import { openLog } from '../../audit/log.js';
import { messageOf } from '../../base/errors.js';
import { sha256 } from '../../base/host/records.js';
import { userName } from '../../base/host/user.js';
import type { Step } from '../plan/step.js';
import type { Wanted } from '../wanted/wanted.js';
import { whenStopped } from '../../base/host/ending.js';
import type { AuditEvent } from '../../audit/entry.js';
import { putAside, recordKilledWork } from '../../audit/pending.js';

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
export async function recordWork<T>(
  logName: string,
  action: string,
  params: object,
  work: () => Promise<T>,
): Promise<T> {
  await recordKilledWork(logName);
  const log = await openLog(logName);
  const [user, started] = [userName(), Date.now()];
  const entry = (problem?: string): AuditEvent => ({
    timestamp_ms: started,
    source: 'setup',
    actor: user,
    action,
    params_json: JSON.stringify({ user, ...params }),
    duration_ms: Date.now() - started,
    outcome: problem === undefined ? 'success' : 'error',
    outcome_detail: problem ?? null,
  });
  const takeBack = putAside(logName, entry('Killed before it had finished'));
  let ending: Promise<void> | undefined;
  const recordEnd = (problem?: string): Promise<void> =>
    (ending ??= log.append(entry(problem)).then(takeBack));

  const callOff = whenStopped(() => recordEnd('Interrupted'));
  try {
    const result = await work();
    await recordEnd();
    return result;
  } catch (error) {
    await recordEnd(messageOf(error).split('\n')[0]);
    throw error;
  } finally {
    await log.close();
    callOff();
  }
}
