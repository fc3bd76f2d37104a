import { once } from 'node:events';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { canWithholdDelete } from '../../src/confine/requirements.ts';
import { NO_SANDBOX, PROBE, manifest, mcpWorkspace } from './support/client.js';

beforeEach(({ skip }) => skip(Boolean(NO_SANDBOX), NO_SANDBOX));

async function loopbackServer() {
  const server = createServer((_, response) => response.end('hello'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

test('by default a server has no files, no environment and no network', async () => {
  const port = await loopbackServer();
  const { connect } = mcpWorkspace({ 'dw.json': 's3cr3t' });
  const { run } = await connect(['probe.json'], { env: { API_KEY: 's3cr3t' } });
  expect(await run(`fs.readdirSync('.')`)).toEqual([]);
  expect((await run('Object.keys(process.env)')).sort()).toEqual(['HOME', 'LANG', 'PATH', 'PWD', 'TMPDIR']);
  expect(await run(`connect('127.0.0.1', ${port})`)).toBe('ECONNREFUSED');
});

test('read, write and delete are separate', async ({ skip }) => {
  skip(!canWithholdDelete(), 'this kernel has no Landlock');
  const { connect, project } = mcpWorkspace({ 'r/f': 'a', 'w/f': 'a', 'd/f': 'a', 'd/kept/f': 'a' });
  const { run } = await connect('probe.json --read r --write w --delete d --read d/kept'.split(' '));
  const tries = (folder) => [
    `readFileSync('${folder}/f', 'utf8')`,
    `appendFileSync('${folder}/f', 'b')`,
    `unlinkSync('${folder}/f')`,
  ];
  const outcomes = (folder) => Promise.all(tries(folder).map((code) => run(`fs.${code}`)));
  expect(await outcomes('r')).toEqual(['a', 'EROFS', 'EROFS']);
  expect(await outcomes('w')).toEqual(['a', null, 'EACCES']);
  expect(await outcomes('d')).toEqual(['a', null, null]);
  expect(await outcomes('d/kept')).toEqual(['a', 'EROFS', 'EROFS']);
  expect([readFileSync(join(project, 'w/f'), 'utf8'), existsSync(join(project, 'd/f'))]).toEqual([
    'ab',
    false,
  ]);
});

test('a granted host is the only one in reach, and a granted variable stays out of the log', async () => {
  const [open, closed] = [await loopbackServer(), await loopbackServer()];
  const { connect, audit } = mcpWorkspace();
  const flags = ['--allow-host', `127.0.0.1:${open}`, '--env', 'GIVEN', '--env', 'UNSET'];
  const { run } = await connect(['probe.json', ...flags], { env: { GIVEN: 'given-s3cr3t', OTHER: 'x' } });
  expect(await run(`fetch('http://127.0.0.1:${open}').then((reply) => reply.text())`)).toBe('hello');
  expect(await run(`fetch('http://127.0.0.1:${closed}').then((reply) => reply.text())`)).not.toBe('hello');
  expect(await run('[process.env.GIVEN, process.env.OTHER, process.env.UNSET]')).toEqual([
    'given-s3cr3t',
    null,
    null,
  ]);
  await run('Promise.reject(new Error(process.env.GIVEN))');
  expect(audit()).toContainEqual(
    expect.objectContaining({ action: `CONNECT 127.0.0.1:${closed}`, outcome: 'denied' }),
  );
  expect(JSON.stringify(audit())).not.toContain('s3cr3t');
});

test('even the widest grant leaves out the consents, and what decides the next run', async () => {
  const { connect, root, state } = mcpWorkspace({ 'guard.json': {}, '.git/hooks/x': '', '.mcp.json': {} });
  const { run } = await connect(['probe.json', '--guard', 'guard.json', '--delete', root, '--delete', '.']);
  expect(await run(`fs.readdirSync('${state}')`)).toEqual([]);
  for (const file of ['probe.json', 'guard.json', '.git/hooks/pre-commit', '.mcp.json', `${state}/forged`])
    expect(await run(`fs.writeFileSync('${file}', '')`), file).toBe('EROFS');
  expect(await run(`fs.writeFileSync('other.json', '')`)).toBe(null);
});

test('a folder can be granted through a link', async () => {
  const { connect, project } = mcpWorkspace({ 'real/f': 'a' });
  symlinkSync('real', join(project, 'link'));
  const { run } = await connect(['probe.json', '--read', 'link', '--', './link/f']);
  expect(await run(`fs.readFileSync(process.argv[2], 'utf8')`)).toBe('a');
});

test("a manifest's command brings in its script, but no other file that it names", async () => {
  const { connect, project } = mcpWorkspace({
    'tools/server.cjs': readFileSync(PROBE),
    'tools/key.pem': 's3cr3t',
    'tools/m.json': manifest({ command: 'node server.cjs ./key.pem', permissions: [] }),
  });
  const { run } = await connect(['tools/m.json']);
  expect(await run(`fs.readdirSync('${project}/tools')`)).toEqual(['server.cjs']);
});

test.for([
  [['--write', '.'], /--write .* needs mcp.ac.filesystem.write, which the manifest/],
  [['--env', 'A'], /needs mcp.ac.system.env.read/],
  [['--allow-host', 'example.com'], /example.com:443 needs mcp.ac.network.client/],
  [['--env', 'A=s3cr3t'], /without a value/],
  [['--env', 'LD_PRELOAD'], /belongs to the sandbox/],
  [['--read', 'nowhere'], /nowhere" does not exist/],
  [['--read', ''], /does not exist/],
  [['--read', '/'], /cannot be granted/],
  [['--delete', '..', '--write', '.'], /lies inside --delete/],
  [['--image', 'mine'], /needs --runtime docker/],
])('%j is refused before any consent', async ([flags, message]) => {
  const { mcp, state } = mcpWorkspace({
    'probe.json': manifest({ permissions: ['mcp.ac.filesystem.read'] }),
  });
  const { exitCode, stderr } = await mcp(['run', 'probe.json', '--yes', ...flags]);
  expect(stderr).toMatch(message);
  expect(stderr).not.toContain('s3cr3t');
  expect([exitCode, existsSync(state)]).toEqual([2, false]);
});
