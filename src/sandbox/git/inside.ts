// The settings that git has in the sandbox: the user's own, and those that keep hidden files out of commits.
import { writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import { writeAtomic } from '../../base/host/files.js';
import { realPath } from '../../base/host/paths.js';
import { readSettings } from '../folders/git.js';
import type { IndexEntry } from './index-entries.js';
import { type Settings, isPreference, settingsText } from './settings.js';

/** A checkout in the work area, with those of its paths that the command cannot change. */
export interface Checkout {
  workTree: string;
  gitFolder: string;
  /** Git ignores these, so that `add`, `clean` and `stash` pass them by. */
  folders: string[];
  /** Ignored too. Whatever such a file appears to hold, git stores it as the index has it, or not at all. */
  files: string[];
  tracked: Map<string, IndexEntry>;
}

const KEEP_FILTER: [string, string[]][] = [
  [
    'filter.b2c-openshell.clean',
    [
      'git cat-file blob :0:%f 2>/dev/null || { echo "The sandbox hides or protects" %f", so git cannot add it." >&2; exit 1; }',
    ],
  ],
  ['filter.b2c-openshell.smudge', ['cat']],
  ['filter.b2c-openshell.required', ['true']],
];

/** An alias that runs a shell or gives git options can hold a token. */
function comesAlong([key, values]: [string, string[]]): boolean {
  if (key.startsWith('alias.')) return values.every((value) => /^\w/.test(value) && !value.includes('://'));
  return isPreference(key) || /^(filter\.lfs\.\w+|safe\.directory)$/.test(key);
}

/** The user's global ignore or attributes file. */
function usersFile(settings: Settings, key: string, name: string): string {
  const fallback = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git', name);
  const path =
    settings
      .get(key)
      ?.at(-1)
      ?.replace(/^~(?=\/)/, homedir()) ?? fallback;
  return readSettings(realPath(path) ?? path);
}

const literal = (path: string): string => path.replace(/[\\*?[\] ]/g, '\\$&').replace(/[\r\n]/g, '?');

/** A tracked file that is hidden gets the size and time of the real one, so that git sees no change. */
export function disguised<T extends { content?: string }>(
  file: T,
  entry: IndexEntry | undefined,
): T & { modified?: number } {
  if (!entry || file.content === undefined) return file;
  // An empty object takes the place of JSON that is too long for that.
  const isTooLong = Buffer.byteLength(file.content) > entry.size && file.content.startsWith('{');
  const content = isTooLong ? '{}' : file.content;
  const padding = '\n'.repeat(Math.max(0, entry.size - Buffer.byteLength(content)));
  return { ...file, content: content + padding, modified: entry.modified };
}

/** Writes git's settings into `folder`. `env` makes git read them, and `update` follows a change of `checkouts`. */
export function settingsInside(
  folder: string,
  user: Settings,
  checkouts: readonly Checkout[],
): { env: Record<string, string>; update(): void } {
  const ignored = usersFile(user, 'core.excludesfile', 'ignore');
  const attributes = usersFile(user, 'core.attributesfile', 'attributes');
  const pathsFor = (name: string): Settings =>
    new Map([
      ['core.excludesfile', [join(folder, `${name}.ignore`)]],
      ['core.attributesfile', [join(folder, `${name}.attributes`)]],
    ]);
  const general: Settings = new Map([...[...user].filter(comesAlong), ...pathsFor('user'), ...KEEP_FILTER]);
  if (ignored) writeFileSync(join(folder, 'user.ignore'), ignored);
  if (attributes) writeFileSync(join(folder, 'user.attributes'), attributes);

  for (const [index, { gitFolder, files, tracked }] of checkouts.entries()) {
    const own = pathsFor(String(index));
    // A disguise cannot have the real file's inode.
    if (files.some((file) => tracked.has(file)))
      own.set('core.checkstat', ['minimal']).set('core.trustctime', ['false']);
    writeFileSync(join(folder, `${index}.settings`), settingsText(own));
    general.set(`includeIf.gitdir:${literal(gitFolder)}.path`, [join(folder, `${index}.settings`)]);
  }
  writeFileSync(join(folder, 'settings'), settingsText(general));

  function update(): void {
    for (const [index, { workTree, folders, files }] of checkouts.entries()) {
      const pattern = (path: string): string => `/${literal(relative(workTree, path))}`;
      const kept = files.map((file) => `"${pattern(file).replace(/["\\]/g, '\\$&')}" filter=b2c-openshell`);
      writeAtomic(
        join(folder, `${index}.ignore`),
        [ignored, ...[...folders, ...files].map(pattern), ''].join('\n'),
      );
      writeAtomic(join(folder, `${index}.attributes`), [attributes, ...kept, ''].join('\n'));
    }
  }
  update();
  // As the system's settings, they leave `git config --global` free to use the sandbox's home.
  return { env: { GIT_CONFIG_SYSTEM: join(folder, 'settings') }, update };
}
