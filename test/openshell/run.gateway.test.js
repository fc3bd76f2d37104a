import { execa } from 'execa';
import { expect, test, vi } from 'vitest';
import { shellCommand } from '../../src/base/text.ts';
import { WEBDAV } from '../support/b2c-server.js';
import { BIN } from '../support/cli.js';
import { asB2cProgram, gatewayProject, hostOf } from '../support/gateway/project.js';

test('a command has the project, its streams, its variables and its exit code, even in a stopped sandbox', async () => {
  const p = await gatewayProject({ files: { 'app.js': 'code' } });
  await p.setup('--safety-level', 'READ_ONLY', '--upload');
  expect((await p.openshell('sandbox', 'stop', p.name)).failed).toBe(false);
  const script = 'cat app.js -; echo "$PWD $NOTE" >&2; exit 7';
  const options = { input: ' and input', flags: ['--env', 'NOTE'], env: { NOTE: "it's\n$text" } };
  expect(await p.run(['sh', '-c', script], options)).toMatchObject({
    exitCode: 7,
    stdout: 'code and input',
    stderr: expect.stringContaining("/sandbox/project it's\n$text"),
  });
  expect((await p.run(['sh', '-c', 'kill -9 $$'])).exitCode).toBe(137);
  expect((await p.run(['no-such-program'])).exitCode).toBe(127);

  const inside = ['sh', '-c', 'test -t 0 && test -t 1 && echo has a terminal; exit 5'];
  const command = shellCommand([process.execPath, BIN, 'agent', 'run', '--backend', 'openshell', ...inside]);
  const words =
    process.platform === 'linux' ? ['-qec', command, '/dev/null'] : ['-q', '/dev/null', 'sh', '-c', command];
  const onTerminal = await execa('script', words, {
    cwd: p.project,
    env: p.env,
    extendEnv: false,
    reject: false,
  });
  expect(onTerminal).toMatchObject({ exitCode: 5, stdout: expect.stringContaining('has a terminal') });
});

test('a signal ends the command inside, with all that it started', async () => {
  const p = await gatewayProject();
  await p.setup('--safety-level', 'READ_ONLY');
  const running = p.run(['sh', '-c', 'sleep 987 & echo started; wait']);
  await new Promise((done) => running.stdout.once('data', done));
  running.kill('SIGTERM');
  expect((await running).exitCode).toBe(143);
  const commands = async () => (await p.run(['sh', '-c', 'cat /proc/[0-9]*/comm'])).stdout;
  await vi.waitFor(async () => expect(await commands()).not.toContain('sleep'), 60_000);
});

test('10,000 requests in one burst give 10,000 entries', async () => {
  const p = await gatewayProject();
  await p.setup('--safety-level', 'READ_ONLY');
  const burst = `let next = 0;
    await Promise.all(Array.from({ length: 16 }, async () => {
      while (next < 10000) await (await fetch('https://${hostOf('instance')}${WEBDAV}/Logs/burst-' + next++)).text();
    }));`;
  expect(await p.run(asB2cProgram(burst))).toMatchObject({ exitCode: 0, stderr: '' });
  expect(p.server.requests).toHaveLength(10_000);
  const entries = await p.entries();
  const actions = entries.map(({ action }) => action).filter((action) => action.includes('/burst-'));
  expect([actions.length, new Set(actions).size]).toEqual([10_000, 10_000]);
  expect(JSON.stringify(entries)).not.toContain('ssh relay');
  expect((await p.b2c(['audit', 'verify', '--name', p.name])).exitCode).toBe(0);
}, 3_600_000);
