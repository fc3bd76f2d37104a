import { UsageError } from '../../base/errors.js';
import type { Ui } from '../../base/ui.js';
import { changesOf } from '../../journal/changes.js';
import type { Change, Run } from '../../journal/model.js';
import { runNamed } from '../../journal/select.js';
import { journalFiles } from '../../journal/store/files.js';
import { readRuns } from '../../journal/store/runs.js';
import type { Masker } from '../../masking/job.js';
import { maskWords } from '../../masking/masker.js';
import { type LogFlags, chooseName, existingLog } from '../chosen-log.js';
import { maskerFor } from './masking.js';

export interface OpenJournal {
  /** Its audit log's name. */
  name: string;
  runs: Run[];
  changes: Change[];
  /** Gives what masks a change, if its sandbox did not see customer data. */
  maskerOf?: (change: Change) => Masker | undefined;
}

function readJournal(name: string): OpenJournal {
  const runs = readRuns(journalFiles(name));
  return { name, runs, changes: changesOf(runs) };
}

export function lastRunOf(name: string): string {
  const { runs, changes } = readJournal(name);
  const id = runNamed('last', runs, changes);
  if (id === undefined) throw new UsageError(`--run last: no run of ${name} has written anything.`);
  return id;
}

/** The journal of a log, as it may be shown. */
export function openJournal(name: string, flags: LogFlags): OpenJournal {
  const journal = readJournal(name);
  const masked = new Set(journal.runs.filter(({ isMasked }) => isMasked).map(({ id }) => id));
  if (masked.size === 0) return journal;
  const masker = maskerFor(flags);
  const changes = journal.changes.map((change) =>
    masked.has(change.run) ? { ...change, what: maskWords(change.what, change.writes, masker) } : change,
  );
  return { ...journal, changes, maskerOf: ({ run }) => (masked.has(run) ? masker : undefined) };
}

/** The journal of the sandbox that the flags choose. */
export async function chooseJournal(flags: LogFlags, ui: Ui): Promise<OpenJournal> {
  const journal = openJournal(await chooseName(flags, 'read', ui), flags);
  // A name that was mistyped must not read as a sandbox that changed nothing.
  if (journal.runs.length === 0 && flags.name !== undefined) existingLog(journal.name);
  return journal;
}
