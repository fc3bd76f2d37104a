import { type FSWatcher, watch } from 'node:fs';
import { dirname } from 'node:path';
import { entryAt } from '../../base/host/paths.js';

/** For where the kernel sends no events: a network drive, or a user who is out of watches. */
const POLL_MS = 200;

function identity(path: string): string {
  const entry = entryAt(path);
  // A mount keeps a file's number from being used again, but nothing does so for a link.
  return entry ? `${entry.dev} ${entry.ino} ${entry.isSymbolicLink() ? entry.ctimeMs : ''}` : '';
}

/**
 * Notices when one of these paths is replaced, removed or created. A mount protects a file, not its name:
 * an editor that saves by renaming takes the protection away.
 */
export class PathWatch {
  readonly #known: Map<string, string>;
  #watchers: FSWatcher[] = [];
  #timer?: NodeJS.Timeout;

  constructor(paths: readonly string[]) {
    this.#known = new Map(paths.map((path) => [path, identity(path)]));
  }

  changed(): string[] {
    return [...this.#known].filter(([path, before]) => identity(path) !== before).map(([path]) => path);
  }

  /** Calls back once, also for what has changed since construction. */
  start(onChange: (path: string) => void): void {
    const check = (): void => {
      const [path] = this.changed();
      if (path === undefined) return;
      onChange(path);
      this.stop();
    };
    this.#timer = setInterval(check, POLL_MS);
    this.#watchers = [...new Set([...this.#known.keys()].map((path) => dirname(path)))].flatMap((folder) => {
      try {
        return [watch(folder, (event) => event === 'rename' && check()).on('error', check)];
      } catch {
        return [];
      }
    });
    check();
  }

  stop(): void {
    clearInterval(this.#timer);
    for (const watcher of this.#watchers) watcher.close();
  }
}
