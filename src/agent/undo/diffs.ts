import { attempt } from '../../base/errors.js';
import { spellingsOf } from '../../base/redaction.js';
import { loadInstance } from '../../config/load.js';
import { type Diff, diffsOf } from '../../journal/diff.js';
import type { Change } from '../../journal/model.js';
import { Contents } from '../../journal/store/contents.js';
import { journalFiles } from '../../journal/store/files.js';
import type { LogFlags } from '../chosen-log.js';
import type { OpenJournal } from './journal.js';

/** Gives the diffs of a change, without passwords and, if its sandbox was masked, without personal values. */
export function differOf(journal: OpenJournal, flags: LogFlags): (change: Change) => AsyncGenerator<Diff> {
  const contents = new Contents(journalFiles(journal.name));
  // With --name, a journal can be read from a folder that has no configuration.
  const instance = attempt(() => loadInstance(flags));
  const secrets = instance instanceof Error ? [] : instance.knownSecrets.flatMap(spellingsOf);
  return (change) => diffsOf(change.writes, { contents, secrets });
}
