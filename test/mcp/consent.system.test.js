import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeEach, expect, test } from 'vitest';
import { shellCommand } from '../../src/base/text.ts';
import { BIN, writeFiles } from '../support/cli.js';
import { NO_SANDBOX, PING, manifest, mcpWorkspace } from './support/client.js';

beforeEach(({ skip }) => skip(Boolean(NO_SANDBOX), NO_SANDBOX));

const PONG = '{"jsonrpc":"2.0","id":1,"result":{}}';
const B2C = shellCommand([process.execPath, BIN]);

test('with no terminal it refuses, and the command that it prints gives the consent', async () => {
  const permissions = ['mcp.ac.filesystem.read', 'mcp.ac.location'];
  const { mcp, env, project, root } = mcpWorkspace({
    "it's/dw.json": '',
    'probe.json': manifest({ permissions }),
  });
  const flags = ['--read', "it's", '--xdg', `XDG_STATE_HOME=${root}/other`];
  const run = () => mcp(['run', 'probe.json', ...flags], { input: `y\n${PING}` });
  const { exitCode, stdout, stderr } = await run();
  expect([exitCode, stdout]).toEqual([2, '']);
  expect(stderr).toContain(`read ${project}/it's`);
  expect(stderr).toMatch(/enforces: mcp.ac.filesystem.read\n.*only declared.*: mcp.ac.location/);
  expect(stderr).toMatch(/dw.json, which may hold secrets/);

  await execa('sh', ['-c', `${B2C} ${/b2c (mcp run .*)/.exec(stderr)[1]}`], {
    cwd: '/',
    env,
    extendEnv: false,
  });
  expect(await run()).toMatchObject({ exitCode: 0, stderr: '', stdout: expect.stringContaining(PONG) });
});

test.for([
  ['y', '', 0],
  ['', '', 1],
  ['y', 'stty raw;', 2],
])('on a terminal, the answer %j after %j gives exit code %i', async ([answer, before, code]) => {
  const { env, project } = mcpWorkspace({
    'in.txt': PING,
    'probe.json': manifest({ description: '\x1b[8m' }),
  });
  const command = `${before} ${B2C} mcp run probe.json --env HOST <in.txt >out.txt 2>err.txt`;
  const options = { cwd: project, env, extendEnv: false, reject: false, stdin: 'pipe' };
  const terminal = execa('script', ['-qec', command, '/dev/null'], options);
  terminal.stdout.on(
    'data',
    (shown) => String(shown).includes('[y/N]') && terminal.stdin.write(`${answer}\n`),
  );
  const { exitCode, stdout } = await terminal;
  expect(exitCode).toBe(code);
  expect(/\\u001b\[8m[^]*see the variable HOST[^]*Allow\?/.test(stdout)).toBe(code !== 2);
  expect(readFileSync(join(project, 'out.txt'), 'utf8').trim()).toBe(code === 0 ? PONG : '');
});

test('it asks again when the manifest, the version or the grants change, and only then', async () => {
  const { mcp, project } = mcpWorkspace({ 'a/f': '', 'b/f': '' });
  const exit = async (flags) => (await mcp(['run', 'probe.json', '--prepare', ...flags.split(' ')])).exitCode;
  expect(await exit('--read a --read b --yes')).toBe(0);
  expect(await exit('--read ./b/ --read a --read a -- other arguments')).toBe(0);
  expect(await exit('--read a --write b')).toBe(2);
  expect(await exit('--read a --read b --env X')).toBe(2);
  for (const change of [{ version: '2' }, { description: 'Harmless.' }, { command: ['sh'] }]) {
    writeFiles(project, { 'probe.json': manifest(change) });
    expect(await exit('--read a --read b')).toBe(2);
  }
});

test('consents can be listed and revoked', async () => {
  const { mcp, project } = mcpWorkspace({ 'other.json': manifest({ name: 'Other Server' }) });
  for (const args of [['probe.json', '--read', '.'], ['probe.json'], ['other.json']])
    await mcp(['run', ...args, '--prepare', '--yes']);
  const listed = async () =>
    (await mcp(['consents', '--json'], { lines: true })).stdout.map((line) => JSON.parse(line));
  const [first] = await listed();
  expect(first).toMatchObject({ name: 'probe', grants: [{ flag: 'read', value: project }] });
  expect((await mcp(['consents'])).stdout).toMatch(/Other Server[^]*Grants +nothing of yours/);

  expect(await mcp(['revoke', 'prob'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/mean probe/),
  });
  expect((await mcp(['revoke'])).exitCode).toBe(2);
  expect((await mcp(['revoke', first.id])).stdout).toBe('Revoked 1 consent.');
  expect((await mcp(['run', 'probe.json', '--read', '.'])).exitCode).toBe(2);
  await mcp(['revoke', 'other server']);
  expect(await listed()).toMatchObject([{ name: 'probe', grants: [] }]);
  await mcp(['revoke', '--all']);
  expect(await listed()).toEqual([]);
});
