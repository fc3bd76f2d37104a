// A killed process can write nothing. So before long work starts, the entry for that case is put aside, and the next
// command that finds its process gone adds it to the log.
import { renameSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { attempt } from '../base/errors.js';
import { isAlive } from '../base/host/child.js';
import { readRecord, recordFiles, writeRecord } from '../base/host/records.js';
import { statePath } from '../base/host/state.js';
import type { AuditEvent } from './entry.js';

interface Pending {
  version: 1;
  event: AuditEvent;
}

const fileOf = (log: string, pid: number): string => statePath('audit-pending', log, `${pid}.json`);

/** Gives the function that takes the entry back, once the work has an entry of its own. */
export function putAside(log: string, event: AuditEvent): () => void {
  writeRecord<Pending>(fileOf(log, process.pid), { version: 1, event });
  return () => rmSync(fileOf(log, process.pid), { force: true });
}

/** Adds what killed processes have put aside for this log. */
export async function recordKilledWork(log: string): Promise<void> {
  for (const file of recordFiles(statePath('audit-pending', log))) {
    if (isAlive(Number(basename(file, '.json')))) continue;
    // Only one process wins the rename, so the entry is added once.
    const mine = fileOf(log, process.pid);
    if (attempt(() => renameSync(file, mine))) continue;
    const pending = readRecord<Pending>(mine, 1);
    const opened = await (await import('./log.js')).openLog(log);
    if (pending) await opened.append(pending.event);
    await opened.close();
    rmSync(mine);
  }
}
