// Where a command can write: the project, and what else git needs in order to work there.
import { dirname, join } from 'node:path';
import { runGit } from '../../base/host/git.js';
import { entryAt, foldersAbove, isWithin, realHome, realPath } from '../../base/host/paths.js';
import { distrustProject, findProgram } from '../../base/host/programs.js';
import type { Ui } from '../../base/ui.js';
import { targetOf, workTreeOf } from '../../sandbox/folders/git.js';
import { type Settings, usersSettings } from '../../sandbox/git/settings.js';

export interface WorkArea {
  project: string;
  /** The top of the project's repository, or else the project. */
  root: string;
  /** `root`, and the repository's data where a worktree or a submodule keeps it elsewhere. */
  writable: string[];
  git: {
    /** The folder with the repository's objects and branches. Unset without a repository, or without git. */
    data?: string;
    /** The user's and the system's settings. */
    settings: Settings;
  };
}

/**
 * The data of the repository whose top is `root`. A `.git` file can name any folder, so that counts only if
 * it names `root` in return, as git has worktrees and submodules do.
 */
function dataOf(root: string): string | undefined {
  const dotGit = join(root, '.git');
  const gitFolder = targetOf(dotGit) ?? realPath(dotGit);
  if (!gitFolder || !entryAt(gitFolder)?.isDirectory()) return undefined;
  if (!isWithin(gitFolder, root) && workTreeOf(gitFolder) !== root) return undefined;
  const common = targetOf(join(gitFolder, 'commondir'));
  if (!common) return gitFolder;
  return dirname(gitFolder) === join(common, 'worktrees') ? common : undefined;
}

/** The top of the repository that the project is part of. One that holds the whole home is too much to show. */
async function rootOf(project: string): Promise<string> {
  const root = [project, ...foldersAbove(project)].find((folder) => entryAt(join(folder, '.git')));
  if (!root || root === project || isWithin(realHome(), root) || !dataOf(root)) return project;
  // A command may have put a `git` of its own there, in a folder that is on the PATH.
  distrustProject(root);
  // Git answers 1 for a folder that it does not ignore, and 128 in another user's repository.
  return (await runGit(project, ['check-ignore', '--quiet', project])).exitCode === 1 ? root : project;
}

export async function workArea(project: string, ui: Ui): Promise<WorkArea> {
  if (!findProgram('git'))
    return { project, root: project, writable: [project], git: { settings: new Map() } };
  const [root, settings] = await Promise.all([rootOf(project), usersSettings(project)]);
  const data = dataOf(root);
  if (root !== project) ui.step(`The command can write to the whole repository, ${root}.`);
  if (!data && entryAt(join(root, '.git'))) {
    ui.warn(
      'Git will not work in the sandbox: .git leads to a folder that does not name this project as its worktree or submodule.\nIf you moved the project, run: git worktree repair',
    );
  }
  const writable = data && !isWithin(data, root) ? [root, data] : [root];
  return { project, root, writable, git: { data, settings } };
}
