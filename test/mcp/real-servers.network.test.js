// The real servers, from the registries that this machine's npm and pip are set up for.
import { existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { execa } from 'execa';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { ROOT, writeFiles } from '../support/cli.js';
import { bystander } from '../support/sandbox.js';
import { NO_SANDBOX, mcpWorkspace } from './support/client.js';

const cache = mkdtempSync(join(tmpdir(), 'b2c-cache-'));
afterAll(() => rmSync(cache, { recursive: true }));
beforeEach(({ skip }) => skip(Boolean(NO_SANDBOX), NO_SANDBOX));

const example = (name) => join(ROOT, 'examples/mcp', name);
const textOf = async (call) => (await call).content[0].text;

async function prepared(flags, files) {
  const space = mcpWorkspace(files);
  const env = {
    ...process.env,
    XDG_CACHE_HOME: cache,
    XDG_DATA_HOME: join(space.home, '.local/share'),
    XDG_STATE_HOME: join(space.home, '.local/state'),
  };
  await space.mcp(['run', ...flags, '--prepare', '--yes'], { env, reject: true });
  return { ...space, env };
}

test(
  'server-filesystem, told to serve everything, stays inside its grants',
  { timeout: 300_000 },
  async () => {
    const flags = [example('filesystem.json'), '--read', 'src', '--delete', 'out'];
    const { connect, env, project } = await prepared(flags, {
      'src/a': 'text',
      'out/b': 'old',
      'dw.json': 's3cr3t',
    });
    symlinkSync('../dw.json', join(project, 'src/link'));
    const { call } = await connect([...flags, '--', '/'], { env });
    const at = (path) => ({ path: join(project, path), content: 'new' });
    expect(await textOf(call('read_text_file', at('src/a')))).toBe('text');
    for (const path of ['dw.json', 'src/link', 'src/../dw.json'])
      expect(await textOf(call('read_text_file', at(path)))).toMatch(/ENOENT|does not exist/);
    expect(await textOf(call('write_file', at('src/new')))).toMatch(/EROFS/);
    await call('write_file', at('out/b'));
    expect(readFileSync(join(project, 'out/b'), 'utf8')).toBe('new');
  },
);

test("the example guard holds, and the client's roots do not replace the grants", async () => {
  const flags = [example('filesystem.json'), '--delete', 'src'];
  const { connect, env, project } = await prepared(flags, { 'src/.env': 's3cr3t' });
  const client = new Client({ name: 'editor', version: '1' }, { capabilities: { roots: {} } });
  client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL('/usr').href }] }));
  const { call } = await connect([...flags, '--guard', example('filesystem.guard.json')], { env, client });
  await expect
    .poll(() => textOf(call('list_allowed_directories', {})), { timeout: 20_000 })
    .toContain(`${project}/src`);
  const tools = (await client.listTools()).tools.map(({ name }) => name);
  expect(tools).toContain('read_text_file');
  expect(tools).not.toContain('write_file');
  expect(await textOf(call('write_file', { path: `${project}/src/a`, content: '' }))).toMatch(/denied/);
  expect(await textOf(call('read_text_file', { path: `${project}/src/.env` }))).toMatch(/denied/);
});

test('the OpenAI example lists a folder', async () => {
  const { env, project } = await prepared([example('filesystem.json'), '--read', 'src'], {
    'src/cart.js': '',
  });
  const model = join(import.meta.dirname, 'support/scripted-model.js');
  const args = ['--import', model, example('openai-agent.js'), 'src'];
  const { stdout } = await execa(process.execPath, args, { cwd: project, env, detached: true });
  expect(stdout).toContain('[FILE] cart.js');
});

test(
  'mcp-server-git reads its grant, and cannot write there, look elsewhere or call out',
  { timeout: 300_000 },
  async () => {
    const flags = [example('git.json'), '--read', 'granted'];
    const { connect, env, project } = await prepared(flags, { 'granted/a': 'a', 'other/a': 'a' });
    const git = (cwd, ...args) =>
      execa('git', ['-c', 'user.name=Dev', '-c', 'user.email=dev@example.com', ...args], { cwd });
    const [granted, other] = [join(project, 'granted'), join(project, 'other')];
    for (const repository of [granted, other]) {
      await git(repository, 'init');
      await git(repository, 'add', '.');
      await git(repository, 'commit', '-m', 'First commit');
    }
    const server = await bystander();
    // The server has no tool that connects, but git runs a repository's diff program for it.
    await git(granted, 'config', 'diff.external', `curl -sS http://${server.host} 2>&1; :`);
    writeFiles(granted, { a: 'changed' });

    const { call } = await connect(flags, { env });
    expect(await textOf(call('git_log', { repo_path: granted }))).toContain('First commit');
    expect((await call('git_log', { repo_path: other })).isError).toBe(true);
    expect((await call('git_create_branch', { repo_path: granted, branch_name: 'x' })).isError).toBe(true);
    expect(existsSync(join(granted, '.git/refs/heads/x'))).toBe(false);
    expect(await textOf(call('git_diff_unstaged', { repo_path: granted }))).toMatch(/Failed to connect/);
    expect(server.connections).toBe(0);
  },
);
