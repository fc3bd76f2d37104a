// What a mount cannot prevent is put right afterwards. Nothing is deleted, as it may be the user's own work.
import { chmodSync, renameSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { messageOf } from '../../base/errors.js';
import { writeAtomic } from '../../base/host/files.js';
import { entriesOf, entryAt } from '../../base/host/paths.js';
import { someOf } from '../../base/text.js';
import { harmlessConfig, readSettings, targetOf } from '../../sandbox/folders/git.js';
import { type Findings, scanAgain } from '../../sandbox/folders/scan.js';
import type { Protection } from './protection.js';

const OWNER_CAN_LIST = 0o500;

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

/** What could run a program in a repository that was made during the run. */
function armedParts(gitFolder: string, gitFolders: readonly string[]): string[] {
  const hooks = join(gitFolder, 'hooks');
  const config = join(gitFolder, 'config');
  const commondir = join(gitFolder, 'commondir');
  const worktreeConfig = join(gitFolder, 'config.worktree');
  const text = readSettings(config);
  const entry = entryAt(hooks);
  const isLinkOrLocked = entry && !(entry.isDirectory() && (entry.mode & OWNER_CAN_LIST) === OWNER_CAN_LIST);
  return [
    (isLinkOrLocked || entriesOf(hooks).some(({ name }) => !name.endsWith('.sample'))) && hooks,
    entryAt(config) && (text === '' || harmlessConfig(text) !== text) && config,
    leadsAstray(commondir, gitFolders) && commondir,
    entryAt(worktreeConfig) && worktreeConfig,
  ].filter((path) => typeof path === 'string');
}

/** Renames what would run on the host unasked, and gives the warning for it. */
export function disarm(path: string, project: string): string {
  const appeared = `${relative(project, path)} appeared during the run and could run programs on the host.`;
  try {
    const harmless = basename(path) === 'config' ? harmlessConfig(readSettings(path)) : '';
    const aside = setAside(path);
    if (harmless) writeAtomic(path, harmless);
    return `${appeared} It is now ${relative(project, aside)}: review it.`;
  } catch (error) {
    return `${appeared} Remove it; that failed here: ${messageOf(error)}`;
  }
}

/** Disarms the repositories that are new, and gives warnings. `secrets` are all secret files that there are now. */
export function sweep(protection: Protection, project: string): { warnings: string[]; secrets: string[] } {
  const after = protection.scans.map(scanAgain);
  const now = (kind: keyof Findings): string[] => after.flatMap((scan) => scan[kind]);
  const added = (kind: keyof Findings): string[] => {
    const before = protection.scans.flatMap((scan) => scan[kind]);
    const expected = new Set([...before, ...protection.reserved, ...protection.reservedFiles]);
    return now(kind).filter((path) => !expected.has(path));
  };
  const armed = [
    ...added('gitFolders').flatMap((folder) => armedParts(folder, now('gitFolders'))),
    ...added('gitPointers').filter((pointer) => leadsAstray(pointer, now('gitFolders'))),
  ];
  const warnings = armed.map((path) => disarm(path, project));
  const fresh = [
    ...added('settings'),
    ...added('secrets').filter((path) => /^(dw\.json|\.env)$/.test(basename(path))),
  ].map((path) => relative(project, path));
  if (fresh.length > 0)
    warnings.push(`New settings, which tools on the host would trust: ${someOf(fresh)}. Review them.`);
  return { warnings, secrets: now('secrets') };
}
