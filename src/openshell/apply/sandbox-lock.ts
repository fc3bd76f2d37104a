import { withLock } from '../../base/host/lock.js';
import { statePath } from '../../base/host/state.js';
import type { Ui } from '../../base/ui.js';

const PATIENCE_MS = 30 * 60_000;

/** Lets one run at a time work on the sandboxes of one name. */
export function withSandboxLock<T>(name: string, ui: Ui, work: () => Promise<T>): Promise<T> {
  return withLock(statePath('locks', name), work, {
    patienceMs: PATIENCE_MS,
    onWait: () => ui.step(`Waiting for another run that works on ${name}`),
  });
}
