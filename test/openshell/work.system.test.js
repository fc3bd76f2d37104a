import { existsSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { BIN, writeFiles } from '../support/cli.js';
import { printed } from '../support/sandbox.js';
import { NAME, WEBDAV_ONLY, filesIn, project, verbs } from './project.js';

function withCode() {
  const p = project(WEBDAV_ONLY);
  p.env.ANTHROPIC_API_KEY = 'model-s3cr3t-key';
  writeFiles(p.project, {
    ...{ 'src/app.js': 'one', '.gitignore': 'build\n', 'build/out.js': 'built', '.env': 'A=1' },
    ...{ 'notes.txt': `use ${WEBDAV_ONLY.password}`, 'model.txt': p.env.ANTHROPIC_API_KEY },
  });
  return { ...p, inside: p.gateway.store.inSandbox(NAME, '/sandbox/project') };
}

test('--upload copies what holds no secret, and asks before it overwrites work', async () => {
  const p = withCode();
  const dry = JSON.parse((await p.succeed('--upload', '--dry-run', '--json')).stdout);
  expect(dry.upload).toMatchObject({ path: '/sandbox/project', files: 2 });
  expect(dry.upload.leftOut).toContainEqual({ path: 'model.txt', reason: 'secret' });
  expect(p.read('setup.sh')).not.toContain('/project');

  const { stderr } = await p.succeed('--upload');
  const copied = Object.entries(filesIn(p.inside)).filter(([path]) => !path.startsWith('.git/'));
  expect(Object.fromEntries(copied)).toEqual({ '.gitignore': 'build\n', 'src/app.js': 'one' });
  for (const name of ['dw.json', '.env', 'notes.txt', 'model.txt', 'build']) expect(stderr).toContain(name);

  writeFiles(p.inside, { 'src/app.js': 'the agent', 'new.js': 'new' });
  expect((await p.succeed('--upload')).changes).toEqual([]);
  writeFiles(p.project, { 'src/app.js': 'two' });
  expect(await p.refuse(2, '--upload')).toContain('--yes');
  expect(filesIn(p.inside)['src/app.js']).toBe('the agent');
  await p.succeed('--upload', '--yes');
  expect(filesIn(p.inside)).toMatchObject({ 'src/app.js': 'two', 'new.js': 'new' });
}, 60_000);

test('--save downloads outside the project before a rebuild, which a failed download stops', async () => {
  const p = withCode();
  await p.succeed();
  await p.succeed('--upload');
  writeFiles(p.inside, { 'work.js': 'work' });
  symlinkSync(p.project, join(p.root, 'link'));
  for (const folder of ['.', 'saved/new', '../link/saved'])
    expect(await p.refuse(2, '--recreate', '--save', folder)).toContain('is in the project');
  p.gateway.failOnce('sandbox download');
  expect(await p.refuse(1, '--recreate', '--save', '../saved')).toContain('The sandbox was kept');

  p.change({ phase: 'Stopped' });
  const { stdout, changes } = await p.succeed('--recreate', '--save', '../saved', '--json');
  expect(verbs(changes).slice(0, 2)).toEqual(['sandbox start', 'sandbox delete']);
  expect(filesIn(JSON.parse(stdout).saved)['project/work.js']).toBe('work');
  expect(existsSync(p.inside)).toBe(false);
}, 60_000);

test('on a terminal, --recreate offers to save, and Ctrl-C at the question keeps the sandbox', async () => {
  const p = withCode();
  await p.succeed('--upload');
  const { id } = p.sandbox();
  const answer = async (keys) => {
    const command = `'${process.execPath}' '${BIN}' setup openshell --recreate`;
    const child = execa('script', ['-qec', command, '/dev/null'], {
      cwd: p.project,
      env: p.env,
      extendEnv: false,
      reject: false,
    });
    await printed(child.stdout, /Save them first/);
    child.stdin.write(keys);
    return (await child).exitCode;
  };
  expect([await answer('\x03'), p.sandbox().id]).toEqual([130, id]);
  expect(await answer('y\n')).toBe(0);
  const saved = join(p.home, '.local/share/b2c-openshell/saved');
  expect(filesIn(join(saved, readdirSync(saved)[0]))['project/src/app.js']).toBe('one');
  expect(p.sandbox().id).not.toBe(id);
}, 60_000);

test('on a terminal, a slow step shows its time and its latest line, and then takes them away', async () => {
  const p = project(WEBDAV_ONLY);
  const docker = join(p.gateway.store.folder, 'bin/docker');
  const slow = `[ "$1" != build ] || { printf '\\033[1mStep 3/9\\n'; until [ -e '${p.root}/seen' ]; do sleep 0.1; done; }`;
  writeFileSync(
    docker,
    readFileSync(docker, 'utf8').replace('\n', () => `\n${slow}\n`),
  );
  const command = `'${process.execPath}' '${BIN}' setup openshell`;
  const child = execa('script', ['-qec', command, '/dev/null'], {
    cwd: p.project,
    env: p.env,
    extendEnv: false,
  });
  await printed(child.stdout, /\d+ s {2}Step 3\/9/);
  writeFileSync(join(p.root, 'seen'), '');
  expect((await child).stdout).toContain('Step 3/9\x1b[K\r\x1b[K');
});
