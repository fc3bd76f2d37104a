import { attempt } from '../../base/errors.js';
import { spellingsOf } from '../../base/redaction.js';
import { loadInstance } from '../../config/load.js';
import { type Diff, diffsOf } from '../../journal/diff.js';
import type { Change } from '../../journal/model.js';
import { Contents } from '../../journal/store/contents.js';
import { journalFiles } from '../../journal/store/files.js';
import { maskWords } from '../../masking/masker.js';
import { maskContent } from '../../proxy/stages/mask/contents.js';
import type { LogFlags } from '../chosen-log.js';
import type { OpenJournal } from './journal.js';

/** Gives the diffs of a change, without passwords and, if its sandbox was masked, without personal values. */
export function differOf(journal: OpenJournal, flags: LogFlags): (change: Change) => AsyncGenerator<Diff> {
  const contents = new Contents(journalFiles(journal.name));
  // With --name, a journal can be read from a folder that has no configuration.
  const instance = attempt(() => loadInstance(flags));
  const secrets = instance instanceof Error ? [] : instance.knownSecrets.flatMap(spellingsOf);
  return async function* (change) {
    const masker = journal.maskerOf?.(change);
    const mask = masker && ((content: Buffer, url: string) => maskContent(content, url, masker));
    for await (const diff of diffsOf(change.writes, { contents, secrets, mask }))
      yield masker ? { ...diff, name: maskWords(diff.name, change.writes, masker) } : diff;
  };
}
