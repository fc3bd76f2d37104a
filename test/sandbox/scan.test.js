import { renameSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { reliableDevice } from '../../src/sandbox/folders/listings.js';
import { scanProject } from '../../src/sandbox/folders/scan.js';
import { workspace, writeFiles } from '../support/cli.js';

test('a later search reads only the folders that have changed, and misses nothing', async () => {
  const files = Array.from({ length: 150 }, (_, index) => [`src/${index}/a.js`, '']);
  const { project, home } = workspace({
    ...Object.fromEntries(files),
    'node_modules/kept/1/.env': '',
    'old/1/a.js': '',
  });
  vi.stubEnv('XDG_STATE_HOME', home);
  // The folders must seem to have been at rest.
  await new Promise((done) => setTimeout(done, 30));
  vi.setSystemTime(Date.now() + 60_000);
  onTestFinished(() => void vi.useRealTimers().unstubAllEnvs());
  expect(scanProject(project, []).secrets).toEqual([]);

  writeFiles(project, { 'src/77/id_rsa': '' });
  renameSync(join(project, 'old'), join(project, 'node_modules/old'));
  renameSync(join(project, 'node_modules/kept'), join(project, 'old'));
  const { secrets, read } = scanProject(project, []);
  expect(secrets.map((path) => relative(project, path)).sort()).toEqual(['old/1/.env', 'src/77/id_rsa']);
  expect(read).toBe(reliableDevice(project) === undefined ? 154 : 4);
});
