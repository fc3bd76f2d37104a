import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { NAME, SECRETS, WEBDAV_ONLY, project, verbs } from './project.js';

async function generated(dwJson, ...flags) {
  const p = project(dwJson);
  await p.succeed('--dry-run', ...flags);
  return p;
}

test.each([undefined, 'CORP\\Zoë'])(
  'setup.sh leaves the same state as a direct run, for the user %s',
  async (user) => {
    const dwJson = user && WEBDAV_ONLY;
    const flags = [
      '--safety-level',
      'READ_ONLY',
      '--ocsf',
      '--gateway',
      'openshell',
      '--push',
      'registry.example.com/b2c',
    ];
    const [direct, scripted] = [project(dwJson), await generated(dwJson, ...flags)];
    if (user) direct.env.USER = scripted.env.USER = user;
    await direct.succeed(...flags);
    for (const time of [1, 2]) {
      const { exitCode, stderr } = await scripted.script();
      expect(exitCode, `run ${time}: ${stderr}`).toBe(0);
      expect(scripted.snapshot()).toEqual(direct.snapshot());
    }
    expect(
      verbs(
        (await scripted.succeed(...flags)).changes.map((line) => line.replace('--gateway openshell ', '')),
      ),
    ).not.toContain('sandbox create');
  },
);

test('it stops before any call if a secret is missing', async () => {
  const p = await generated();
  const { exitCode, stderr } = await p.script({ ...SECRETS, MRT_API_KEY: ' ' });
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('MRT_API_KEY')]);
  expect(p.gateway.calls()).toEqual([]);
});

test.each([
  { status: 'disconnected' },
  { authentication: 'failed' },
  { version: '0.1.1' },
  { dockerDown: true },
])('it changes nothing with %j', async (config) => {
  const p = await generated(WEBDAV_ONLY);
  p.gateway.configure(config);
  expect((await p.script()).exitCode).toBe(1);
  expect(p.gateway.changes()).toEqual([]);
});

test("it leaves someone else's sandbox alone", async () => {
  const p = await generated(WEBDAV_ONLY);
  p.gateway.addSandbox(NAME);
  expect(await p.script()).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('another tool, user or instance'),
  });
  expect(p.gateway.changes()).toEqual([]);
});

test('it gets one step further after each failure', async () => {
  const [direct, p] = [project(WEBDAV_ONLY), await generated(WEBDAV_ONLY)];
  for (const call of ['docker build', 'profile import', 'provider create']) {
    p.gateway.failOnce(call, 'after');
    expect((await p.script()).exitCode).toBe(1);
  }
  p.gateway.configure({ createError: 'no capacity', pendingDeletePolls: 1 });
  expect((await p.script()).exitCode).toBe(1);
  p.gateway.configure({ createError: undefined });
  p.gateway.failOnce('sandbox upload');
  expect((await p.script()).exitCode).toBe(1);
  expect((await p.script()).exitCode).toBe(0);
  await direct.succeed();
  expect(p.snapshot()).toEqual(direct.snapshot());
});

test('it is clean under shellcheck', async ({ skip }) => {
  skip(spawnSync('shellcheck', ['--version']).status !== 0, 'shellcheck is not installed');
  for (const flags of [
    ['--ocsf', '--push', 'registry.example.com/b2c'],
    ['--image', 'agent:1', '--gateway', 'team'],
  ]) {
    const p = await generated({ ...WEBDAV_ONLY, username: `o'brien $HOME@example.com` }, ...flags);
    expect(spawnSync('shellcheck', [join(p.folder, 'setup.sh')], { encoding: 'utf8' })).toMatchObject({
      status: 0,
      stdout: '',
    });
  }
});
