import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/cli.js';
import { NAME, WEBDAV_ONLY, filesIn, project } from './project.js';

const LINES = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\n';

async function uploaded(files, prepare) {
  const p = project(WEBDAV_ONLY);
  writeFiles(p.project, files);
  prepare?.(p);
  await p.succeed('--upload');
  const inside = p.gateway.store.inSandbox(NAME, '/sandbox/project');
  const pull = (...flags) => p.b2c(['agent', 'pull', ...flags]);
  return {
    ...p,
    ...{ inside, pull },
    here: (path) => readFileSync(join(p.project, path), 'utf8'),
    git: (...args) => execaSync('git', args, { cwd: inside }).stdout,
    /** Applies, and gives by path what was held back or is in conflict. */
    async leftOver(...flags) {
      const { stdout, stderr } = await pull('--yes', '--json', ...flags);
      const { files: all } = JSON.parse(stdout);
      expect(all, stderr).toBeDefined();
      const left = all.filter(({ heldBack, conflict }) => heldBack ?? conflict);
      return Object.fromEntries(left.map(({ path, heldBack }) => [path, heldBack ?? 'conflict']));
    },
  };
}

test('the upload is one clean commit, and a later one leaves the work of the agent uncommitted', async () => {
  const p = await uploaded({ 'a.js': 'a', 'old.js': 'old', '-odd name.js': 'odd' });
  expect([p.git('rev-list', '--count', '--all'), p.git('status', '--porcelain')]).toEqual(['1', '']);
  writeFiles(p.inside, { 'work.js': 'work' });
  rmSync(join(p.project, 'old.js'));
  await p.succeed('--upload', '--yes');
  expect([p.git('ls-files'), p.git('status', '--porcelain')]).toEqual(['-odd name.js\na.js', '?? work.js']);
});

test('work is shown as a diff, applied after consent, and not offered twice', async () => {
  const p = await uploaded({ 'a.js': LINES, 'old/gone.js': 'x', 'run.sh': 'x', '.gitignore': 'build\n' });
  const image = Buffer.from([0, 255, 1]);
  writeFiles(p.inside, { 'a.js': LINES.replace('two', '2\x1b[2J'), 'new/ü.png': image, 'build/out.js': 'x' });
  rmSync(join(p.inside, 'old'), { recursive: true });
  chmodSync(join(p.inside, 'run.sh'), 0o755);
  p.git('add', '--all');
  p.git('commit', '--message', 'Work');

  const before = filesIn(p.project);
  const { stdout, exitCode } = await p.pull('--dry-run');
  expect([exitCode, stdout]).toEqual([
    0,
    expect.stringContaining('+++ b/a.js\n@@ -1,5 +1,5 @@\n one\n-two\n+2\\u001b[2J'),
  ]);
  expect((await p.pull()).stderr).toContain('--yes');
  expect(filesIn(p.project)).toEqual(before);

  expect((await p.pull('--yes')).exitCode).toBe(0);
  expect(readFileSync(join(p.project, 'new/ü.png'))).toEqual(image);
  expect(statSync(join(p.project, 'run.sh')).mode & 0o100).toBe(0o100);
  expect(['old', 'build'].filter((path) => existsSync(join(p.project, path)))).toEqual([]);
  expect(await p.pull()).toMatchObject({ exitCode: 0, stdout: '' });
  expect((await p.b2c(['audit', 'list', '--json'])).stdout).toContain('"agent pull"');
});

