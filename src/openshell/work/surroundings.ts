// What the project on this machine has around a change's path: its links, its repositories and its settings.
import { existsSync, readlinkSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { filesAt } from '../../base/host/folders.js';
import { runGit } from '../../base/host/git.js';
import { entryAt, foldersAbove, realPath } from '../../base/host/paths.js';
import { gitSettings, hookFolders, targetOf } from '../../sandbox/folders/git.js';
import { runsOnHost } from '../../sandbox/secret-files.js';
import type { UploadSelection } from '../upload/selection.js';
import { type Surroundings, belowAnyOf, namesThrough } from './hold-back.js';

/** Where a path leads, even if nothing is there yet. */
function destinationOf(path: string): string {
  return realPath(path) ?? (entryAt(path) ? resolve(dirname(path), readlinkSync(path)) : path);
}

/** The project's links, also those that were left out of the upload or lie in an ignored folder of settings. */
function linksOf({ root, links, leftOut }: UploadSelection): UploadSelection['links'] {
  const others = leftOut
    .map(({ path }) => join(root, path))
    .flatMap((path) => (runsOnHost(basename(path)) ? [...filesAt(path)] : path))
    .filter((path) => entryAt(path)?.isSymbolicLink())
    .map((path) => ({ path: relative(root, path), target: relative(root, destinationOf(path)) }));
  return [...links, ...others];
}

/** The hooks and settings of the repository whose files are in `top`. */
async function readByGit(top: string): Promise<string[]> {
  // In a worktree or a submodule, .git is a file that names the folder.
  const gitFolder = targetOf(join(top, '.git')) ?? join(top, '.git');
  // Only git knows what the user's own settings, and the files that they include, add to this.
  const { stdout } = await runGit(top, ['config', '--list', '--show-origin', '-z']);
  const origins = [...stdout.matchAll(/(?<=^|\0)file:([^\0]+)/g)];
  const hooks = [...stdout.matchAll(/\0core\.hookspath\n([^\0]+)/g)];
  const named = [...origins, ...hooks].map(([, path = '']) => resolve(top, path));
  const paths = new Set([...hookFolders(gitFolder), ...gitSettings(gitFolder), ...named]);
  return [...paths].flatMap((path) => [path, destinationOf(path)]);
}

/** `guardrails` are the files that limit the sandbox, of which any may lie in the project. */
export async function surroundingsOf(
  selection: UploadSelection,
  guardrails: string[],
): Promise<Surroundings> {
  const { root, leftOut } = selection;
  const below = (paths: string[]): ((path: string) => boolean) =>
    belowAnyOf(paths.map((path) => relative(root, path)));
  // The project may be one folder of a larger repository, and may hold further ones.
  const top = [root, ...foldersAbove(root)].find((folder) => existsSync(join(folder, '.git')));
  const nested = leftOut.flatMap(({ path, reason }) =>
    reason === 'history' ? join(root, dirname(path)) : [],
  );
  const gitPaths: string[] = [];
  for (const folder of new Set([top ?? root, ...nested])) gitPaths.push(...(await readByGit(folder)));
  return {
    kindAt(path) {
      const entry = entryAt(join(root, path));
      return entry && (entry.isSymbolicLink() ? 'link' : entry.isDirectory() ? 'folder' : 'file');
    },
    isLeftOut: belowAnyOf(leftOut.map(({ path }) => path)),
    isReadByGit: below(gitPaths),
    isGuardrails: below(guardrails.map(destinationOf)),
    otherNames: namesThrough(linksOf(selection)),
  };
}
