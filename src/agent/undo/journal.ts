import { UsageError } from '../../base/errors.js';
import type { Ui } from '../../base/ui.js';
import { changesOf } from '../../journal/changes.js';
import type { Change, Run } from '../../journal/model.js';
import { runNamed } from '../../journal/select.js';
import { journalFiles } from '../../journal/store/files.js';
import { readRuns } from '../../journal/store/runs.js';
import { type LogFlags, chooseName, existingLog } from '../chosen-log.js';

export interface OpenJournal {
  /** Its audit log's name. */
  name: string;
  runs: Run[];
  changes: Change[];
}

export function readJournal(name: string): OpenJournal {
  const runs = readRuns(journalFiles(name));
  return { name, runs, changes: changesOf(runs) };
}

export function lastRunOf(name: string): string {
  const { runs, changes } = readJournal(name);
  const id = runNamed('last', runs, changes);
  if (id === undefined) throw new UsageError(`--run last: no run of ${name} has written anything.`);
  return id;
}

/** The journal of the sandbox that the flags choose. */
export async function chooseJournal(flags: LogFlags, ui: Ui): Promise<OpenJournal> {
  const journal = readJournal(await chooseName(flags, 'read', ui));
  // A name that was mistyped must not read as a sandbox that changed nothing.
  if (journal.runs.length === 0 && flags.name !== undefined) existingLog(journal.name);
  return journal;
}
