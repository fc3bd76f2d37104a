import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { Failure } from '../../base/errors.js';
import { childOptions } from '../gateway/programs.js';

const LIST = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];

/** Gives the output, or `undefined` outside a repository. */
async function git(folder: string, args: string[]): Promise<string | undefined> {
  const { execa } = await import('execa');
  const options = childOptions({ cwd: folder });
  // The project is not trusted, and core.fsmonitor in its .git/config would name a program to run.
  const { exitCode, code, stdout, stderr } = await execa('git', ['-c', 'core.fsmonitor=false', ...args], {
    ...options,
    env: { ...options.env, LC_ALL: 'C' },
  });
  if (exitCode === 0) return stdout;
  if (stderr.includes('not a git repository')) return undefined;
  if (code === 'ENOENT')
    throw new Failure('--upload needs git, to tell which files are ignored.', 'Install git.');
  throw new Failure(`git cannot tell which files in ${folder} are ignored:\n${stderr}`);
}

/** A folder outside any repository still has its .gitignore files, which an empty repository elsewhere reads. */
async function listWithoutRepository(folder: string): Promise<string | undefined> {
  const empty = mkdtempSync(join(tmpdir(), 'b2c-git-'));
  try {
    await git(empty, ['init', '--quiet', '--bare']);
    return await git(folder, ['--git-dir', empty, '--work-tree', '.', ...LIST]);
  } finally {
    rmSync(empty, { recursive: true, force: true });
  }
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
  const wanted = new Set<string>();
  for (const path of listed.normalize().split('\0')) {
    const segments = path.split('/');
    segments.forEach((_, index) => wanted.add(segments.slice(0, index + 1).join('/')));
  }
  return (path) => !wanted.has(relative(folder, path).normalize());
}
