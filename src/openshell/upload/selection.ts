import { type Dirent, existsSync, readdirSync, realpathSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import type { Instance } from '../../config/types.js';
import { codeOf } from '../../base/errors.js';
import { realPath } from '../../base/host/paths.js';
import { cachePath, dataPath, statePath } from '../../base/host/state.js';
import { ignoredIn, withParents } from './ignored.js';
import { contentScanner } from './secrets.js';
import { kindByName } from '../../sandbox/secret-files.js';

/** Why something stays on the host, in words for the user. */
const REASONS = {
  configuration: 'configuration, which may hold secrets',
  key: 'holds a private key or token',
  secret: 'holds a configured secret',
  history: 'git history, which may hold secrets that were removed since',
  ours: 'belongs to b2c-openshell',
  ignored: 'ignored by git',
  outside: 'a link that leaves the project',
  dangling: 'a link to something that is not copied',
  special: 'not a regular file',
  unreadable: 'cannot be read',
} as const;
export type Reason = keyof typeof REASONS;

/** Paths are relative to `root`, in sorted order. A folder that is left out whole is one entry. */
export interface UploadSelection {
  root: string;
  files: string[];
  links: { path: string; target: string }[];
  leftOut: { path: string; reason: Reason }[];
}

function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : 1;
}

/** A link comes along if what it leads to does. */
function sortLinks(paths: string[], { root, files, links, leftOut }: UploadSelection): void {
  const copied = paths.length > 0 ? withParents(files) : new Set<string>();
  for (const path of paths) {
    const real = realPath(join(root, path));
    const target = real && relative(root, real);
    if (target?.split(sep)[0] === '..') leftOut.push({ path, reason: 'outside' });
    else if (target && copied.has(target)) links.push({ path, target });
    else leftOut.push({ path, reason: 'dangling' });
  }
}

/** Which of the project's files may enter a sandbox. `otherSecrets` are any beyond B2C's, such as a coding agent's key. */
export async function selectUpload(
  instance: Pick<Instance, 'projectDirectory' | 'privateFiles' | 'knownSecrets'>,
  otherSecrets: readonly string[] = [],
): Promise<UploadSelection> {
  const root = realpathSync.native(instance.projectDirectory);
  const privateFiles = new Set(instance.privateFiles.map(realPath));
  const ourFolders = new Set([statePath(), cachePath(), dataPath(), join(root, '.openshell')].map(realPath));
  const scan = contentScanner([...instance.knownSecrets, ...otherSecrets]);
  const selection: UploadSelection = { root, files: [], links: [], leftOut: [] };
  const links: string[] = [];

  function reasonAtSight(entry: Dirent, file: string): Reason | undefined {
    if (entry.name.toLowerCase() === '.git') return 'history';
    if (ourFolders.has(file)) return 'ours';
    return kindByName(entry.name) ?? (privateFiles.has(file) ? 'configuration' : undefined);
  }

  /** Takes an entry that its name and git allow, unless it gives a reason against. */
  async function take(
    entry: Dirent,
    file: string,
    isIgnored: (file: string) => boolean,
  ): Promise<Reason | void> {
    if (entry.isDirectory()) return walk(file, existsSync(join(file, '.git')) ? undefined : isIgnored);
    const reason = entry.isFile() ? scan(file) : undefined;
    if (reason) return reason;
    (entry.isFile() ? selection.files : links).push(relative(root, file));
  }

  async function walk(folder: string, inherited?: (file: string) => boolean): Promise<void> {
    const isIgnored = inherited ?? (await ignoredIn(folder));
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const file = join(folder, entry.name);
      const isRegular = entry.isFile() || entry.isDirectory() || entry.isSymbolicLink();
      try {
        if (entry.isDirectory() && readdirSync(file).length === 0) continue;
        const reason =
          reasonAtSight(entry, file) ??
          (!isRegular ? 'special' : isIgnored(file) ? 'ignored' : await take(entry, file, isIgnored));
        if (reason) selection.leftOut.push({ path: relative(root, file), reason });
      } catch (error) {
        if (!['EACCES', 'EPERM', 'ENOENT'].includes(codeOf(error) ?? '')) throw error;
        selection.leftOut.push({ path: relative(root, file), reason: 'unreadable' });
      }
    }
  }

  await walk(root);
  sortLinks(links.sort(), selection);
  selection.files.sort();
  selection.leftOut.sort(byPath);
  return selection;
}

/** One line for each reason, naming what it keeps out. Only the ignored are cut short: they surprise no one. */
export function describeLeftOut({ leftOut }: UploadSelection): string[] {
  return Object.entries(REASONS).flatMap(([reason, words]) => {
    const paths = leftOut.filter((entry) => entry.reason === reason).map(({ path }) => path);
    const shown = reason === 'ignored' ? paths.slice(0, 10) : paths;
    const more = paths.length > shown.length ? ` and ${paths.length - shown.length} more` : '';
    return paths.length > 0 ? [`${shown.join(', ')}${more}: ${words}`] : [];
  });
}
