import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { UsageError } from '../../base/errors.js';
import { entriesOf, entryAt, foldersAbove, isWithin, realHome, realPath } from '../../base/host/paths.js';
import { statePath } from '../../base/host/state.js';
import type { Hidden } from '../../confine/confinement.js';
import { gitSettings, hookFolders, workTreeOf } from '../../sandbox/folders/git.js';
import { secretsIn } from '../../sandbox/folders/hiding.js';
import { type Scan, scanProject } from '../../sandbox/folders/scan.js';
import { existing, userPlaces } from '../../sandbox/folders/user-places.js';
import {
  RESERVED_FILES,
  RESERVED_FOLDERS,
  RESERVED_IN_HOME,
  START_UP_FILES,
} from '../../sandbox/secret-files.js';
import { pendingSteps } from '../git/pending-steps.js';
import type { WorkArea } from './work-area.js';
import { guardrailsFolders, guardrailsPaths } from '../../sandbox/folders/guardrails.js';

/** What a sandbox that can write to its work area must still be kept from. */
export interface Protection {
  hidden: Hidden[];
  /** Those of the hidden paths that hold configuration or keys. */
  secretFiles: string[];
  readOnly: string[];
  /** Read-only too, but absent or empty: on Linux each needs an empty folder to mount. */
  reserved: string[];
  /** Absent files that tools on the host would act on. One that appears is set aside, unless git vouches for it. */
  reservedFiles: string[];
  /** Absent files that would take effect at once. One that appears ends the run. */
  forbidden: string[];
  /** Links to protected paths. No mount can keep a link in place, so they are watched. */
  links: string[];
  /** What was found in each writable folder, to compare with after the run. */
  scans: Scan[];
  /** The commands that the user's own unfinished rebases have yet to run. */
  pendingCommands: string[];
}

export interface Survey {
  /** The configuration's own files. */
  privateFiles: readonly string[];
  /** Folders of ours, beside the state folder. */
  privateFolders: readonly string[];
  /** The other folders that the user shows to the sandbox. */
  readable: readonly string[];
  /** What a hidden file shows in place of nothing, by its path. */
  standIns: Record<string, string>;
}

/** This program, where the project holds it: it decides the next run. */
function ownCode(project: string): string[] {
  const root = dirname(dirname(fileURLToPath(import.meta.url)));
  return root === project ? [join(root, 'bin'), join(root, 'dist')] : [root];
}

/** To reserve `a/b/c` where there is no `a`, it is `a` that must be reserved. */
function outermostAbsent(path: string): string {
  return entryAt(dirname(path)) ? path : outermostAbsent(dirname(path));
}

/** Searches what the sandbox is shown. It refuses a folder of ours. */
function search(area: WorkArea, { privateFolders, readable }: Survey): Record<'scans' | 'beside', Scan[]> {
  const shown = [...area.writable, ...readable];
  const ours = existing([statePath(), ...privateFolders]);
  const clash = area.root === '/' ? '/' : shown.find((folder) => ours.some((own) => isWithin(folder, own)));
  if (clash) {
    throw new UsageError(
      `A sandbox cannot be given ${clash}.`,
      'Run this in your project, or name it with --project-directory.',
    );
  }
  const skipped = [...userPlaces(realHome(), shown), ...ours];
  const scanAll = (folders: readonly string[]): Scan[] =>
    folders.filter((folder) => entryAt(folder)?.isDirectory()).map((folder) => scanProject(folder, skipped));
  return { scans: scanAll(area.writable), beside: scanAll(readable) };
}

/** Whether a folder is empty. It may be another run's, and gone before this one starts. */
function isEmptyFolder(path: string): boolean {
  return realPath(path) === path && Boolean(entryAt(path)?.isDirectory()) && entriesOf(path).length === 0;
}

export function protectionOf(area: WorkArea, survey: Survey): Protection {
  const { scans, beside } = search(area, survey);
  const secrets = secretsIn([...scans, ...beside], survey.privateFiles);
  const standIns = new Map(Object.entries(survey.standIns).map(([path, text]) => [realPath(path), text]));
  const hidden: Hidden[] = [
    ...secrets.hidden.map(({ path, content }) => ({ path, content: standIns.get(path) ?? content })),
    ...(scans[0]?.skipped ?? []).map((path) => ({ path })),
  ];

  const inArea = (path: string): boolean =>
    area.writable.some((folder) => path !== folder && isWithin(path, folder));
  const isAbsent = (path: string): boolean =>
    inArea(path) && !entryAt(path) && realPath(dirname(path)) === dirname(path);
  const inEach = (folders: readonly string[], names: readonly string[]): string[] =>
    [...new Set(folders)].flatMap((folder) => names.map((name) => join(folder, name)));
  const hiddenPaths = new Set(hidden.map(({ path }) => path).filter(inArea));
  const isHidden = (path: string): boolean => [path, ...foldersAbove(path)].some((at) => hiddenPaths.has(at));

  const tops = [area.project, area.root];
  const gitFolders = scans.flatMap((scan) => scan.gitFolders);
  // A repository that is not shown can still have its hooks in the project.
  const above = existing(inEach(foldersAbove(area.root), ['.git']));
  const hooks = [...gitFolders, ...above].flatMap(hookFolders);
  const usersHooks = area.git.settings.get('core.hookspath')?.at(-1);
  if (usersHooks) hooks.push(resolve(area.root, usersHooks.replace(/^~(?=\/)/, realHome())));
  // Git would take a worktree that it cannot see for deleted, and prune it.
  const otherWorktrees = gitFolders.filter(
    (folder) => entryAt(join(folder, 'commondir')) && !isWithin(workTreeOf(folder), area.root),
  );
  const readByGit = [...new Set(gitFolders.flatMap(gitSettings))];
  const guarded = [
    ...guardrailsPaths(area.project),
    ...scans.flatMap(({ settings, gitPointers }) => [...settings, ...gitPointers]),
    ...[...hooks, ...readByGit, ...otherWorktrees],
    ...tops.flatMap(ownCode),
  ];
  const startUpFiles = inEach([realHome()], START_UP_FILES);
  const absentParents = readByGit
    .map((path) => dirname(path))
    .filter((folder) => !entryAt(folder) || isEmptyFolder(folder));
  const reserved = [
    ...inEach(tops, RESERVED_FOLDERS),
    ...new Set([...hooks, ...absentParents, ...guardrailsFolders(area.project)].map(outermostAbsent)),
    ...inEach([realHome()], RESERVED_IN_HOME),
  ].filter((path) => isAbsent(path) || (inArea(path) && isEmptyFolder(path)));
  return {
    hidden,
    secretFiles: secrets.files,
    readOnly: existing(guarded).filter((path) => inArea(path) && !isHidden(path) && !reserved.includes(path)),
    reserved,
    reservedFiles: inEach(tops, RESERVED_FILES).filter(isAbsent),
    forbidden: [...readByGit, ...startUpFiles].filter(isAbsent),
    links: [
      ...[...survey.privateFiles, ...scans.flatMap((scan) => scan.secrets)],
      ...[...guarded, ...startUpFiles],
    ].filter((path) => inArea(path) && entryAt(path)?.isSymbolicLink()),
    scans,
    pendingCommands: gitFolders.flatMap(pendingSteps).flatMap(({ commands }) => commands),
  };
}
