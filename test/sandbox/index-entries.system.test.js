import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { indexEntries } from '../../src/sandbox/git/index-entries.js';
import { workspace } from '../support/cli.js';

test('what is kept of a large index follows the index and the paths', async () => {
  const { project, home } = workspace({ '.env': 'a', 'b.key': 'b' });
  const git = (args, input) => execFileSync('git', args, { cwd: project, input, encoding: 'utf8' }).trim();
  git(['init', '-q']);
  const blob = git(['hash-object', '-w', '.env']);
  const many = Array.from({ length: 5000 }, (_, index) => `100644 ${blob}\t${'a'.repeat(200)}${index}\n`);
  git(['update-index', '--index-info'], many.join(''));
  git(['add', 'b.key']);
  vi.stubEnv('XDG_STATE_HOME', home);
  // The index must seem to have been at rest.
  vi.setSystemTime(Date.now() + 60_000);
  onTestFinished(() => void vi.useRealTimers().unstubAllEnvs());
  const tracked = async (name) =>
    (await indexEntries(project, [join(project, name)], join(project, '.git'))).has(join(project, name));

  expect([await tracked('b.key'), await tracked('b.key'), await tracked('.env')]).toEqual([
    true,
    true,
    false,
  ]);
  git(['add', '-f', '.env']);
  expect(await tracked('.env')).toBe(true);
});
