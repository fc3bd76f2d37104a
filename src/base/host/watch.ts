import { watch } from 'node:fs';
import { dirname, join } from 'node:path';
import { unlessThrown } from '../errors.js';
import { entryAt } from './paths.js';

/** For where the kernel sends no events: a network drive, or a user who is out of watches. */
const POLL_MS = 200;

/** Changes when a path is replaced, removed or created, but not when it is written to. */
export function identityOf(path: string): string {
  const entry = entryAt(path);
  if (!entry) return '';
  // A file's number is soon used again.
  return `${entry.dev} ${entry.ino} ${entry.birthtimeMs} ${entry.isSymbolicLink() ? entry.ctimeMs : ''}`;
}

/** Reports what happens to these paths and to their neighbours. Gives the function that stops. */
export function watchAround(
  paths: readonly string[],
  onEvent: (path: string, event: 'rename' | 'change') => void,
  onPoll: () => void,
): () => void {
  const timer = setInterval(onPoll, POLL_MS);
  const watchers = [...new Set(paths.map((path) => dirname(path)))].map((folder) =>
    unlessThrown(() =>
      watch(folder, (event, name) => name && onEvent(join(folder, name), event)).on('error', onPoll),
    ),
  );
  return () => {
    clearInterval(timer);
    for (const watcher of watchers) watcher?.close();
  };
}
