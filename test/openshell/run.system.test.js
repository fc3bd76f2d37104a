import { expect, test, vi } from 'vitest';
import { writeFiles } from '../support/cli.js';
import { NAME, WEBDAV_ONLY, applied, project } from './project.js';

const run = (p, args, options) =>
  p.b2c(['agent', 'run', '--backend', 'openshell', ...args], { input: '', ...options });
const actions = async (p) =>
  (await p.b2c(['audit', 'list', '--no-sync', '--json'])).stdout
    .split('\n')
    .map((line) => JSON.parse(line).action);

test('it starts the only sandbox, runs at the level applied last, and stores the log', async () => {
  const p = await applied(WEBDAV_ONLY, '--name', 'mine', '--safety-level', 'READ_ONLY');
  await p.succeed('--name', 'mine', '--safety-level', 'NO_DELETE');
  p.gateway.store.put('sandboxes', 'mine', { ...p.gateway.store.get('sandboxes', 'mine'), phase: 'Stopped' });
  p.gateway.log('mine', [
    '[1793005201.745] [sandbox] [OCSF ] [ocsf] HTTP:GET [INFO] ALLOWED GET http://api.example.com:443/a [policy:k engine:l7]',
    '[1793005201.746] [sandbox] [OCSF ] [ocsf] NET:CLOSE [INFO] [msg:ssh relay closed (channel_id=1)]',
  ]);
  const args = ['--env', 'NOTE', '--', 'sh', '-c', 'echo $SFCC_SAFETY_LEVEL $NOTE; exit 7'];
  expect(await run(p, args, { env: { NOTE: 'private' } })).toMatchObject({
    exitCode: 7,
    stdout: 'NO_DELETE private',
  });
  expect(
    p.gateway
      .calls()
      .flatMap(({ argv }) => argv)
      .join(' '),
  ).not.toContain('private');
  expect((await actions(p)).slice(2)).toEqual(['GET https://api.example.com/a']);
});

test('a signal before the command has started runs nothing, and the log is stored all the same', async () => {
  const p = await applied(WEBDAV_ONLY);
  p.gateway.log(NAME, [
    '[1793005201.745] [sandbox] [OCSF ] [ocsf] HTTP:GET [INFO] ALLOWED GET http://api.example.com:443/a [policy:k engine:l7]',
  ]);
  p.gateway.failOnce('umask', 'hang');
  const running = run(p, ['--', 'echo', 'ran']);
  await vi.waitFor(() => expect(p.gateway.store.get('control', 'fault')).toBeUndefined(), 60_000);
  process.kill(running.pid, 'SIGTERM');
  expect(await running).toMatchObject({ exitCode: 143, stdout: '' });
  expect(await actions(p)).toContain('GET https://api.example.com/a');
});

test('nothing runs in a sandbox that is not what the configuration and the flags ask for', async () => {
  const p = await applied(WEBDAV_ONLY, '--safety-level', 'NO_DELETE');
  const refusal = async (...flags) => {
    const { exitCode, stdout, stderr } = await run(p, [...flags, '--', 'echo', 'ran']);
    expect([exitCode === 0, stdout]).toEqual([false, '']);
    return stderr;
  };
  expect(await refusal('--safety-level', 'READ_ONLY')).toContain(`--name ${NAME} --safety-level READ_ONLY`);
  expect(await refusal('--allow-host', 'api.example.com')).toContain('cannot do all that the flags ask for');
  expect(await refusal('--agent', 'claude')).toContain('--agent claude --recreate');
  expect(await refusal('--read', '.')).toContain('--upload');
  p.configure({ safety: { level: 'READ_ONLY' } });
  expect(await refusal()).toContain('can do more than the configuration allows at READ_ONLY');
});

test('the printed commands repeat the flags that they need', async () => {
  const p = project();
  writeFiles(p.project, { 'dw.json': {}, 'other.json': { ...WEBDAV_ONLY, name: 'other' } });
  const follow = (text, pattern, ...more) =>
    p.b2c([...pattern.exec(text)[1].split(' '), ...more], { input: '' });
  const { stdout } = await p.b2c(['setup', 'openshell', '--config', 'other.json', '--name', 'box']);
  const runBlocked = () =>
    follow(stdout, /Open a shell +b2c (.*) -- bash/, '--customer-data', 'block', '--', 'true');
  const refused = await runBlocked();
  expect(refused.exitCode).toBe(1);
  await follow(refused.stderr, /run: b2c (.*)/);
  expect((await runBlocked()).exitCode).toBe(0);
});

test("--env lets no key of the sandbox's agent in", async () => {
  const p = project(WEBDAV_ONLY);
  Object.assign(p.env, { ANTHROPIC_API_KEY: 'model-s3cr3t', COPY: 'Bearer model-s3cr3t' });
  await p.succeed('--agent', 'claude');
  for (const name of ['ANTHROPIC_API_KEY', 'COPY'])
    expect(await run(p, ['--env', name, '--', 'printenv', name])).toMatchObject({ exitCode: 2, stdout: '' });
});

test('without a sandbox, it names the command that makes one', async () => {
  expect(await run(project(WEBDAV_ONLY), ['true'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(`b2c setup openshell --name ${NAME}`),
  });
});
