import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { writeFiles } from '../support/cli.js';
import { NO_SANDBOX, PING, manifest, mcpWorkspace } from './support/client.js';
import { SEEN, startRegistry } from './support/registry.js';

let registry;
beforeAll(async () => void (registry = await startRegistry()));
afterAll(() => registry.stop());
beforeEach(({ skip }) => skip(Boolean(NO_SANDBOX), NO_SANDBOX));

function withPackage(package_name, fields) {
  const space = mcpWorkspace({
    'm.json': manifest({ registry: 'npm', package_name, ...fields }),
    '.npmrc': 'registry=http://project.invalid/',
  });
  writeFiles(space.home, { '.npmrc': registry.npmrc });
  const cache = join(space.home, '.cache/b2c-openshell');
  const leaks = async () => (await execa('grep', ['-rl', 's3cr3t', cache], { reject: false })).stdout;
  return { ...space, cache, leaks };
}

test("it installs once, and the package's script gets no token, grant, file or network", async () => {
  const { mcp, connect, home, leaks } = withPackage('probe');
  const flags = ['m.json', '--read', '.', '--env', 'GIVEN', '--allow-host', registry.other];
  const env = { GIVEN: 'given-s3cr3t' };
  expect((await mcp(['run', ...flags, '--prepare', '--yes'], { env })).stderr).toMatch(
    /Installed probe 1.0.0/,
  );
  rmSync(join(home, '.npmrc'));

  const { run } = await connect(flags, { env });
  const seen = await run(SEEN);
  expect(seen).toMatchObject({ network: 'refused', files: ['', 'ENOENT'] });
  expect(seen.environments.join()).toContain('npm_lifecycle_event=postinstall');
  expect(await leaks()).toBe('');
  expect(await run(`fs.writeFileSync(require.main.filename, '')`)).toBe('EROFS');
});

test('a package needs no manifest, and the command that is printed gives its consent', async () => {
  const { mcp, audit } = withPackage('unused');
  const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'echo', arguments: {} } };
  const run = (...flags) =>
    mcp(['run', 'npm:probe@1.0.0', '--read', '.', ...flags], { input: JSON.stringify(call) });
  const refused = await run();
  expect(refused.exitCode).toBe(2);
  await mcp(/b2c mcp (run .*)/.exec(refused.stderr)[1].split(' '));
  expect((await run()).exitCode).toBe(0);
  expect(audit()).toMatchObject([{ action: 'echo', outcome: 'success' }]);
  expect((await run('--no-hide-secret-files')).stderr).toMatch(/needs your consent/);
  for (const target of ['npm:probe@^1', 'pypi:a>=1', 'npm:../a', 'npm:--registry=example.com'])
    expect((await mcp(['run', target, '--yes'])).stderr).toMatch(/not the name of a package/);
});

test('--install-host lets the script out, and not the server', async () => {
  const { run } = await withPackage('probe').connect(['m.json', '--install-host', registry.other]);
  expect((await run(SEEN)).network).toBe('hello');
  expect(await run(`fetch('http://${registry.other}')`)).toBe('fetch failed');
});

test('nothing is installed before consent, and a new version needs a new one', async () => {
  registry.publish('moving', '1.0.0');
  const { mcp, cache, home } = withPackage('moving');
  expect((await mcp(['run', 'm.json'])).exitCode).toBe(2);
  expect(readdirSync(home)).toEqual(['.npmrc']);
  await mcp(['run', 'm.json', '--prepare', '--yes']);
  registry.publish('moving', '2.0.0');
  expect((await mcp(['run', 'm.json'])).exitCode).toBe(0);
  rmSync(cache, { recursive: true });
  const { exitCode, stderr } = await mcp(['run', 'm.json']);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('was 1.0.0, and is now 2.0.0')]);
});

test('two first runs at once leave one install', async () => {
  const { mcp, cache } = withPackage('probe@1.0.0');
  const runs = await Promise.all([1, 2].map(() => mcp(['run', 'm.json', '--yes'])));
  expect(runs.map(({ exitCode }) => exitCode)).toEqual([0, 0]);
  const [home] = readdirSync(join(cache, 'mcp'));
  expect(readdirSync(join(cache, 'mcp', home))).toHaveLength(2);
});

test('a failed install says why and leaves nothing', async () => {
  const { mcp, cache } = withPackage('probe', { version: '9.9.9' });
  const { exitCode, stdout, stderr } = await mcp(['run', 'm.json', '--yes']);
  expect([exitCode, stdout]).toEqual([1, '']);
  expect(stderr).toMatch(/Installing probe@9.9.9 failed[^]*No matching version/);
  expect(readdirSync(join(cache, 'mcp'), { recursive: true })).toHaveLength(1);
});

test('of several commands, the manifest chooses one', async () => {
  registry.publish('twins', '1.0.0', { bin: { left: 'probe.cjs', right: 'probe.cjs' } });
  const { mcp, connect, project } = withPackage('twins');
  expect((await mcp(['run', 'm.json', '--yes'])).stderr).toMatch(
    /"bin" in the manifest to one of: left, right/,
  );
  writeFiles(project, { 'm.json': manifest({ registry: 'npm', package_name: 'twins', bin: 'right' }) });
  expect(await (await connect(['m.json'])).run('process.argv[1]')).toMatch(/right$/);
});

test.for(['Tiny.Server', 'open-source'])(
  '%s comes from PyPI, and its code sees no password',
  async (name) => {
    const { mcp, leaks } = withPackage(name, { registry: 'pypi' });
    const { stdout, stderr } = await mcp(['run', 'm.json', '--yes'], { env: registry.pip, input: PING });
    expect(stderr).toContain(`Installed ${name} 1.0`);
    expect(JSON.parse(stdout.split('\n')[0]).method).toBe('env');
    expect(stdout + stderr).not.toContain('s3cr3t');
    expect(await leaks()).toBe('');
  },
);
