import { lock } from 'proper-lockfile';
import { codeOf } from '../../base/errors.js';
import { privateFolder, statePath } from '../../base/host/state.js';
import type { Ui } from '../../base/ui.js';

const LOCK_PATIENCE_SECONDS = 1800;

/** Lets one run at a time work on the sandboxes of one name. */
export async function withSandboxLock<T>(name: string, ui: Ui, work: () => Promise<T>): Promise<T> {
  const take = (seconds: number): Promise<() => Promise<void>> =>
    lock(`${privateFolder(statePath('locks'))}/${name}`, {
      realpath: false,
      retries: { retries: seconds * 5, factor: 1, minTimeout: 200 },
      onCompromised: () => ui.warn(`Another run may be working on ${name} too.`),
    });
  const release = await take(0).catch((error: unknown) => {
    if (codeOf(error) !== 'ELOCKED') throw error;
    ui.step(`Waiting for another run that works on ${name}`);
    return take(LOCK_PATIENCE_SECONDS);
  });
  try {
    return await work();
  } finally {
    await release().catch(() => undefined);
  }
}
