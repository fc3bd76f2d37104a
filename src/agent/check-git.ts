// Whether git holds, or could soon hold, a file with secrets.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { Failure } from '../base/errors.js';
import { secretsInHistory } from '../embedded/project/git.js';
import { findProgram } from '../base/host/programs.js';
import { shellCommand } from '../base/text.js';
import type { Check } from './check.js';
import type { Choice, Inventory } from './inventory.js';

const HISTORY_PATIENCE_MS = 5000;
const ROTATE = 'replace every secret that was ever committed';

type Standing = 'outside' | 'tracked' | 'untracked' | 'ignored';

function standingOf(git: string, file: string): Standing {
  // The project is not trusted, and core.fsmonitor in its .git/config would name a program to run.
  const ask = (...args: string[]): boolean | undefined => {
    const { status, stderr } = spawnSync(git, ['-c', 'core.fsmonitor=false', ...args, '--', basename(file)], {
      cwd: dirname(file),
      env: { ...process.env, LC_ALL: 'C' },
      encoding: 'utf8',
    });
    if (status === 0 || status === 1) return status === 0;
    if (stderr.includes('not a git repository')) return undefined;
    throw new Failure(
      `git cannot tell whether ${file} is tracked: ${stderr.trim()}`,
      'See why with: git status',
    );
  };
  const isTracked = ask('--literal-pathspecs', 'ls-files', '--error-unmatch');
  if (isTracked === undefined) return 'outside';
  if (isTracked) return 'tracked';
  return ask('check-ignore', '--quiet') ? 'ignored' : 'untracked';
}

/** Of a configuration that cannot be read, the usual files are taken to hold secrets. */
function secretFiles({ project, instances }: Inventory, dwJson: string): string[] {
  const [first] = instances;
  if (!first) return [dwJson, join(project, '.env')].filter(existsSync);
  const keys = instances.flatMap(({ keyFiles }) => [keyFiles.certificate, keyFiles.jwtKey]);
  return first.privateFiles.filter((file) => {
    if (keys.includes(file)) return true;
    const text = readFileSync(file, 'utf8');
    return first.knownSecrets.some((secret) =>
      [secret, JSON.stringify(secret)].some((form) => text.includes(form)),
    );
  });
}

export async function checkGit(inventory: Inventory, { config }: Choice): Promise<Check> {
  const { project } = inventory;
  const git = findProgram('git', [project]);
  const result = (status: Check['status'], detail: string, fix?: string): Check => ({
    name: 'git',
    status,
    detail,
    fix,
  });
  if (!git) return result('skipped', 'git is not on the PATH.', 'Install git.');

  const dwJson = config ? resolve(config) : join(project, 'dw.json');
  const secret = secretFiles(inventory, dwJson);
  const files = [...new Set([dwJson, ...secret])].filter(existsSync);
  const standings = new Map(files.map((file) => [file, standingOf(git, file)]));
  const those = (standing: Standing, among = files): string[] =>
    among.filter((file) => standings.get(file) === standing).map((file) => relative('.', file));

  const tracked = those('tracked');
  if (tracked.length > 0) {
    const untrack = `Run \`${shellCommand(['git', 'rm', '--cached', ...tracked])}\`, add the same to .gitignore`;
    return those('tracked', secret).length > 0
      ? result(
          'failed',
          `git tracks ${tracked.join(', ')}, with secrets inside.`,
          `${untrack}, and ${ROTATE}.`,
        )
      : result(
          'warning',
          `git tracks ${tracked.join(', ')}, which holds no secret so far.`,
          `${untrack}, or keep all secrets out of it.`,
        );
  }
  const committed = await secretsInHistory(project, [], AbortSignal.timeout(HISTORY_PATIENCE_MS));
  if (committed.length > 0)
    return result(
      'warning',
      `The git history holds ${committed.slice(0, 5).join(', ')}.`,
      `A sandbox can read the history, so ${ROTATE}.`,
    );
  const loose = those('untracked').join(', ');
  if (loose)
    return result(
      'warning',
      `git does not ignore ${loose}, so \`git add\` would take it.`,
      `Add ${loose} to .gitignore.`,
    );
  const ignored = those('ignored').join(', ');
  return result('ok', ignored ? `git ignores ${ignored}.` : 'No file with secrets is in a git repository.');
}
