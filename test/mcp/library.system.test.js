import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import * as library from '../../dist/index.js';
import { MCPServers } from '../../dist/openai.js';
import { ROOT, writeFiles } from '../support/cli.js';
import { NO_SANDBOX, connected, manifest, mcpWorkspace } from './support/client.js';

const { EnvironmentVariable, FSAccess, MCPManifest, SandboxPolicy, SandboxedMCPStdio } = library;

beforeEach(({ skip }) => skip(Boolean(NO_SANDBOX), NO_SANDBOX));

test('the public surface is what the docs promise', () => {
  expect(Object.keys(library).sort().join(' ')).toBe(
    'AuditLog DomainPort EnvironmentVariable FSAccess InputValidator MCPManifest Permission Registry ' +
      'SandboxContext SandboxError SandboxPolicy SandboxedMCPStdio SecretVariable',
  );
});

test('SandboxedMCPStdio shares its consent with the command, and is confined and guarded alike', async () => {
  const { mcp, adopt, project, audit } = mcpWorkspace({ 'src/a': 'text', 'dw.json': '' });
  await mcp(['run', 'probe.json', '--read', 'src', '--env', 'GIVEN', '--prepare', '--yes']);
  adopt();
  vi.stubEnv('GIVEN', 'value');
  const transport = new SandboxedMCPStdio({
    manifest: new MCPManifest(manifest()),
    runtimeArgs: [project],
    runtimePermissions: [new FSAccess(join(project, 'src')), new EnvironmentVariable('GIVEN')],
    guard: { denyActions: ['drop'] },
  });
  const { run, call, client } = await connected(transport);
  expect(await run('[fs.readdirSync(process.argv[2]), process.env.GIVEN]')).toEqual([['src'], 'value']);
  expect(await run(`fs.writeFileSync('${project}/src/a', '')`)).toBe('EROFS');
  expect((await call('drop', {})).isError).toBe(true);
  const closed = new Promise((resolve) => (client.onclose = resolve));
  await expect(run('process.exit(3)')).rejects.toThrow('probe exited with code 3');
  await closed;
  expect(audit().map(({ outcome }) => outcome)).toEqual(['success', 'denied', 'denied', 'error']);
});

test('without consent or a terminal it does not start, and prints the command that gives it', async () => {
  const { env, mcp } = mcpWorkspace();
  const code = `import { SandboxedMCPStdio } from 'b2c-openshell';
    const transport = new SandboxedMCPStdio({ manifest: ${JSON.stringify(manifest())} });
    await transport.start().then(() => transport.close());`;
  const options = { cwd: ROOT, env, extendEnv: false, detached: true, reject: false };
  const start = () => execa(process.execPath, ['--input-type=module', '-e', code], options);
  const [, words] = /probe needs your consent[^]*\nb2c mcp (.*)/.exec((await start()).stderr);
  await mcp(words.split(' '));
  expect(await start()).toMatchObject({ exitCode: 0, stderr: '' });
});

test('a secret is a placeholder, and secret files can be hidden', async () => {
  const { adopt, project } = mcpWorkspace({ 'dw.json': 's3cr3t' });
  adopt();
  vi.stubEnv('API_TOKEN', 'real-s3cr3t');
  const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => stderr.mockRestore());
  const runtimePermissions = [
    new FSAccess(project),
    new library.SecretVariable('API_TOKEN', 'api.example.com'),
  ];
  const { run } = await connected(
    new SandboxedMCPStdio({ manifest: manifest(), runtimePermissions, hideSecretFiles: true, yes: true }),
  );
  expect(await run(`[process.env.API_TOKEN, fs.readFileSync('${project}/dw.json', 'utf8')]`)).toEqual([
    expect.stringMatching(/^b2c_placeholder_/),
    '{}\n',
  ]);
  expect(new SandboxedMCPStdio({ manifest: 'pypi:a==1', runtimePermissions }).manifest).toMatchObject({
    registry: 'pypi',
    package_name: 'a',
    version: '1',
  });
});

