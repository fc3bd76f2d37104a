// A rebase or a cherry-pick that has stopped keeps its remaining steps in git's data, and `--continue` takes them.
import { dirname, join } from 'node:path';
import { entryAt } from '../../base/host/paths.js';
import { readSettings } from '../../sandbox/folders/git.js';

/** The lines that run a command. A merge strategy with a slash in its name is a program of the checkout. */
const COMMAND_LINES = {
  'rebase-merge/git-rebase-todo': /^\s*(x|exec)\s/,
  'rebase-merge/strategy': /\//,
  'sequencer/opts': /\//,
};

interface PendingSteps {
  file: string;
  /** None for a file that git could read and we do not, such as a link. */
  lines?: string[];
  commands: string[];
}

export function pendingSteps(gitFolder: string): PendingSteps[] {
  return Object.entries(COMMAND_LINES).flatMap(([name, pattern]): PendingSteps[] => {
    const file = join(gitFolder, name);
    const entry = entryAt(file);
    if (entryAt(dirname(file))?.isSymbolicLink()) return [{ file: dirname(file), commands: [] }];
    if (!entry || (entry.isFile() && entry.size === 0)) return [];
    const text = readSettings(file);
    const lines = text === '' ? undefined : text.split('\n');
    return [{ file, lines, commands: lines?.filter((line) => pattern.test(line)) ?? [] }];
  });
}