test('changes on both sides are merged, or marked as git marks them', async () => {
  const names = ['apart', 'same-line', 'deleted-here', 'deleted-there'];
  const p = await uploaded({ ...Object.fromEntries(names.map((name) => [name, LINES])), binary: '\0a' });
  const [ours, theirs] = [LINES.replace('one', 'ours'), LINES.replace('one', 'theirs')];
  writeFiles(p.project, {
    apart: ours,
    'same-line': ours,
    'deleted-there': ours,
    binary: '\0b',
    both: 'a\n',
  });
  writeFiles(p.inside, {
    apart: `${LINES}eight\n`,
    'same-line': theirs,
    'deleted-here': theirs,
    binary: '\0c',
    both: 'b\n',
  });
  rmSync(join(p.project, 'deleted-here'));
  rmSync(join(p.inside, 'deleted-there'));
  expect(Object.keys(await p.leftOver())).toEqual([
    'binary',
    'both',
    'deleted-here',
    'deleted-there',
    'same-line',
  ]);
  expect(filesIn(p.project)).toMatchObject({
    apart: `${ours}eight\n`,
    'same-line': LINES.replace('one', '<<<<<<< project\nours\n=======\ntheirs\n>>>>>>> sandbox'),
    ...{ 'deleted-here': theirs, 'deleted-there': ours, binary: '\0b', 'binary~sandbox': '\0c' },
  });
});

test('what would run here unasked, redirect a secret or leave the project is held back', async () => {
  const manifest = { scripts: { test: 'mocha' } };
  const files = { 'package.json': manifest, 'a/package.json': manifest, 'b/package.json': manifest };
  const p = await uploaded(
    { ...files, '.gitignore': 'local\n', 'local/a': 'x', 'notes.txt': WEBDAV_ONLY.password },
    (made) => {
      symlinkSync(made.home, join(made.project, 'out'));
      execaSync('sh', ['-c', 'git init -q && git config core.hooksPath tools/hooks'], { cwd: made.project });
    },
  );
  const expected = {
    ...{ '.env': 'redirects', 'a/DW.JSON': 'redirects', 'dw.json': 'private', 'notes.txt': 'private' },
    ...{
      '.VSCode/tasks.json': 'runs',
      'a/.npmrc': 'runs',
      'tools/hooks/pre-commit': 'runs',
      'a/HEAD': 'runs',
    },
    ...{
      'node_modules/a/index.js': 'runs',
      '.gitignore': 'unignores',
      'local/b': 'private',
      'out/.bashrc': 'link',
    },
  };
  writeFiles(p.inside, {
    ...Object.fromEntries(Object.keys(expected).map((path) => [path, 'changed'])),
    'package.json': { ...manifest, b2c: { accountManagerHost: 'login.example.com' } },
    'a/package.json': { scripts: { postinstall: 'true' } },
    'b/package.json': { scripts: { test: 'vitest' } },
  });
  symlinkSync('dw.json', join(p.inside, 'peek'));
  const before = filesIn(p.project);
  expect(await p.leftOver()).toEqual({
    ...expected,
    'package.json': 'redirects',
    'a/package.json': 'runs',
    peek: 'link',
  });
  expect(filesIn(p.project)).toEqual({ ...before, 'b/package.json': expect.stringContaining('vitest') });

  const { exitCode, stderr } = await p.pull('--yes', '--include', 'a/.npmrc', '--include', 'out');
  expect([exitCode, p.here('a/.npmrc')]).toEqual([3, 'changed']);
  expect(stderr).toContain('out/.bashrc is a link, or lies behind one');
  expect(existsSync(join(p.home, '.bashrc'))).toBe(false);
});

test('a file that the project reaches by a protected name, or that limits the sandbox, is held back', async () => {
  const expected = {
    ...{ 'tools/env.sh': 'runs', 'tools/editor/tasks.json': 'runs', 'tools/zed.json': 'runs' },
    ...{ 'tools/not-yet.json': 'runs', 'team/limits.yaml': 'redirects' },
  };
  const files = {
    'tools/env.sh': '',
    'tools/editor/settings.json': '',
    'tools/zed.json': '',
    'tools/a.js': '',
  };
  const p = await uploaded(
    { ...files, 'team/limits.yaml': 'version: 1\n', '.gitignore': '.zed\n' },
    (made) => {
      const links = {
        ...{
          '.mise.toml': 'tools/env.sh',
          '.vscode': 'tools/editor',
          '.zed/tasks.json': '../tools/zed.json',
        },
        ...{
          '.mcp.json': 'tools/not-yet.json',
          '.openshell/guardrails.yaml': '../team/limits.yaml',
          b: 'tools/a.js',
        },
      };
      for (const folder of ['.zed', '.openshell']) mkdirSync(join(made.project, folder), { recursive: true });
      for (const [path, target] of Object.entries(links)) symlinkSync(target, join(made.project, path));
    },
  );
  writeFiles(
    p.inside,
    Object.fromEntries([...Object.keys(expected), 'tools/a.js'].map((path) => [path, 'changed'])),
  );
  expect(await p.leftOver()).toEqual(expected);
  expect(p.here('b')).toBe('changed');
});

