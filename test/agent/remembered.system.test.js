import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { WEBDAV_ONLY } from '../openshell/project.js';
import { writeFiles } from '../support/cli.js';
import { at, sandbox, sandboxTest } from '../support/sandbox.js';
import { entry, managed } from './support.js';

test('the policy commands and the doctor go by a stricter level that a sandbox remembers', async () => {
  const p = managed({ ...WEBDAV_ONLY, safety: { level: 'NO_DELETE' } });
  await p.succeed(...at('READ_ONLY'));
  expect((await p.b2c(['policy', 'show'])).stdout).toContain('Safety level READ_ONLY');
  const { checks } = JSON.parse((await p.b2c(['agent', 'doctor', '--json'])).stdout);
  expect(checks.find(({ name }) => name === 'level').detail).toContain('READ_ONLY');
});

test.each([
  ['before', 'NONE'],
  ['after', 'READ_ONLY'],
])('after a setup that fails %s the policy is set, status gives %s', async (when, level) => {
  const p = managed();
  await p.succeed(...at('NONE'));
  writeFiles(p.gateway.store.folder, {
    'control/fault.json': { match: 'policy set', when, message: 'transport error' },
  });
  expect((await p.setup(at('READ_ONLY'))).exitCode).toBe(1);
  expect((await p.json(3, 'status')).sandboxes[0].safetyLevel).toBe(level);
});

test("another project's record from a later release is passed over", async () => {
  const p = managed();
  await p.succeed(...at('READ_ONLY'));
  const records = join(p.state, 'openshell-agreed');
  const own = JSON.parse(readFileSync(join(records, readdirSync(records)[0]), 'utf8'));
  writeFiles(records, {
    'later.json': { ...own, version: 99, projectDirectory: p.home },
    'damaged.json': '{',
  });
  expect((await p.json(0, 'status')).sandboxes).toHaveLength(1);
  await p.agent(0, 'remove', '--dry-run');
});

test('the doctor fails a state folder that cannot be written', async () => {
  const p = managed();
  writeFileSync(join(p.home, 'file'), '');
  const { stdout } = await p.b2c(['agent', 'doctor', '--json'], {
    env: { XDG_STATE_HOME: join(p.home, 'file') },
  });
  expect(JSON.parse(stdout).checks.find(({ name }) => name === 'state')).toMatchObject({ status: 'failed' });
});

sandboxTest("an instance does not take over another one's level", async () => {
  const s = await sandbox({ config: { safety: { level: 'NO_DELETE' }, configs: [entry('live')] } });
  const level = async (...flags) => (await s.run(['printenv', 'SFCC_SAFETY_LEVEL'], flags)).stdout;
  expect(await level('--instance', 'live', ...at('READ_ONLY'))).toBe('READ_ONLY');
  expect(await level('--yes')).toBe('NO_DELETE');
  expect(await level('--instance', 'live')).toBe('READ_ONLY');
});
