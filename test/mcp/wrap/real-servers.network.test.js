// The real servers, as their makers' instructions put them into a client's file, after `mcp wrap`.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { writeFiles } from '../../support/cli.js';
import { NO_SANDBOX, mcpWorkspace } from '../support/client.js';
import { tokenApi } from '../support/token-api.js';

beforeEach(({ skip }) => skip(Boolean(NO_SANDBOX), NO_SANDBOX));

const SLOW = { timeout: 400_000 };
const npx = (name, ...args) => ({
  command: 'npx',
  args: ['-y', `@modelcontextprotocol/server-${name}`, ...args],
});
const uvx = (name, ...args) => ({ command: 'uvx', args: [`mcp-server-${name}`, ...args] });

/** The user's own settings of npm and pip, with folders of the test's own for all that we store. */
const usersShell = ({ root }) => ({
  ...process.env,
  ...Object.fromEntries(['STATE', 'CACHE', 'DATA'].map((kind) => [`XDG_${kind}_HOME`, join(root, kind)])),
});

/** Wraps one entry. Gives a function that starts it as a desktop client does, and that gives a way to call its tools. */
async function wrapped(space, entry, ...flags) {
  const file = join(space.project, '.vscode/mcp.json');
  writeFiles(space.project, { '.vscode/mcp.json': { servers: { server: entry } } });
  const { stderr } = await space.mcp(['wrap', file, '--yes', ...flags], {
    env: usersShell(space),
    reject: true,
  });
  expect(stderr).toMatch(/Installed/);
  const { server } = JSON.parse(readFileSync(file, 'utf8')).servers;
  return async (variables) => {
    const { call } = await space.start(server, { workspaceFolder: space.project, ...variables });
    return async (name, args = {}) => {
      const { isError, content } = await call(name, args);
      expect(isError, content[0].text).toBeFalsy();
      return content[0].text;
    };
  };
}

test('filesystem reads, edits and moves, and finds dw.json empty', SLOW, async () => {
  const space = mcpWorkspace({ 'a.txt': 'old', 'dw.json': { password: 's3cr3t' } });
  const call = await (await wrapped(space, npx('filesystem', '${workspaceFolder}')))();
  const at = (name) => join(space.project, name);
  await call('edit_file', { path: at('a.txt'), edits: [{ oldText: 'old', newText: 'new' }] });
  await call('move_file', { source: at('a.txt'), destination: at('b.txt') });
  expect(readFileSync(at('b.txt'), 'utf8')).toBe('new');
  expect(await call('read_text_file', { path: at('dw.json') })).toBe('{}\n');
});

test('git commits as the user', SLOW, async () => {
  const space = mcpWorkspace({ 'a.txt': 'text' });
  writeFiles(space.home, { '.gitconfig': '[user]\nname = Dana\nemail = dana@example.com\n' });
  const git = (...args) => execa('git', args, { cwd: space.project, env: space.env, extendEnv: false });
  await git('init');
  await git('commit', '--allow-empty', '-m', 'First');
  const call = await (await wrapped(space, uvx('git', '--repository', '.')))();
  const repo_path = space.project;
  await call('git_create_branch', { repo_path, branch_name: 'work' });
  await call('git_checkout', { repo_path, branch_name: 'work' });
  await call('git_add', { repo_path, files: ['a.txt'] });
  await call('git_commit', { repo_path, message: 'Add a' });
  expect((await git('log', '-1', '--format=%s by %an <%ae>', 'work')).stdout).toBe(
    'Add a by Dana <dana@example.com>',
  );
});

test('fetch turns a page of a granted host into text', SLOW, async () => {
  const html = `<html><body><article><h1>Boots</h1><p>${'They keep the rain out. '.repeat(20)}</p></article></body></html>`;
  const site = createServer(({ url }, response) =>
    url === '/robots.txt'
      ? response.writeHead(404).end()
      : response.writeHead(200, { 'content-type': 'text/html' }).end(html),
  );
  await once(site.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void site.close().closeAllConnections());
  const host = `127.0.0.1:${site.address().port}`;
  // The server reads from loopback, where the test's site is, only when it is told to.
  const call = await (
    await wrapped(
      mcpWorkspace(),
      uvx('fetch', '--allow-private-ips'),
      '--server',
      'server',
      '--allow-host',
      host,
    )
  )();
  const page = await call('fetch', { url: `http://${host}/boots` });
  expect(page).toContain('They keep the rain out.');
  expect(page).not.toContain('<p>');
});

test('memory remembers from one start to the next', SLOW, async () => {
  const start = await wrapped(mcpWorkspace(), npx('memory'));
  await (
    await start()
  )('create_entities', { entities: [{ name: 'Shop', entityType: 'site', observations: ['sells boots'] }] });
  expect(await (await start())('read_graph')).toContain('sells boots');
});

test('time converts', SLOW, async () => {
  const call = await (await wrapped(mcpWorkspace(), uvx('time', '--local-timezone=Europe/Berlin')))();
  expect(
    await call('convert_time', { source_timezone: 'UTC', time: '12:00', target_timezone: 'Asia/Tokyo' }),
  ).toContain('T21:00');
});

test('gitlab signs in to a stand-in with a token that it does not hold', SLOW, async () => {
  const space = mcpWorkspace();
  const api = await tokenApi(space.root, 'gitlab', () => []);
  const env = {
    GITLAB_PERSONAL_ACCESS_TOKEN: '${input:token}',
    GITLAB_API_URL: `https://${api.host}/api/v4`,
    NODE_EXTRA_CA_CERTS: api.cert,
  };
  const call = await (await wrapped(space, { ...npx('gitlab'), env }))({ 'input:token': 'glpat-s3cr3t' });
  expect(JSON.parse(await call('search_repositories', { search: 'shop' }))).toMatchObject({ items: [] });
  expect(api.requests).toMatchObject([
    { url: expect.stringContaining('search=shop'), headers: { authorization: 'Bearer glpat-s3cr3t' } },
  ]);
  expect(readFileSync(join(space.project, '.vscode/mcp.json'), 'utf8')).toContain(
    `"GITLAB_PERSONAL_ACCESS_TOKEN@${api.host}"`,
  );
});
