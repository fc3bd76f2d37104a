import { expect, test } from 'vitest';
import { WEBDAV_ONLY, project } from './project.js';

const entry = (name, level) => ({
  ...WEBDAV_ONLY,
  name,
  hostname: `${name}.example.com`,
  safety: level && { level },
});
const REMOTE = ['--gateway', 'team', '--push', 'registry.example.com/team/b2c'];

test('--gateway goes with every call, and --push puts the image where that gateway pulls it', async () => {
  const p = project(WEBDAV_ONLY);
  p.gateway.configure({ gateways: ['openshell', 'team'], remote: true });
  expect((await p.succeed(...REMOTE)).stdout).toMatch(/Gateway +team/);
  expect(p.sandbox().image).toMatch(/^registry\.example\.com\/team\/b2c:[0-9a-f]{12}$/);
  await p.succeed('--recreate');
  const calls = p.gateway.calls().map(({ argv }) => argv.join(' '));
  expect(calls.filter((line) => !/^docker|^openshell --gateway team /.test(line))).toEqual([
    'openshell --version',
  ]);
  expect(await p.refuse(1, '--recreate', '--no-push')).toContain('--push REPOSITORY');
  expect(await p.refuse(1, '--gateway', 'nowhere')).toContain('nowhere is not configured');
});

test('--all-instances builds once, carries on past a failure, and skips what has no level', async () => {
  const good = ['one', 'two', 'three', 'four'].map((name) => entry(name, 'READ_ONLY'));
  const broken = { ...entry('broken', 'NONE'), password: undefined };
  const p = project({ configs: [entry('flaky', 'NO_DELETE'), broken, entry('prod'), ...good] });
  p.gateway.configure({ gateways: ['team'], remote: true });
  p.gateway.failOnce('sandbox create --name b2c-flaky');

  const { exitCode, stdout } = await p.setup(['--all-instances', ...REMOTE]);
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(
    /flaky .*failed.*\n.*broken .*failed.*no credential.*\n.*prod .*skipped.*\n.*one +b2c-one +READ_ONLY +created/,
  );
  expect(p.gateway.store.names('sandboxes')).toEqual(['b2c-four', 'b2c-one', 'b2c-three', 'b2c-two']);
  for (const once of ['docker build', 'docker push', 'profile import']) {
    expect(p.gateway.changes().filter((line) => line.includes(once))).toHaveLength(1);
  }

  const { results } = JSON.parse((await p.setup(['--all-instances', '--json'])).stdout);
  expect(results.map(({ outcome }) => outcome)).toEqual([
    'created',
    'failed',
    'skipped',
    ...Array(4).fill('unchanged'),
  ]);
});

test('a level counts as chosen by the flag or an earlier one, not by a run that fell back to NONE', async () => {
  const p = project({ configs: [entry('one'), entry('two')] });
  await p.succeed('--dry-run', '--instance', 'one');
  await p.succeed('--dry-run', '--instance', 'two', '--safety-level', 'NONE');
  const outcomes = async (...flags) =>
    JSON.parse((await p.succeed('--all-instances', '--dry-run', '--json', ...flags)).stdout).results.map(
      (r) => r.outcome,
    );
  expect(await outcomes()).toEqual(['skipped', 'generated']);
  expect(await outcomes('--safety-level', 'READ_ONLY')).toEqual(['generated', 'generated']);
});

test('--all-instances includes a default instance without a name, and takes no single name', async () => {
  const p = project({ ...WEBDAV_ONLY, configs: [entry('one')] });
  const { stdout } = await p.succeed('--all-instances', '--dry-run', '--safety-level', 'READ_ONLY');
  expect(stdout).toMatch(/\(default\) +b2c-abcd-001 .*\n +one +b2c-one/);
  expect(await p.refuse(2, '--all-instances', '--name', 'b2c-x')).toContain('--name');
});