test('a policy serves as the guard, and a mistake in the options is named', async () => {
  mcpWorkspace().adopt();
  const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => stderr.mockRestore());
  const server = (options) => new SandboxedMCPStdio({ manifest: manifest(), yes: true, ...options });
  const { call } = await connected(server({ guard: new SandboxPolicy().denyActions(['drop']) }));
  expect([(await call('drop', {})).isError, (await call('echo', {})).isError]).toEqual([true, undefined]);
  server({ gaurd: {} });
  expect(stderr.mock.lastCall[0]).toMatch(/"gaurd". Did you mean guard/);
  expect(() => server({ runtimeArgs: '.' })).toThrow('runtimeArgs takes an array');
  expect(() => new FSAccess('.', true)).toThrow('{ write: true }');
});

test('MCPServers starts them all and closes them all, also when one fails', async () => {
  mcpWorkspace().adopt();
  const quiet = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => quiet.mockRestore());
  const server = (name, fields) =>
    new SandboxedMCPStdio({ manifest: manifest({ name, ...fields }), yes: true });
  const [a, b] = [server('a'), server('b')];
  const servers = await new MCPServers(a, b).connect();
  expect(servers.map(({ name }) => name)).toEqual(['a', 'b']);
  expect(await servers[0].listTools()).toHaveLength(5);
  expect([...(await servers[1].callTool('echo', { n: 1 }))]).toEqual([{ type: 'text', text: '{"n":1}' }]);
  await servers.close();
  await expect(b.send({})).rejects.toThrow('not running');
  await expect(servers[0].listTools()).rejects.toThrow('closed');

  await expect(new MCPServers([a, server('broken', { command: 'false' })]).connect()).rejects.toThrow();
  await expect(a.send({})).rejects.toThrow('not running');
});

const USE = `import { FSAccess, InputValidator, Permission, SandboxContext, SandboxPolicy, SandboxedMCPStdio } from 'b2c-openshell';
import { MCPServers } from 'b2c-openshell/openai';
export const context = new SandboxContext(new SandboxPolicy().setReadOnly(true));
context.register('a', async (params, { signal }) => [params.name, signal.aborted], { validator: new InputValidator() });
const manifest = { name: 'a', description: '', command: 'a', permissions: [Permission.MCP_AC_LOCATION] };
export const transport = new SandboxedMCPStdio({ manifest, runtimePermissions: [new FSAccess('.')] });
export const servers = new MCPServers(transport);`;

const USE_WITH_SDKS = `import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { Agent } from '@openai/agents';
import * as z from 'zod';
import { context, servers, transport } from './use.js';
void new Client({ name: 'a', version: '1' }).connect(transport);
new Agent({ name: 'a', mcpServers: servers });
context.register('b', ({ size }) => size.toFixed(), { validator: z.object({ size: z.number() }) });`;

test('the types need no other package, and fit the SDKs', { timeout: 300_000 }, async () => {
  const { project } = mcpWorkspace({ 'package.json': { type: 'module' }, 'use.ts': USE });
  const installed = join(project, 'node_modules/b2c-openshell');
  const tsc = (cwd, ...args) => execa(join(ROOT, 'node_modules/.bin/tsc'), args, { cwd });
  mkdirSync(installed, { recursive: true });
  cpSync(join(ROOT, 'package.json'), join(installed, 'package.json'));
  await tsc(ROOT, '--noCheck', '--outDir', join(installed, 'dist/types'));
  const strict = [
    '--noEmit',
    '--strict',
    '--module',
    'nodenext',
    '--target',
    'es2022',
    '--skipDefaultLibCheck',
  ];
  expect((await tsc(project, ...strict, 'use.ts')).stdout).toBe('');

  for (const name of ['@modelcontextprotocol', '@openai', 'zod'])
    symlinkSync(join(ROOT, 'node_modules', name), join(project, 'node_modules', name));
  writeFiles(project, { 'sdks.ts': USE_WITH_SDKS });
  expect((await tsc(project, ...strict, '--skipLibCheck', 'sdks.ts')).stdout).toBe('');
});
