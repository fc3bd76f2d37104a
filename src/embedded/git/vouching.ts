// Whether a protected file is as one of the user's own commits has it.
import { relative } from 'node:path';
import { runGit } from '../../base/host/git.js';

/** The command can write to git's data, so neither a shortcut nor a replacement in it counts. */
const UNAIDED = ['--no-replace-objects', '--literal-pathspecs', '-c', 'core.commitGraph=false'];

/** A file's mode and the id of its content, or `absent`. */
export type Version = { mode: string; blob: string } | 'absent';

/** Git checks the hash of the object that it is asked for, but not of those below. So each level is asked for. */
async function versionIn(workTree: string, commit: string, file: string): Promise<Version | undefined> {
  let version = { mode: '', blob: commit };
  for (const name of relative(workTree, file).split('/')) {
    const { exitCode, stdout } = await runGit(workTree, [
      ...UNAIDED,
      'ls-tree',
      '-z',
      version.blob,
      '--',
      name,
    ]);
    const [, mode, blob] = /^(\d+) \w+ (\w+)\t/.exec(stdout) ?? [];
    if (!mode || !blob) return exitCode === 0 ? 'absent' : undefined;
    version = { mode, blob };
  }
  return version;
}

/** The versions of a file in the trusted commits that the checkout is at, or was built on. */
export async function trustedVersions(
  workTree: string,
  trusted: readonly string[],
  file: string,
): Promise<Version[]> {
  const input = trusted.map((commit) => `^${commit}\n`).join('');
  const walk = [...UNAIDED, 'rev-list', '--ignore-missing', '--boundary', 'HEAD', '--stdin'];
  const [newer, head] = await Promise.all([
    runGit(workTree, walk, { input }),
    runGit(workTree, ['rev-parse', 'HEAD']),
  ]);
  const bases = [head.stdout.trim(), ...(newer.stdout.match(/(?<=^-)\w+/gm) ?? [])];
  const versions = bases
    .filter((commit) => trusted.includes(commit))
    .map((commit) => versionIn(workTree, commit, file));
  return (await Promise.all(versions)).filter((version) => version !== undefined);
}
