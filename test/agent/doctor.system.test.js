import { execa } from 'execa';
import { expect, test } from 'vitest';
import { DW_JSON, writeFiles } from '../support/cli.js';
import { sandboxTest } from '../support/sandbox.js';
import { EMBEDDED_NEEDS, managed } from './support.js';

const SAFE = { ...DW_JSON, safety: { level: 'READ_ONLY' } };

/** The checks by name. Each that is not ok must have a fix. */
async function doctor(space, exitCode, ...args) {
  const { ok, checks } = await space.json(exitCode, 'doctor', ...args);
  expect(ok).toBe(exitCode === 0);
  expect(checks.filter(({ status, fix }) => status !== 'ok' && !fix)).toEqual([]);
  expect(space.gateway.changes()).toEqual([]);
  return Object.fromEntries(checks.map((check) => [check.name, check]));
}

const statuses = (checks, ...names) => names.map((name) => checks[name].status);

test('every check is reported, whatever fails before it', async () => {
  const space = managed(SAFE);
  const names = ['configuration', 'level', 'docker', 'openshell', 'gateway'];
  expect(statuses(await doctor(space, 0), ...names)).toEqual(names.map(() => 'ok'));
  expect((await doctor(space, 3, '--gateway', 'team')).gateway.detail).toContain('team is not configured');

  writeFiles(space.project, { 'dw.json': '{"password": dav-s3cr3t}' });
  space.gateway.configure({ dockerDown: true, version: '0.0.111', status: 'disconnected' });
  expect(statuses(await doctor(space, 3), ...names)).toEqual([
    'failed',
    'skipped',
    'failed',
    'failed',
    'failed',
  ]);
  expect((await space.agent(3, 'doctor')).stdout).toMatch(
    /failed +Docker[^]*Fix: Start Docker[^]*Embedded sandbox[^]*4 problems/,
  );
});

test("a secret in another program's error is not repeated", async () => {
  const space = managed(DW_JSON);
  space.gateway.failOnce('docker info', 'before', `no such context ${DW_JSON.password}`);
  const checks = await doctor(space, 3);
  expect(checks.docker.detail).toContain('no such context');
  expect(checks.level.status).toBe('warning');
});

test('a folder without credentials fails, and so does one that is not there', async () => {
  const space = managed({ hostname: DW_JSON.hostname });
  expect((await doctor(space, 3)).configuration.fix).toContain('client-secret');
  expect(
    statuses(await doctor(space, 3, '--project-directory', 'nowhere'), 'configuration', 'docker'),
  ).toEqual(['failed', 'ok']);
});

sandboxTest('one kind of sandbox is enough, unless the other is in use', async () => {
  const space = managed(SAFE);
  const names = ['docker', 'openshell', 'gateway', 'embedded'];
  space.onlyPrograms(EMBEDDED_NEEDS);
  expect(statuses(await doctor(space, 0), ...names)).toEqual(['warning', 'warning', 'skipped', 'ok']);
  space.onlyPrograms([]);
  expect(statuses(await doctor(space, 3), ...names)).toEqual(['failed', 'failed', 'skipped', 'failed']);
  space.onlyPrograms([], true);
  expect((await doctor(space, 0)).embedded).toMatchObject({
    status: 'warning',
    fix: expect.stringContaining('bubblewrap'),
  });
  await space.succeed();
  space.onlyPrograms(EMBEDDED_NEEDS.slice(0, 4));
  expect((await doctor(space, 3)).openshell.status).toBe('failed');
});

sandboxTest(
  'it follows dw.json into git and out again',
  async () => {
    const space = managed(SAFE);
    const git = (...args) =>
      execa('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], {
        cwd: space.project,
        env: space.env,
        extendEnv: false,
      });
    await git('init');
    expect((await doctor(space, 0)).git).toMatchObject({
      status: 'warning',
      fix: 'Add dw.json to .gitignore.',
    });
    writeFiles(space.project, { '.gitignore': 'dw.json\n', 'sub/dw [1].json': SAFE });
    expect((await doctor(space, 0, '--config', 'sub/dw [1].json')).git.fix).toBe(
      'Add dw \\[1\\].json to .gitignore.',
    );
    expect((await doctor(space, 0)).git.status).toBe('ok');
    await git('add', '--force', 'dw.json');
    await git('commit', '-m', 'Add it');
    expect((await doctor(space, 3)).git.fix).toContain('git rm --cached dw.json');
    await git('rm', '--cached', 'dw.json');
    expect((await doctor(space, 0)).git.detail).toContain('history holds dw.json');
  },
  ['git'],
);
