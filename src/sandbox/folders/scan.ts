import { accessSync, constants } from 'node:fs';
import { join } from 'node:path';
import { entriesOf } from '../../base/host/paths.js';
import { NOT_SEARCHED, kindByName, runsOnHost } from '../secret-files.js';

/** The paths in a project that need care. Links are listed, not followed. */
export interface Scan {
  folder: string;
  /** What was left out of the search. */
  skipped: readonly string[];
  secrets: string[];
  /** Editor, agent and hook settings. */
  settings: string[];
  npmConfigs: string[];
  /** Repositories, bare or not, with their submodules and worktrees. */
  gitFolders: string[];
  /** A `.git` that is a file or a link. */
  gitPointers: string[];
  /** Sockets, pipes, `.ssh`, and folders that cannot be searched now but could be opened up from inside. */
  unknown: string[];
}

function isSearchable(folder: string): boolean {
  try {
    accessSync(folder, constants.R_OK | constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Walks the project, apart from `skip`. `onFile` sees every plain file. */
export function scanProject(project: string, skip: readonly string[], onFile?: (path: string) => void): Scan {
  const scan: Scan = {
    folder: project,
    skipped: skip,
    secrets: [],
    settings: [],
    npmConfigs: [],
    gitFolders: [],
    gitPointers: [],
    unknown: [],
  };

  function visit(folder: string, inGit: boolean): void {
    if (!isSearchable(folder)) return void scan.unknown.push(folder);
    const entries = entriesOf(folder);
    const has = (name: string): boolean => entries.some((entry) => entry.name === name);
    const isGit =
      folder.endsWith('/.git') || (has('HEAD') && (has('commondir') || (has('objects') && has('refs'))));
    if (isGit) scan.gitFolders.push(folder);
    for (const entry of entries) {
      const { name } = entry;
      const path = join(folder, name);
      if (skip.includes(path) || (inGit && isGit && name !== 'modules' && name !== 'worktrees')) continue;
      if (name === '.ssh' && entry.isDirectory()) scan.unknown.push(path);
      else if (!entry.isDirectory() && kindByName(name)) scan.secrets.push(path);
      else if (runsOnHost(name)) scan.settings.push(path);
      else if (name === '.npmrc' && entry.isFile()) scan.npmConfigs.push(path);
      else if (name === '.git' && !entry.isDirectory()) scan.gitPointers.push(path);
      else if (entry.isSocket() || entry.isFIFO()) scan.unknown.push(path);
      else if (entry.isFile()) onFile?.(path);
      if (entry.isDirectory() && !NOT_SEARCHED.includes(name)) visit(path, inGit || name === '.git');
    }
  }

  visit(project, false);
  return scan;
}
