import { basename, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sha256 } from '../../base/host/records.js';
import { someOf } from '../../base/text.js';
import type { Ui } from '../../base/ui.js';
import { secretsInHistory } from '../../sandbox/folders/git.js';
import { isSample } from '../../sandbox/secret-files.js';
import type { Memory } from './memory.js';

/** A long history delays the end of a run by no more than this, counted from its start. */
const PATIENCE_MS = 300;

/** Warns of secret files in the history, which is searched once for each state. Gives the function that ends the search. */
export function warnOfHistory(
  { root, tips, files, tracked }: { root: string } & Record<'tips' | 'files' | 'tracked', readonly string[]>,
  memory: Memory,
  ui: Ui,
): () => Promise<void> {
  // One that is only staged is in git's data too.
  const staged = tracked.filter((file) => !isSample(basename(file))).map((file) => relative(root, file));
  const warn = (committed: readonly string[]): void => {
    const found = [...new Set([...committed, ...staged])];
    if (found.length === 0) return;
    ui.warn(
      `The git history holds ${someOf(found)}, and the command can read it there.\nReplace any secret that was ever committed.`,
    );
  };
  const searched = sha256(JSON.stringify([tips, files]));
  if (memory.history?.searched === searched) {
    warn(memory.history.files);
    return () => Promise.resolve();
  }
  const controller = new AbortController();
  const search = secretsInHistory(root, files, controller.signal).then((found) => {
    if (!controller.signal.aborted) memory.history = { searched, files: found };
    warn(found);
  });
  const patience = sleep(PATIENCE_MS, undefined, { ref: false });
  return () => Promise.race([search, patience]).finally(() => controller.abort());
}
