import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { Failure } from '../../base/errors.js';
import { withTemporaryFolder } from '../../base/host/ending.js';
import { isOutsideRepository, runGit } from '../../base/host/git.js';
import { requireProgram } from '../../base/host/programs.js';

const LIST = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];

/** Gives the output, or `undefined` outside a repository. */
async function git(folder: string, args: string[]): Promise<string | undefined> {
  requireProgram('git', 'Install git: --upload needs it.');
  const output = await runGit(folder, args);
  if (output.exitCode === 0) return output.stdout;
  if (isOutsideRepository(output)) return undefined;
  throw new Failure(`git cannot tell which files in ${folder} are ignored:\n${output.stderr.trim()}`);
}

/** A folder outside any repository still has its .gitignore files, which an empty repository elsewhere reads. */
function listWithoutRepository(folder: string): Promise<string | undefined> {
  return withTemporaryFolder('b2c-git-', async (empty) => {
    await git(empty, ['init', '--quiet', '--bare']);
    return git(folder, ['--git-dir', empty, '--work-tree', '.', ...LIST]);
  });
}

/** These relative paths, and every folder above them. */
export function withParents(paths: readonly string[]): Set<string> {
  const all = new Set<string>();
  for (const given of paths)
    for (let path = given.replace(/\/$/, ''); !all.has(path); path = dirname(path)) all.add(path);
  return all;
}

/**
 * A test of whether git ignores a path below `folder`. A folder is ignored if all in it is. A repository
 * further down counts as one path: ask again from there.
 */
export async function ignoredIn(folder: string): Promise<(path: string) => boolean> {
  const inRepository = await git(folder, LIST);
  // An empty list from a repository further up means that it ignores the whole project.
  const standsAlone =
    inRepository === undefined || (inRepository === '' && !existsSync(join(folder, '.git')));
  const listed = (standsAlone ? await listWithoutRepository(folder) : inRepository) ?? '';
  const wanted = withParents(listed.normalize().split('\0'));
  return (path) => !wanted.has(relative(folder, path).normalize());
}