test("the hooks of a worktree, of a repository further down and of the user's own settings are held back", async () => {
  const p = await uploaded({ 'a.js': 'a', 'inner/a.js': 'a' }, ({ project: cwd, root, home }) => {
    const script = `git init -q --separate-git-dir "$0/git" && git config core.hooksPath one
      git -C inner init -q && git -C inner config core.hooksPath two`;
    execaSync('sh', ['-ec', script, root], { cwd });
    writeFiles(home, { '.gitconfig': '[core]\nhooksPath = three\n' });
  });
  const hooks = ['inner/two/pre-commit', 'one/pre-commit', 'three/pre-commit'];
  writeFiles(p.inside, Object.fromEntries(hooks.map((path) => [path, 'x'])));
  expect(await p.leftOver()).toEqual(Object.fromEntries(hooks.map((path) => [path, 'runs'])));
});

test("the sandbox's copy of a binary file replaces no other file", async () => {
  const p = await uploaded({ image: '\0a' });
  writeFiles(p.project, { image: '\0b', 'image~sandbox': 'mine' });
  writeFiles(p.inside, { image: '\0c', 'image~sandbox-2/a': 'a' });
  expect(await p.leftOver()).toEqual({ image: 'conflict' });
  expect(['image~sandbox', 'image~sandbox-2/a', 'image~sandbox-3'].map(p.here)).toEqual(['mine', 'a', '\0c']);
});

test('a forged answer writes nothing outside the project or into .git', async () => {
  const p = await uploaded({ 'a.js': 'a' });
  const paths = [
    '../out',
    join(p.root, 'out'),
    '.git/config',
    'a/.GIT./config',
    '.g\u200cit/config',
    'GIT~1/x',
    'a//b',
  ];
  const answer = paths.map((path) => JSON.stringify({ path, kind: 'file', content: 'eA==' })).join('\n');
  const bin = join(p.root, 'forged');
  mkdirSync(bin);
  writeFiles(bin, { answer });
  writeFileSync(join(bin, 'node'), `#!/bin/sh\ncat '${bin}/answer'\n`, { mode: 0o755 });
  p.change({ env: { PATH: `${bin}:${process.env.PATH}` } });
  expect(await p.leftOver('--include', '.')).toEqual(Object.fromEntries(paths.map((path) => [path, 'path'])));
  expect(existsSync(join(p.root, 'out'))).toBe(false);

  const inItself = ['b', 'b/c'].map((path) => JSON.stringify({ path, kind: 'file', content: '' }));
  writeFiles(bin, { answer: inItself.join('\n') });
  expect(await p.pull('--yes')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('no list of changes'),
  });
});

test('a project that is gone from the sandbox deletes nothing here', async () => {
  const p = await uploaded({ 'a.js': 'a' });
  rmSync(p.inside, { recursive: true });
  expect(await p.pull('--yes')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('has no project'),
  });
  expect(p.here('a.js')).toBe('a');
});

test('an upload of 0.1.0, which kept no copy, is not written over, and its work can be pulled', async () => {
  const p = await uploaded({ 'a.js': 'old' });
  for (const later of [join(p.state, 'openshell-uploads'), join(p.inside, '.git')])
    rmSync(later, { recursive: true });
  writeFiles(p.inside, { 'a.js': 'work' });
  expect((await p.succeed('--upload', '--yes')).changes).toEqual([]);
  expect(await p.leftOver()).toEqual({});
  expect(p.here('a.js')).toBe('work');
});
