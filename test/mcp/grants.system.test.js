import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, readdirSync, renameSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { canWithholdDelete } from '../../src/confine/requirements.ts';
import { writeFiles } from '../support/cli.js';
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

test('write is enough to save through a temporary file and to commit, as the user', async ({ skip }) => {
  skip(!canWithholdDelete(), 'this kernel has no Landlock');
  const { connect, project, home, env } = mcpWorkspace({ 'a.txt': 'old' });
  writeFiles(home, {
    '.gitconfig': '[user]\nname = Dana "\\"D\\"" Example\nemail = dana@example.com\n[a]\ntoken = s3cr3t\n',
  });
  const git = async (...args) => (await execa('git', args, { cwd: project, env, extendEnv: false })).stdout;
  await git('init');
  const { run } = await connect(['probe.json', '--write', '.']);
  const sh = (line) =>
    run(`require('child_process').execSync(${JSON.stringify(line)}, { encoding: 'utf8' })`);
  expect(await run(`(fs.writeFileSync('a.tmp', 'new'), fs.renameSync('a.tmp', 'a.txt'))`)).toBe(null);
  expect(
    await sh('sed -i s/new/newer/ a.txt && git add a.txt && git commit -qm Save && git config --list'),
  ).not.toContain('s3cr3t');
  expect(await git('log', '--format=%an <%ae>')).toBe('Dana "D" Example <dana@example.com>');
  expect(await git('show', 'HEAD:a.txt')).toBe('newer');
  expect(readdirSync(project, { recursive: true }).filter((name) => /tmp|lock|sed/.test(name))).toEqual([]);

  // Neither a file that was saved over, nor a finished one, nor the user's own lock becomes the server's to remove.
  writeFiles(project, { 'users.lock': '' });
  await run(`['done.txt', 'users.lock'].forEach((name) => fs.writeFileSync(name, ''))`);
  for (const name of ['a.txt', 'done.txt', 'users.lock']) {
    expect(await run(`fs.unlinkSync('${name}')`), name).toBe('EACCES');
    expect(await run(`fs.renameSync('${name}', 'b.tmp')`), name).toBe('EACCES');
  }
});

test("write removes what is in the server's temporary folder, and nothing that took a file's place", async ({
  skip,
}) => {
  skip(!canWithholdDelete(), 'this kernel has no Landlock');
  const { connect, project } = mcpWorkspace({ 'a.txt': '', edited: '' });
  symlinkSync('a.txt', join(project, 'link'));
  mkdirSync(join(project, 'empty'));
  const { run } = await connect(['probe.json', '--write', '.']);
  for (const code of [
    `fs.writeFileSync('tmplx3k', ''), fs.unlinkSync('tmplx3k')`,
    `fs.writeFileSync('b.json.new', ''), fs.renameSync('b.json.new', 'b.json')`,
    `fs.mkdirSync('tmp1/a', { recursive: true }), fs.writeFileSync('tmp1/a/b', ''), fs.rmSync('tmp1', { recursive: true })`,
  ])
    expect(await run(`(${code})`), code).toBe(null);

  expect(await run(`fs.openSync('.never/', 'w')`)).toMatch(/^E/);
  await run(`(fs.writeFileSync('.saved', ''), fs.writeFileSync('c.tmp', ''), fs.mkdirSync('d.tmp'))`);
  writeFiles(project, { '.never': '' });
  renameSync(join(project, 'edited'), join(project, '.saved'));
  for (const code of [
    `unlinkSync('.saved')`,
    `renameSync('c.tmp', 'link')`,
    `renameSync('d.tmp', 'empty')`,
    `unlinkSync('.never')`,
  ])
    expect(await run(`fs.${code}`), code).toBe('EACCES');
});

test('what the sandbox refuses is a denial in the log, and the model learns which grant is missing', async ({
  skip,
}) => {
  skip(!canWithholdDelete(), 'this kernel has no Landlock');
  const { connect, audit } = mcpWorkspace({ 'r/f': '', 'w/f': '', 'other/f': '' });
  const { call } = await connect('probe.json --read r --write w'.split(' '));
  const notes = [];
  for (const code of [
    `writeFileSync('r/f', '')`,
    `unlinkSync('w/f')`,
    `readFileSync('other/f')`,
    `readFileSync('r/typo')`,
  ])
    notes.push((await call('run', { code: `fs.${code}`, inFull: true })).content[1]?.text.match(/--\w+/)[0]);
  expect(notes).toEqual(['--write', '--delete', '--read', undefined]);
  expect(audit().map(({ outcome }) => outcome)).toEqual(['denied', 'denied', 'denied', 'error']);
});

