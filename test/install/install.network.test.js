// Installs the package as users do, outside the checkout. What is installed is the last commit.
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { DW_JSON, ROOT, workspace, writeFiles } from '../support/cli.js';

const scratch = mkdtempSync(join(tmpdir(), 'b2c-install-'));

/** As from a user's shell: without what `npm run` adds to the environment. */
const shell = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache))/.test(name)),
);
shell.PATH = shell.PATH.split(delimiter)
  .filter((folder) => !folder.includes('node_modules'))
  .join(delimiter);

function npm(args, options) {
  return execa('npm', [...args, '--no-audit', '--no-fund', '--prefer-offline'], {
    env: shell,
    extendEnv: false,
    ...options,
  });
}

async function expectMainJob(program, { project, env }) {
  const args = ['setup', 'openshell', '--safety-level', 'READ_ONLY', '--dry-run', '--json'];
  const { stdout } = await execa(program, args, { cwd: project, env, extendEnv: false });
  expect(JSON.parse(stdout)).toMatchObject({ name: 'b2c-abcd-001', safetyLevel: 'READ_ONLY' });
  expect(existsSync(join(project, '.openshell/b2c-abcd-001/policy.yaml'))).toBe(true);
}

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test('npm start works on a fresh clone', async () => {
  const { root, home } = workspace();
  await execa('git', ['clone', '--quiet', ROOT, join(root, 'fresh')]);
  const env = { ...shell, XDG_STATE_HOME: home, XDG_CONFIG_HOME: home };
  const { stdout } = await npm(['start'], { cwd: join(root, 'fresh'), env });
  expect(stdout).toContain('openshell sandbox create');
  expect((await execa('git', ['status', '--porcelain'], { cwd: join(root, 'fresh') })).stdout).toBe('');
});

describe.each(['tarball', 'git'])('from %s', (kind) => {
  let source;
  beforeAll(async () => {
    const clone = join(scratch, kind);
    await execa('git', ['clone', '--quiet', ROOT, clone]);
    if (kind === 'git') source = `git+${pathToFileURL(clone)}`;
    else source = join(clone, (await npm(['pack', '--silent'], { cwd: clone })).stdout);
  });

  test('a local install runs the main job and offers the library', async () => {
    const space = workspace({ 'dw.json': DW_JSON, 'package.json': { private: true, type: 'module' } });
    await npm(['install', source], { cwd: space.project });
    await expectMainJob(join(space.project, 'node_modules/.bin/b2c'), space);

    const script = `
      import { SandboxContext, SandboxPolicy } from 'b2c-openshell';
      import { MCPServers } from 'b2c-openshell/openai';
      const context = new SandboxContext(new SandboxPolicy().allowActions(['get_*']));
      console.log(context.isAllowed('get_site'), context.isAllowed('delete_site'), typeof MCPServers);`;
    const { stdout } = await execa(process.execPath, ['--input-type=module', '-e', script], {
      cwd: space.project,
    });
    expect(stdout).toBe('true false function');
    expect(existsSync(join(space.project, 'node_modules/b2c-openshell/dist/types/index.d.ts'))).toBe(true);
  });

  test('a global install in a prefix of its own works beside the official b2c', async () => {
    const space = workspace({ 'dw.json': DW_JSON });
    const [official, usual, own] = ['official', 'usual', 'own'].map((name) => join(space.root, name));
    writeFiles(official, {
      'package.json': { name: 'official-stand-in', version: '1.0.0', bin: { b2c: 'run.js' } },
      'run.js': `#!/usr/bin/env node\nconsole.log('official', ...process.argv.slice(2));`,
    });
    await npm(['install', '--global', '--install-links', '--prefix', usual, official]);
    await npm(['install', '--global', '--install-links', '--prefix', own, source], {
      cwd: space.root,
    });

    const env = { ...space.env, PATH: [join(own, 'bin'), join(usual, 'bin'), shell.PATH].join(delimiter) };
    await expectMainJob('b2c', { ...space, env });
    await expectMainJob('b2c-openshell', { ...space, env });
    expect((await execa('b2c', ['code', 'list'], { env })).stdout).toBe('official code list');
  });
});
