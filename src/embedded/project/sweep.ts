// What a mount cannot prevent is put right afterwards. Nothing is deleted, as it may be the user's own work.
import { chmodSync, renameSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { messageOf } from '../../base/errors.js';
import { writeAtomic } from '../../base/host/files.js';
import { entriesOf, entryAt, foldersAbove, isWithin, realPath } from '../../base/host/paths.js';
import { someOf } from '../../base/text.js';
import { harmlessConfig, readSettings, targetOf, workTreeOf } from '../../sandbox/folders/git.js';
import type { Findings } from '../../sandbox/folders/scan.js';
import { alteredPrograms } from '../git/new-checkouts.js';
import { pendingSteps } from '../git/pending-steps.js';
import type { Protection } from './protection.js';
import { searchAgain } from './search-again.js';

const OWNER_CAN_LIST = 0o500;

interface Armed {
  path: string;
  /** What to leave in its place. */
  harmless?: string;
}

function setAside(path: string): string {
  let aside = `${path}.untrusted`;
  for (let attempt = 2; entryAt(aside); attempt++) aside = `${path}.untrusted-${attempt}`;
  chmodSync(dirname(path), (entryAt(dirname(path))?.mode ?? 0) | 0o700);
  renameSync(path, aside);
  return aside;
}

/** Whether a `.git` or `commondir` file leads anywhere but to one of these repositories. */
function leadsAstray(pointer: string, gitFolders: readonly string[]): boolean {
  return entryAt(pointer) !== undefined && !gitFolders.includes(targetOf(pointer) ?? '');
}

/** The settings of a new repository without those that run a program, or make a checkout write outside `areas`. */
function disarmedConfig(gitFolder: string, areas: readonly string[]): string {
  const text = harmlessConfig(readSettings(join(gitFolder, 'config')));
  const named = text.match(/^\s*worktree = .*\n?/gim) ?? [];
  const workTree = realPath(workTreeOf(gitFolder)) ?? workTreeOf(gitFolder);
  const staysInside = named.length === 1 && areas.some((area) => isWithin(workTree, area));
  return staysInside ? text : named.reduce((rest, line) => rest.replace(line, ''), text);
}

/** What could run a program in a repository that was made during the run. */
function armedParts(gitFolder: string, gitFolders: readonly string[], areas: readonly string[]): Armed[] {
  const hooks = join(gitFolder, 'hooks');
  const config = join(gitFolder, 'config');
  const commondir = join(gitFolder, 'commondir');
  const worktreeConfig = join(gitFolder, 'config.worktree');
  const text = readSettings(config);
  const entry = entryAt(hooks);
  const isLinkOrLocked = entry && !(entry.isDirectory() && (entry.mode & OWNER_CAN_LIST) === OWNER_CAN_LIST);
  const harmless = disarmedConfig(gitFolder, areas);
  return [
    (isLinkOrLocked || entriesOf(hooks).some(({ name }) => !name.endsWith('.sample'))) && hooks,
    entryAt(config) && (text === '' || harmless !== text) && config,
    leadsAstray(commondir, gitFolders) && commondir,
    entryAt(worktreeConfig) && worktreeConfig,
  ].flatMap((path) => (path ? [{ path, harmless: path === config ? harmless : '' }] : []));
}

/** The steps that an unfinished rebase has gained, and that would run a command when the user continues it. */
function armedSteps(gitFolder: string, { pendingCommands }: Protection): Armed[] {
  return pendingSteps(gitFolder).flatMap(({ file, lines, commands }) => {
    const added = new Set(commands.filter((command) => !pendingCommands.includes(command)));
    if (lines && added.size === 0) return [];
    return [{ path: file, harmless: lines?.filter((line) => !added.has(line)).join('\n') }];
  });
}

/** Renames what would run on the host unasked, and gives the warning for it. */
export function disarm(armed: string, project: string, harmless = ''): string {
  // A link on the way is the command's doing, and may lead to the user's own files.
  const path = foldersAbove(armed).findLast((folder) => entryAt(folder)?.isSymbolicLink()) ?? armed;
  const appeared = `${relative(project, path)} appeared during the run and could run programs on the host.`;
  try {
    const aside = setAside(path);
    if (harmless) writeAtomic(path, harmless);
    return `${appeared} It is now ${relative(project, aside)}: review it.`;
  } catch (error) {
    return `${appeared} Remove it; that failed here: ${messageOf(error)}`;
  }
}

/** Disarms the repositories that are new, and gives warnings. `secrets` are all secret files that there are now. */
export function sweep(protection: Protection, project: string): { warnings: string[]; secrets: string[] } {
  const after = searchAgain(protection.scans);
  const areas = after.map(({ folder }) => folder);
  const now = (kind: keyof Findings): string[] => after.flatMap((scan) => scan[kind]);
  const added = (kind: keyof Findings): string[] => {
    const before = protection.scans.flatMap((scan) => scan[kind]);
    const expected = new Set([...before, ...protection.reserved, ...protection.reservedFiles]);
    return now(kind).filter((path) => !expected.has(path));
  };
  const newCheckouts = [...added('gitFolders'), ...added('gitPointers')].filter(
    (path) =>
      basename(path) === '.git' &&
      !leadsAstray(entryAt(path)?.isDirectory() ? join(path, 'commondir') : path, now('gitFolders')),
  );
  const armed: Armed[] = [
    ...newCheckouts.flatMap(alteredPrograms).map((path) => ({ path })),
    ...added('gitFolders').flatMap((folder) => armedParts(folder, now('gitFolders'), areas)),
    ...now('gitFolders').flatMap((folder) => armedSteps(folder, protection)),
    ...added('gitPointers')
      .filter((pointer) => leadsAstray(pointer, now('gitFolders')))
      .map((path) => ({ path })),
  ];
  const warnings = armed.map(({ path, harmless }) => disarm(path, project, harmless));
  const fresh = [
    ...added('settings'),
    ...added('secrets').filter((path) => /^(dw\.json|\.env)$/.test(basename(path))),
  ].map((path) => relative(project, path));
  if (fresh.length > 0)
    warnings.push(`New settings, which tools on the host would trust: ${someOf(fresh)}. Review them.`);
  return { warnings, secrets: now('secrets') };
}
