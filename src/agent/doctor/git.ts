// Whether git holds, or could soon hold, a file with secrets.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { Failure } from '../../base/errors.js';
import { secretsInHistory } from '../../sandbox/folders/git.js';
import { findProgram } from '../../base/host/programs.js';
import { shellCommand } from '../../base/text.js';
import type { Check } from './check.js';
import type { Inventory } from '../../sandbox/backend.js';
import { isOutsideRepository, runGit } from '../../base/host/git.js';

const HISTORY_PATIENCE_MS = 5000;
const ROTATE = 'replace every secret that was ever committed';

type Standing = 'outside' | 'tracked' | 'untracked' | 'ignored';

async function standingOf(file: string): Promise<Standing> {
  const ask = async (...args: string[]): Promise<boolean | undefined> => {
    const output = await runGit(dirname(file), [...args, '--', basename(file)]);
    const { exitCode, stderr } = output;
    if (exitCode === 0 || exitCode === 1) return exitCode === 0;
    if (isOutsideRepository(output)) return undefined;
    throw new Failure(
      `git cannot tell whether ${file} is tracked: ${stderr.trim()}`,
      'See why with: git status',
    );
  };
  const isTracked = await ask('--literal-pathspecs', 'ls-files', '--error-unmatch');
  if (isTracked === undefined) return 'outside';
  if (isTracked) return 'tracked';
  return (await ask('check-ignore', '--quiet')) ? 'ignored' : 'untracked';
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

export async function checkGit(inventory: Inventory): Promise<Check> {
  const {
    project,
    choices: { config },
  } = inventory;
  const result = (status: Check['status'], detail: string, fix?: string): Check => ({
    name: 'git',
    status,
    detail,
    fix,
  });
  if (!findProgram('git', [project])) return result('skipped', 'git is not on the PATH.', 'Install git.');

  const dwJson = config ? resolve(config) : join(project, 'dw.json');
  const secret = secretFiles(inventory, dwJson);
  const files = [...new Set([dwJson, ...secret])].filter(existsSync);
  const standings = new Map<string, Standing>();
  for (const file of files) standings.set(file, await standingOf(file));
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
  const patterns = those('untracked').map((file) => basename(file).replace(/^[#!]|[[\]*?\\]/g, '\\$&'));
  if (loose)
    return result(
      'warning',
      `git does not ignore ${loose}, so \`git add\` would take it.`,
      `Add ${patterns.join(', ')} to .gitignore.`,
    );
  const ignored = those('ignored').join(', ');
  return result('ok', ignored ? `git ignores ${ignored}.` : 'No file with secrets is in a git repository.');
}