test("a server's home lasts, and no other server's grant shows it", async () => {
  const { connect, root, home } = mcpWorkspace({ 'other.json': manifest({ name: 'other' }) });
  const note = `process.env.HOME + '/note'`;
  const first = await connect(['probe.json']);
  const path = await first.run(`(fs.writeFileSync(${note}, 'blue'), ${note})`);
  expect(await (await connect(['probe.json', '--env', 'A'])).run(`fs.readFileSync(${note}, 'utf8')`)).toBe(
    'blue',
  );
  const other = await connect(['other.json', '--read', root]);
  expect(await other.run(`[fs.existsSync(${note}), fs.existsSync('${path}')]`)).toEqual([false, false]);
  expect(existsSync(join(home, 'note'))).toBe(false);
});

test('secret files are hidden by default without a manifest, and on request with one', async () => {
  const token = { mcpServers: { a: { env: { API_TOKEN: 's3cr3t' } } } };
  const files = {
    'dw.json': '"s3cr3t"',
    'app/prod.env': 's3cr3t',
    '.env': 'named',
    '.cursor/mcp.json': token,
    'a.txt': 'text',
  };
  const { connect } = mcpWorkspace(files);
  const read = async (...args) =>
    (await connect(args)).run(
      `${JSON.stringify(Object.keys(files))}.map((name) => fs.readFileSync(name, 'utf8'))`,
    );
  const grants = ['--delete', '.', '--read', '.env'];
  const hidden = ['{}\n', '', 'named', '{}\n', 'text'];
  expect(await read('command:node', ...grants, '--', PROBE)).toEqual(hidden);
  expect(await read('probe.json', ...grants, '--hide-secret-files')).toEqual(hidden);
  expect((await read('probe.json', ...grants))[0]).toBe('"s3cr3t"');
  expect((await read('command:node', ...grants, '--no-hide-secret-files', '--', PROBE))[0]).toBe('"s3cr3t"');
});

test('git neither reports nor commits a hidden file as emptied', async () => {
  const { connect, project, home, env } = mcpWorkspace({ '.env.example': 'KEY=', 'a.txt': 'old' });
  writeFiles(home, { '.gitconfig': '[user]\nname = Dana\nemail = dana@example.com\n' });
  const onHost = async (line) =>
    (await execa('sh', ['-c', line], { cwd: project, env, extendEnv: false })).stdout;
  await onHost('git init && git add . && git commit -m First && echo s3cr3t >dw.json && echo new >a.txt');
  const { run } = await connect(['command:node', '--delete', '.', '--', PROBE]);
  const line = 'git status --short && git add . && git commit -qm Second';
  expect(await run(`require('child_process').execSync('${line}', { encoding: 'utf8' })`)).toBe(' M a.txt\n');
  expect(await onHost('git show --name-only --format=%s')).toBe('Second\n\na.txt');
});

test('a secret file stays hidden when an editor replaces it', async () => {
  const { connect, project } = mcpWorkspace({ 'dw.json': 'old-s3cr3t' });
  const { run } = await connect(['command:node', '--write', '.', '--', PROBE]);
  for (const draft of ['first', 'second']) {
    writeFiles(project, { [draft]: 'new-s3cr3t' });
    renameSync(join(project, draft), join(project, 'dw.json'));
    expect(await run(`fs.readFileSync('dw.json', 'utf8')`)).toBe('{}\n');
  }
});

test('a granted home shows the documents, but not the settings and logins in it', async () => {
  const { connect, home } = mcpWorkspace();
  writeFiles(home, { '.aws/credentials': 's3cr3t', 'notes.txt': 'text' });
  const { run } = await connect(['command:node', '--read', home, '--', PROBE]);
  expect(await run(`[fs.readdirSync('${home}/.aws'), fs.readFileSync('${home}/notes.txt', 'utf8')]`)).toEqual(
    [[], 'text'],
  );
  expect(await run(`fs.writeFileSync(process.env.HOME + '/note', '')`)).toBe(null);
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

test('a write beside a grant fails, also where the project is in a temporary folder', async () => {
  const { connect } = mcpWorkspace({ 'src/a': '' });
  const { run } = await connect(['probe.json', '--delete', 'src']);
  for (const path of ['report.md', '../report.md'])
    expect(await run(`fs.writeFileSync('${path}', '')`)).toBe('EROFS');
  expect(await run(`fs.writeFileSync(require('os').tmpdir() + '/scratch', '')`)).toBe(null);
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

test('a server can neither change a guardrails file nor plant one', async () => {
  const { connect, project } = mcpWorkspace({
    'dw.json': {},
    'shop/.openshell/guardrails.yaml': 'version: 1',
  });
  const { run } = await connect(['probe.json', '--delete', '.', '--hide-secret-files'], {
    env: { XDG_CONFIG_HOME: join(project, 'settings') },
  });
  for (const folder of ['.openshell', 'shop/.openshell', 'settings/b2c-openshell']) {
    await run(`fs.mkdirSync('${folder}', { recursive: true })`);
    expect(await run(`fs.writeFileSync('${folder}/guardrails.yaml', 'hosts: []')`)).toBe('EROFS');
    expect(await run(`fs.renameSync('${folder.split('/')[0]}', 'moved')`)).toBe('EBUSY');
  }
});
