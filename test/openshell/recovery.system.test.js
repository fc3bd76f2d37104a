import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { NAME, WEBDAV_ONLY, project } from './project.js';

const CREATION = [
  'docker build',
  'profile import',
  'provider create',
  'sandbox create',
  'sandbox upload',
  'settings set',
];
const REBUILD = [
  ['after', 'sandbox delete'],
  ['before', 'provider update'],
  ['after', 'sandbox create'],
];
const faults = (calls) => calls.flatMap((call) => ['before', 'after'].map((when) => [when, call]));

let reference;
/** The state that an undisturbed run leaves. */
async function undisturbed() {
  if (!reference) {
    const p = project(WEBDAV_ONLY);
    await p.succeed('--ocsf', '--safety-level', 'READ_ONLY');
    reference = p.snapshot();
  }
  return reference;
}

const called = (p, text) =>
  vi.waitFor(() => expect(p.gateway.changes().join('\n')).toContain(text), { timeout: 60_000 });

test.each(faults(CREATION))(
  'a failure %s `%s` is recovered by a second run without flags',
  async (when, call) => {
    const p = project(WEBDAV_ONLY);
    p.gateway.failOnce(call, when);
    expect((await p.setup(['--ocsf', '--safety-level', 'READ_ONLY'])).exitCode).toBe(1);
    await p.succeed();
    expect(p.snapshot()).toEqual(await undisturbed());
  },
);

test.each(REBUILD)('a failure %s `%s` in a rebuild is recovered too', async (when, call) => {
  const p = project({ ...WEBDAV_ONLY, password: 'old-s3cr3t' });
  await p.succeed('--ocsf', '--safety-level', 'READ_ONLY');
  p.configure(WEBDAV_ONLY);
  p.gateway.failOnce(call, when);
  expect((await p.setup(['--recreate'])).exitCode).toBe(1);
  await p.succeed('--recreate');
  expect(p.snapshot()).toEqual(await undisturbed());
});

test('a live change that failed is finished without its flag', async () => {
  const p = project(WEBDAV_ONLY);
  await p.succeed();
  p.gateway.failOnce('policy set');
  expect((await p.setup(['--allow-host', 'api.example.com'])).exitCode).toBe(1);
  await p.succeed();
  expect(JSON.stringify(p.sandbox().policy)).toContain('api.example.com');
});

test('a sandbox that failed to start gets the Docker Desktop fix, and the next run replaces it', async () => {
  const p = project(WEBDAV_ONLY);
  p.gateway.configure({
    createError: 'the supervisor of this sandbox stopped, as it failed to connect to OpenShell server',
  });
  const { stderr } = await p.setup(['--ocsf', '--safety-level', 'READ_ONLY']);
  expect(stderr).toMatch(
    /host networking[^]*\[openshell.drivers.docker\][^]*grpc_endpoint[^]*brew services restart/,
  );
  p.gateway.configure({ createError: undefined, pendingDeletePolls: 1 });
  await p.succeed();
  expect(p.snapshot()).toEqual(await undisturbed());
});

test('after Ctrl-C the next run finishes the job', async () => {
  const p = project(WEBDAV_ONLY);
  p.gateway.failOnce('sandbox create', 'hang');
  const run = p.setup(['--ocsf', '--safety-level', 'READ_ONLY']);
  await called(p, 'sandbox create');
  await vi.waitFor(() => expect(p.gateway.store.get('control', 'fault')).toBeUndefined());
  run.kill('SIGINT');
  expect((await run).exitCode).toBe(130);
  expect((await p.b2c(['audit', 'list', '--name', NAME, '--json'])).stdout).toContain('Interrupted');
  await p.succeed();
  expect(p.snapshot()).toEqual(await undisturbed());
});

test.each([
  ['SIGTERM', ['setup openshell: Interrupted']],
  ['SIGHUP', ['setup openshell: Interrupted']],
  ['SIGQUIT', ['setup openshell: Interrupted']],
  ['SIGKILL', ['setup openshell: Killed before it had finished']],
])('%s during an upload is in the audit log', async (signal, expected) => {
  const p = project(WEBDAV_ONLY);
  const TMPDIR = join(p.root, 'tmp');
  mkdirSync(TMPDIR);
  writeFileSync(join(p.project, 'app.js'), 'code');
  p.gateway.failOnce('b2c-upload', 'hang');
  const run = p.setup(['--upload'], { env: { TMPDIR }, detached: true });
  await vi.waitFor(() => expect(p.gateway.store.get('control', 'fault')).toBeUndefined(), 60_000);
  process.kill(-run.pid, signal);
  await run;
  const { stdout } = await p.b2c(['audit', 'list', '--name', NAME, '--json']);
  const entries = stdout.split('\n').map((line) => JSON.parse(line));
  expect(entries.map((entry) => `${entry.action}: ${entry.outcome_detail}`)).toEqual(expected);
  if (signal !== 'SIGKILL') expect(readdirSync(TMPDIR)).toEqual([]);
});

test('a signal while a broken sandbox is being started is in the audit log', async () => {
  const p = project(WEBDAV_ONLY);
  await p.succeed();
  p.change({ phase: 'Error' });
  p.gateway.failOnce('sandbox stop', 'hang');
  const run = p.setup([], { detached: true });
  await vi.waitFor(() => expect(p.gateway.store.get('control', 'fault')).toBeUndefined(), 60_000);
  process.kill(-run.pid, 'SIGTERM');
  await run;
  expect(p.gateway.changes().join()).not.toContain('sandbox start');
  const { stdout } = await p.b2c(['audit', 'list', '--no-sync', '--json']);
  expect(stdout.split('\n').map((line) => JSON.parse(line).outcome_detail)).toEqual([null, 'Interrupted']);
});

test.each(['MainProcessFailed', 'ContainerExited'])(
  'a sandbox that ran is no leftover, though the answer to its creation was lost (%s)',
  async (reason) => {
    const p = project(WEBDAV_ONLY);
    p.gateway.failOnce('sandbox create', 'after');
    await p.setup();
    const { id } = p.sandbox();
    p.change({ phase: 'Error', conditions: [{ status: 'False', reason }] });
    await p.setup();
    expect(p.sandbox().id).toBe(id);
  },
);

test('a user without a name is known by number', async () => {
  const p = project(WEBDAV_ONLY);
  const preload = join(p.root, 'nameless.cjs');
  writeFileSync(preload, `require('node:os').userInfo = () => { throw new Error('ENOENT'); };`);
  expect((await p.setup([], { env: { NODE_OPTIONS: `--require ${preload}` } })).exitCode).toBe(0);
  expect(p.sandbox().labels['b2c-user']).toBe(String(process.getuid()));
});

test('two runs at once take turns', async () => {
  const p = project(WEBDAV_ONLY);
  const runs = await Promise.all([1, 2].map(() => p.setup(['--ocsf', '--safety-level', 'READ_ONLY'])));
  expect(runs.map((run) => run.exitCode)).toEqual([0, 0]);
  // Two files are uploaded.
  expect(p.gateway.changes()).toHaveLength(CREATION.length + 1);
  expect(p.snapshot()).toEqual(await undisturbed());
});

test('a policy that is swapped during the run does not reach the gateway', async () => {
  const p = project();
  const run = p.setup(['--safety-level', 'READ_ONLY']);
  await called(p, 'docker build');
  p.edit('policy.yaml', (text) => text.replaceAll('enforcement: enforce', 'enforcement: audit'));
  expect(await run).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('changed while the setup ran'),
  });
  expect(p.sandbox()).toBeUndefined();
});
