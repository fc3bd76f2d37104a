import { execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  readFileSync,
  readdirSync,
  readlinkSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadInstance } from '../../src/config/load.js';
import { contentScanner } from '../../src/openshell/upload/secrets.js';
import { describeLeftOut, selectUpload } from '../../src/openshell/upload/selection.js';
import { withStagedUpload } from '../../src/openshell/upload/staging.js';
import { project } from '../config/support.js';
import { DW_JSON, writeFiles } from '../support/cli.js';

const git = (cwd, ...args) => execFileSync('git', args, { cwd, stdio: 'pipe' });
const reasons = ({ leftOut }) => Object.fromEntries(leftOut.map(({ path, reason }) => [path, reason]));

test('leaves out configuration, keys and every file with a secret, of any instance', async () => {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  project({
    'dw.json': {
      ...DW_JSON,
      'jwt-key-path': 'certs/signing',
      configs: [{ name: 'prod', password: 'pr"od&s3cr3t' }],
    },
    '.env.local': 'A=1',
    'app/dw.json.bak': '{}',
    'app/index.js': 'const header = "-----BEGIN PRIVATE KEY-----";',
    'certs/signing': 'opaque',
    'certs/client.p12': 'opaque',
    'certs/server.pem': privateKey.export({ type: 'pkcs8', format: 'pem' }),
    'deploy.sh': `curl -H "Authorization: Basic ${btoa('dev@example.com:dav-s3cr3t')}"`,
    'launch.json': { password: 'pr"od&s3cr3t' },
    'notes.txt': Buffer.from('\ufeffkey: mrt-s3cr3t', 'utf16le'),
    'agent.txt': 'model-key',
    '.openshell/b2c-dev/policy.yaml': 'version: 1',
  });
  const selection = await selectUpload(loadInstance(), ['model-key']);
  expect(selection.files).toEqual(['app/index.js']);
  expect(reasons(selection)).toEqual({
    '.env.local': 'configuration',
    '.openshell': 'ours',
    'agent.txt': 'secret',
    'app/dw.json.bak': 'configuration',
    'certs/client.p12': 'key',
    'certs/server.pem': 'key',
    'certs/signing': 'configuration',
    'deploy.sh': 'secret',
    'dw.json': 'configuration',
    'launch.json': 'secret',
    'notes.txt': 'secret',
  });
  expect(describeLeftOut(selection)).toContain(
    'agent.txt, deploy.sh, launch.json, notes.txt: holds a configured secret',
  );
});

test.each([true, false])('follows .gitignore (in a repository: %s)', async (isRepository) => {
  const space = project({
    '.gitignore': 'node_modules/\n*.log\n!keep.log\n',
    'node_modules/a/index.js': '',
    'src/é b.js': '',
    'src/debug.log': '',
    'keep.log': '',
  });
  if (isRepository) git(space.project, 'init');
  const selection = await selectUpload(loadInstance());
  expect(selection.files).toEqual(['.gitignore', 'keep.log', 'src/é b.js']);
  expect(reasons(selection)).toEqual({
    ...(isRepository && { '.git': 'history' }),
    node_modules: 'ignored',
    'src/debug.log': 'ignored',
  });
});

test('goes by the repository above, by those below, and by what is tracked', async () => {
  const space = project({
    'a.tmp': '',
    'forced.tmp': '',
    'base/.gitignore': 'out',
    'base/out': '',
    'base/in.js': '',
  });
  writeFiles(space.root, { '.gitignore': '*.tmp' });
  git(space.root, 'init');
  git(space.project, 'add', '--force', 'forced.tmp');
  git(join(space.project, 'base'), 'init');
  const selection = await selectUpload(loadInstance());
  expect(selection.files).toEqual(['base/.gitignore', 'base/in.js', 'forced.tmp']);
  expect(reasons(selection)).toEqual({ 'a.tmp': 'ignored', 'base/.git': 'history', 'base/out': 'ignored' });
});

test('a repository above that ignores everything does not empty the project', async () => {
  const space = project({ 'index.js': '' });
  writeFiles(space.root, { '.gitignore': '*' });
  git(space.root, 'init');
  expect((await selectUpload(loadInstance())).files).toEqual(['index.js']);
});

test("runs no program that the project's git configuration names", async () => {
  const space = project({ 'index.js': '' });
  git(space.project, 'init');
  git(space.project, 'add', '.');
  git(space.project, 'config', 'core.fsmonitor', `touch ${space.root}/ran`);
  await selectUpload(loadInstance());
  expect(existsSync(join(space.root, 'ran'))).toBe(false);
});

test('stages files with their modes, and only links to what is copied', async () => {
  const space = project({ 'dw.json': DW_JSON, 'bin/build.sh': 'make' });
  const at = (path) => join(space.project, path);
  chmodSync(at('bin/build.sh'), 0o755);
  symlinkSync(at('bin'), at('tools'));
  symlinkSync('dw.json', at('settings'));
  symlinkSync(space.home, at('home'));
  symlinkSync('loop', at('loop'));
  execFileSync('mkfifo', [at('pipe')]);
  const selection = await selectUpload(loadInstance());
  expect(reasons(selection)).toMatchObject({
    home: 'outside',
    loop: 'dangling',
    pipe: 'special',
    settings: 'dangling',
  });

  const staged = await withStagedUpload(selection, 'shop', async (folder) => {
    expect(readdirSync(folder)).toEqual(['bin', 'tools']);
    expect(readlinkSync(join(folder, 'tools'))).toBe('bin');
    expect(readFileSync(join(folder, 'tools/build.sh'), 'utf8')).toBe('make');
    expect(statSync(join(folder, 'bin/build.sh')).mode & 0o777).toBe(0o755);
    return folder;
  });
  expect(staged).toMatch(/\/shop$/);
  expect(existsSync(staged)).toBe(false);
});

test('finds a secret wherever it stands, however it is encoded', async () => {
  const space = project();
  const base64 = (text) => Buffer.from(text).toString('base64');
  const secrets = fc
    .string({ unit: 'grapheme', minLength: 8, maxLength: 30 })
    .filter((text) => text.trim().length >= 8);
  const encodings = fc.constantFrom(String, JSON.stringify, encodeURIComponent, base64);
  const property = fc.asyncProperty(
    secrets,
    fc.string(),
    encodings,
    fc.nat(40),
    async (secret, user, encode, back) => {
      // The padding puts the secret across the border between two reads.
      writeFiles(space.project, { file: '\n'.repeat(1024 * 1024 - back) + encode(`${user}:${secret}`) });
      return (await contentScanner([secret])(join(space.project, 'file'))) === 'secret';
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 60 });
});
