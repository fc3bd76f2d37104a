import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { LOGINS, OCAPI, WEBDAV } from '../support/b2c-server.js';
import { writeFiles } from '../support/cli.js';
import { asB2cProgram, gatewayProject, hostOf } from '../support/gateway/project.js';

const INSTANCE = `https://${hostOf('instance')}`;

/** Sends each `[method, url]` from inside, and gives the statuses. A refused connection is 0. */
async function statuses(p, requests) {
  const script = `const { SFCC_USERNAME, SFCC_PASSWORD, MRT_API_KEY } = process.env;
    for (const [method, url] of ${JSON.stringify(requests)}) {
      const authorization = url.includes('/api/') ? 'Bearer ' + MRT_API_KEY : 'Basic ' + btoa(SFCC_USERNAME + ':' + SFCC_PASSWORD);
      console.log(await fetch(url, { method, headers: { authorization } }).then(({ status }) => status, () => 0));
    }`;
  const { stdout, stderr, exitCode } = await p.run(asB2cProgram(script));
  expect(exitCode, stderr).toBe(0);
  return stdout.split('\n').map(Number);
}

test('the real proxy gives the verdicts of each level, and puts secrets only where they belong', async () => {
  const p = await gatewayProject();
  await p.setup('--safety-level', 'READ_ONLY');
  const file = `${INSTANCE}${WEBDAV}/Impex/a.xml`;
  const others = [
    ['GET', `https://${hostOf('mrt')}/api/projects/`],
    ['GET', `https://${hostOf('other')}/`],
    // The access key is not for this path.
    ['GET', `${INSTANCE}${OCAPI}/sites`],
  ];
  const requests = [
    ['GET', file],
    ['PUT', file],
    ['DELETE', file],
  ];
  const [get, put, del, mrt, stranger, misdirected] = await statuses(p, [...requests, ...others]);
  expect([get, put, del, mrt, stranger]).toEqual([200, 403, 403, 200, 0]);
  expect(misdirected).not.toBe(200);
  expect(p.server.requests.map(({ path }) => path)).toEqual([`${WEBDAV}/Impex/a.xml`, '/api/projects/']);
  expect((await p.run(['curl', '--silent', '--fail', file])).exitCode).not.toBe(0);
  expect((await p.run(['sh', '-c', 'env; grep -r s3cr3t /sandbox /tmp'])).stdout).not.toContain('s3cr3t');
  expect(await p.entries()).toContainEqual(
    expect.objectContaining({ action: `DELETE ${file}`, outcome: 'denied' }),
  );

  const { stderr, warnings } = await p.setup('--safety-level', 'NO_DELETE');
  expect(stderr).toContain('deploy code');
  expect(stderr).not.toContain('[Aa]');
  expect(warnings.join()).not.toContain('--recreate');
  expect(await statuses(p, requests)).toEqual([200, 201, 403]);
  expect((await p.run(['printenv', 'SFCC_SAFETY_LEVEL'])).stdout).toBe('NO_DELETE');
  expect((await p.b2c(['agent', 'doctor', '--name', p.name])).stdout).not.toContain('NONE');
});

test('a sandbox goes through its life, and leaves nothing behind', async () => {
  const p = await gatewayProject({ config: { password: 'an-old-key' } });
  await p.setup('--safety-level', 'READ_ONLY');
  expect((await p.setup()).commands).toEqual([]);
  expect((await p.b2c(['agent', 'status', '--name', p.name])).exitCode).toBe(0);
  expect((await p.run(['touch', '/dev/shm/a', 'work.txt'])).exitCode).toBe(0);

  const read = () => statuses(p, [['GET', `${INSTANCE}${WEBDAV}/Logs/a.log`]]);
  expect(await read()).toEqual([401]);
  p.configure({ password: LOGINS.password });
  await p.setup();
  await vi.waitFor(async () => expect(await read()).toEqual([200]), { timeout: 120_000, interval: 2000 });

  await p.openshell('settings', 'set', p.name, '--key', 'proposal_approval_mode', '--value', 'auto');
  expect((await p.run(['true'])).stderr).toContain('proposal_approval_mode is auto');
  await p.openshell('settings', 'set', p.name, '--key', 'proposal_approval_mode', '--value', 'manual');

  await p.openshell('sandbox', 'stop', p.name);
  const { saved } = await p.setup('--recreate', '--save', join(p.root, 'saved'));
  expect(readFileSync(join(saved, 'work.txt'), 'utf8')).toBe('');
  expect((await p.run(['test', '-e', 'work.txt'])).exitCode).toBe(1);

  expect((await p.b2c(['agent', 'remove', p.name, '--yes'])).exitCode).toBe(0);
  for (const kind of ['sandbox', 'provider'])
    expect((await p.openshell(kind, 'list', '--names')).stdout).not.toContain(p.name);
  expect((await p.b2c(['audit', 'verify', '--name', p.name])).exitCode).toBe(0);
});

test('the project is a repository inside, and work comes back', async () => {
  const p = await gatewayProject({
    files: { 'src/app.js': 'one\ntwo\nthree\nfour\n', '.gitignore': 'dw.json\n' },
  });
  await p.setup('--safety-level', 'READ_ONLY', '--upload');
  expect((await p.run(['sh', '-c', 'git status --porcelain; git rev-list --count --all'])).stdout).toBe('1');
  const work = 'echo five >>src/app.js && head -c 6000000 /dev/urandom >big.bin && echo A=1 >.env';
  expect((await p.run(['sh', '-c', `${work} && git add -A && git commit -qm Work`])).exitCode).toBe(0);
  writeFiles(p.project, { 'src/app.js': '1\ntwo\nthree\nfour\n' });
  const { exitCode, stdout, stderr } = await p.b2c(['agent', 'pull', '--name', p.name, '--yes']);
  expect([exitCode, stdout], stderr).toEqual([3, expect.stringContaining('+five')]);
  expect(stderr).toContain('.env could send a secret elsewhere');
  expect(readFileSync(join(p.project, 'src/app.js'), 'utf8')).toBe('1\ntwo\nthree\nfour\nfive\n');
  expect(readFileSync(join(p.project, 'big.bin'))).toHaveLength(6_000_000);
});
