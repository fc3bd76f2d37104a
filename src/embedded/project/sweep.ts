// What a mount cannot prevent is put right after the run. Nothing is deleted, as it may be the user's own work.
import { chmodSync, renameSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { messageOf } from '../../base/errors.js';
import { writeAtomic } from '../../base/host/files.js';
import { entriesOf, entryAt, realPath } from '../../base/host/paths.js';
import { harmlessConfig, readSettings } from '../../sandbox/folders/git.js';
import type { Protection } from './protection.js';
import { type Scan, scanProject } from '../../sandbox/folders/scan.js';

const OWNER_CAN_LIST = 0o500;

function setAside(path: string): string {
  let aside = `${path}.untrusted`;
  for (let attempt = 2; entryAt(aside); attempt++) aside = `${path}.untrusted-${attempt}`;
  chmodSync(dirname(path), (entryAt(dirname(path))?.mode ?? 0) | 0o700);
  renameSync(path, aside);
  return aside;
}

/** Whether a `.git` or `commondir` file leads anywhere but to a repository that the scan has seen. */
function leadsAstray(pointer: string, { gitFolders }: Scan): boolean {
  const target = readSettings(pointer)
    .replace(/^gitdir: /, '')
    .replace(/\n$/, '');
  // The kernel resolves the path, as it would for git: `resolve` would shorten `link/..` wrongly.
  const path = resolve(target) === target ? target : `${dirname(pointer)}/${target}`;
  return entryAt(pointer) !== undefined && (target === '' || !gitFolders.includes(realPath(path) ?? ''));
}

/** What could run a program in a repository that was made during the run. */
function armedParts(gitFolder: string, scan: Scan): string[] {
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
    leadsAstray(commondir, scan) && commondir,
    entryAt(worktreeConfig) && worktreeConfig,
  ].filter((path) => typeof path === 'string');
}

/** Disarms what would run on the host unasked, and gives warnings. `changed` are the watched paths that changed. */
export function sweep(protection: Protection, changed: readonly string[]): string[] {
  const { project, scan: before, skipped, forbidden, links, reserved } = protection;
  const after = scanProject(project, skipped);
  const added = (kind: 'gitFolders' | 'gitPointers' | 'settings' | 'secrets'): string[] =>
    after[kind].filter((path) => !before[kind].includes(path) && !reserved.includes(path));
  const name = (path: string): string => relative(project, path);
  const isConfiguration = (path: string): boolean => before.secrets.includes(path);
  const armed = [
    ...changed.filter(
      (path) => (forbidden.includes(path) || links.includes(path)) && !isConfiguration(path) && entryAt(path),
    ),
    ...added('gitFolders').flatMap((folder) => armedParts(folder, after)),
    ...added('gitPointers').filter((pointer) => leadsAstray(pointer, after)),
  ];
  const warnings = armed.map((path) => {
    try {
      const harmless = basename(path) === 'config' ? harmlessConfig(readSettings(path)) : '';
      const aside = setAside(path);
      if (harmless) writeAtomic(path, harmless);
      return `${name(path)} appeared during the run and could run programs on the host. It is now ${name(aside)}: review it.`;
    } catch (error) {
      return `${name(path)} appeared during the run and could run programs on the host. Remove it; that failed here: ${messageOf(error)}`;
    }
  });
  const fresh = [
    ...added('settings'),
    ...added('secrets').filter((path) => /^(dw\.json|\.env)$/.test(basename(path))),
  ].map(name);
  const more = fresh.length > 5 ? ` and ${fresh.length - 5} more` : '';
  if (fresh.length > 0)
    warnings.push(
      `New settings, which tools on the host would trust: ${fresh.slice(0, 5).join(', ')}${more}. Review them.`,
    );
  return warnings;
}
