// The journal through the built CLI, with real clients in the sandbox.
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { expect } from 'vitest';
import { jsonLines } from '../support/audit.js';
import { LOGINS, OCAPI, WEBDAV } from '../support/b2c-server.js';
import { ROOT, writeFiles } from '../support/cli.js';
import { zipOf } from '../support/instance/zip.js';
import { at, printed, sandboxTest } from '../support/sandbox.js';
import { CODE, journaled, patchProduct, putFile } from './sandbox.js';

const env = { PATH: `${join(ROOT, 'node_modules/.bin')}:${process.env.PATH}` };
const NONE = at('NONE');

sandboxTest('a deploy and an activation by sfcc-ci are listed, shown, undone, and done again', async () => {
  const archive = await zipOf({
    'version2/app/cartridge/a.js': 'new\n',
    'version2/lib/cartridge/b.js': 'b\n',
  });
  const { instance, before, sh, changes, list } = await journaled({ files: { 'version2.zip': archive } });
  const script = `sfcc-ci client:auth "$SFCC_CLIENT_ID" "$SFCC_CLIENT_SECRET" &&
    sfcc-ci code:deploy version2.zip -i "$SFCC_SERVER" && sfcc-ci code:activate version2 -i "$SFCC_SERVER"`;
  const { stderr, exitCode } = await sh(script, at('NO_DELETE'), { env });
  const made = await list();
  const after = instance.snapshot();
  expect(made).toEqual(
    ['deployed 2 cartridges to version2 (2 files added)', 'activated version2 (was version1)'].map(
      (what) => ({
        id: expect.any(String),
        run: made[0].run,
        timestamp_ms: expect.any(Number),
        what,
        undoable: true,
        undone: false,
      }),
    ),
  );
  expect([exitCode, stderr]).toEqual([
    0,
    expect.stringContaining(`To undo: b2c changes undo --run ${made[0].run}`),
  ]);
  expect((await changes('diff')).stdout).toContain(
    '+++ Cartridges/version2/app/cartridge/a.js\n@@ -0,0 +1,1 @@\n+new',
  );

  expect([(await changes('undo', '--dry-run')).exitCode, (await changes('undo')).exitCode]).toEqual([0, 2]);
  expect(instance.snapshot()).toEqual(after);
  // The sandbox's level allows no delete, and does not bind the person.
  expect(await changes('undo', '--yes')).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('Undid 2 of 2'),
  });
  expect(instance.snapshot()).toEqual(before);
  expect((await list('--run', 'last')).map(({ undone }) => undone)).toEqual([true, true]);
  expect((await changes('undo', '--yes', '--run', (await list()).at(-1).run)).exitCode).toBe(0);
  expect(instance.snapshot()).toEqual(after);
});

sandboxTest(
  'the printed commands undo a run on another instance than the default, and then that undo',
  async () => {
    const { instance, before, server, configure, sh, changes } = await journaled();
    configure({
      hostname: 'localhost:1',
      configs: [{ name: 'staging', ...server.config, 'webdav-hostname': 'localhost:1' }],
    });
    const follow = (text) => changes(.../: b2c changes (.*)/.exec(text)[1].split(' '), '--yes');
    const { stderr } = await sh(putFile('a.js', 'new'), [
      ...NONE,
      '--instance',
      'staging',
      '--webdav-server',
      server.host,
    ]);
    const after = instance.snapshot();
    const { stdout } = await follow(stderr);
    expect([after, instance.snapshot()]).toEqual([expect.not.objectContaining(before), before]);
    await follow(stdout);
    expect(instance.snapshot()).toEqual(after);
  },
);

sandboxTest("dwupload's delete, upload and unzip are one change", async () => {
  const { instance, before, sh, changes, list } = await journaled({
    files: { 'app/cartridge/a.js': 'new\n', 'app/cartridge/c.js': '' },
  });
  const upload =
    'dwupload --hostname "$SFCC_SERVER" --username "$SFCC_USERNAME" --password "$SFCC_PASSWORD" --cartridge app';
  await sh(upload, NONE, { env });
  expect((await list()).map(({ what }) => what)).toEqual([
    'deployed 1 cartridge to version1 (1 file changed, 1 added, 1 removed)',
  ]);
  expect([(await changes('undo', '--yes')).exitCode, instance.snapshot()]).toEqual([0, before]);
});

sandboxTest('entries name the run, the person and the status, and our own requests are marked', async () => {
  const { sh, b2c, list } = await journaled();
  await sh(`dav "$B2C${CODE}/none"`, NONE);
  const { stderr } = await sh(`${putFile('a.js', 'x')}; dav -X DELETE "$B2C${CODE}/a.js"`, at('NO_DELETE'));
  expect(stderr).toContain('Refused 1 delete');
  const [{ run }] = await list();
  const entries = jsonLines((await b2c(['audit', 'list', '--run', 'last', '--json'])).stdout);
  expect(
    entries.map(({ action, status, params_json }) => [
      action.split(' ')[0],
      status,
      JSON.parse(params_json).own,
    ]),
  ).toEqual([
    ['PROPFIND', 207, 'journal'],
    ['GET', 200, 'journal'],
    ['PUT', 204, undefined],
    ['DELETE', undefined, undefined],
  ]);
  expect(new Set(entries.map((entry) => `${entry.run} ${entry.person}`))).toEqual(
    new Set([`${run} ${userInfo().username}`]),
  );
  expect((await b2c(['audit', 'verify'])).exitCode).toBe(0);
});

sandboxTest(
  'a file that holds a configured secret comes back whole, and the secret is shown and stored nowhere',
  async () => {
    const { instance, sh, changes, grepState } = await journaled();
    instance.files.write('Cartridges/version1/app/cartridge/a.js', `login(${LOGINS.password})`);
    const before = instance.snapshot();
    await sh(putFile('a.js', 'x'), NONE);
    expect((await changes('diff')).stdout).toContain('-login([hidden])');
    expect([
      await grepState('s3cr3t'),
      (await changes('undo', '--yes')).exitCode,
      instance.snapshot(),
    ]).toEqual(['', 0, before]);
  },
);

sandboxTest('undo exits with 3 for what it leaves, and sends nothing to another host', async () => {
  const { instance, server, sh, changes, configure } = await journaled();
  await sh(
    `${putFile('a.js', 'x')}; ${patchProduct}; status -X POST -H "Authorization: Bearer $(token)" "$B2C${OCAPI}/jobs/Reindex/executions"`,
    NONE,
  );
  const sent = server.requests.length;
  const sameServer = server.host.replace('localhost', '127.0.0.1');
  for (const setting of ['hostname', 'account-manager-host']) {
    configure({ [setting]: sameServer });
    expect(await changes('undo', '--yes')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('Nothing was sent'),
    });
  }
  expect(server.requests).toHaveLength(sent);
  configure();
  instance.files.write('Cartridges/version1/app/cartridge/a.js', 'a colleague');
  const { exitCode, stdout } = await changes('undo', '--yes');
  expect([exitCode, instance.documents.get('products/shirt')]).toEqual([3, { online: false }]);
  expect(stdout).toMatch(/ran job Reindex\n.*what a job does[^]*a\.js has been changed since[^]*--force/);
});

sandboxTest('--no-undo keeps the list alone, and limits bind runs and undos', async () => {
  const { instance, server, home, sh, changes, list, b2c } = await journaled();
  await sh(putFile('a.js', 'x'), [...NONE, '--no-undo']);
  expect([await list(), server.journalRequests]).toMatchObject([[{ undoable: false }], []]);

  const limit = (text) =>
    writeFiles(home, { '.config/b2c-openshell/guardrails.yaml': `version: 1\nlimits:\n  - ${text}\n` });
  limit('undo: required');
  expect(await sh('true', ['--no-undo'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('line 3'),
  });
  expect(await b2c(['setup', 'openshell', '--dry-run', ...NONE])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('--broker'),
  });
  const job = `call -X POST -H "Authorization: Bearer $(token)" "$B2C${OCAPI}/jobs/Reindex/executions"`;
  expect((await sh(`${putFile('new.js', 'x')}; ${job}`, NONE)).stdout).toMatch(
    /^201\n.*undo: required.*\n403$/,
  );

  for (const text of ['level: NO_DELETE', 'level: READ_ONLY']) {
    limit(text);
    expect(await changes('undo', '--yes', '--force')).toMatchObject({
      exitCode: 3,
      stdout: expect.stringContaining('guardrails.yaml'),
    });
    expect(instance.files.has('Cartridges/version1/app/cartridge/new.js')).toBe(true);
  }
});

sandboxTest(
  'under "undo: required", an expired token gets the server\'s 401, and its write is not sent',
  async () => {
    const { sh, home, server } = await journaled();
    writeFiles(home, {
      '.config/b2c-openshell/guardrails.yaml': 'version: 1\nlimits:\n  - undo: required\n',
    });
    // The stand-in forgets each token at once.
    server.tokens.includes = () => false;
    const { stdout } = await sh(patchProduct.replace('status', 'call'), NONE);
    expect(stdout).toMatch(/InvalidAccessTokenException.*401$/);
    expect(stdout).not.toContain('s3cr3t');
    expect(server.requests.filter(({ method }) => method === 'PATCH')).toEqual([]);
  },
);

sandboxTest('agent remove names the journal that it keeps, and the changes can still be undone', async () => {
  const { instance, before, sh, b2c, changes } = await journaled();
  await sh(putFile('a.js', 'new'), NONE);
  expect((await b2c(['agent', 'remove', '--yes'])).stdout).toMatch(/journal kept +\S+journal/);
  expect([(await changes('undo', '--yes')).exitCode, instance.snapshot()]).toEqual([0, before]);
});

sandboxTest('a confirmation shows what the write would change', async () => {
  const safety = { rules: [{ method: 'PATCH', path: '/**', action: 'confirm' }] };
  const { instance, sh, b2c } = await journaled({ config: { safety } });
  const running = sh(patchProduct, NONE);
  const [, id] = await printed(running.stderr, /held as (\w+)/);
  expect((await b2c(['agent', 'approve', '--list'])).stdout).toMatch(
    /changed product shirt \(online\)[^]*-online: false\n +\+online: true/,
  );
  await b2c(['agent', 'approve', id]);
  expect([(await running).stdout, instance.documents.get('products/shirt')]).toEqual([
    '200',
    { online: true },
  ]);
});

sandboxTest('a large archive streams through, and is still known when it is unzipped', async () => {
  const big = Buffer.alloc(3_000_000, 'big');
  const { instance, before, server, sh, changes, list } = await journaled({
    files: { 'code.zip': await zipOf({ 'version1/app/big': big }, { compress: false }) },
  });
  const archive = `"$B2C${WEBDAV}/Cartridges/code.zip"`;
  await sh(`dav -T code.zip ${archive}; dav -d method=UNZIP ${archive}; dav -X DELETE ${archive}`, NONE);
  expect(instance.files.read('Cartridges/version1/app/big').equals(big)).toBe(true);
  expect([(await list()).length, server.journalRequests.filter(({ method }) => method === 'GET')]).toEqual([
    1,
    [],
  ]);
  expect([(await changes('undo', '--yes')).exitCode, instance.snapshot()]).toEqual([0, before]);
});

sandboxTest('large uploads are undone, but not one whose last byte a colleague has changed', async () => {
  const [first, second] = ['first', 'second'].map((text) => Buffer.alloc(3_000_000, text));
  const { instance, sh, changes } = await journaled({ files: { first, second } });
  const put = (file, name) => `dav -T ${file} "$B2C${WEBDAV}/Temp/${name}"`;
  await sh([put('first', 'twice'), put('second', 'twice'), put('first', 'shared')].join('; '), NONE);
  instance.files.write('Temp/shared', Buffer.concat([first.subarray(0, -1), Buffer.from('!')]));
  const { exitCode, stdout } = await changes('undo', '--yes');
  expect([exitCode, stdout]).toEqual([3, expect.stringContaining('Temp/shared has been changed since')]);
  expect(Object.keys(instance.snapshot().files).filter((path) => path.startsWith('Temp/'))).toEqual([
    'Temp/shared',
  ]);
});

sandboxTest('a deploy within a scope is one change, and is undone within it', async () => {
  const files = Object.fromEntries(
    Array.from({ length: 20 }, (_, index) => [`agent-1/app/f${index}`, 'new']),
  );
  const remote = Object.fromEntries(Object.keys(files).map((path) => [`Cartridges/${path}`, 'old']));
  const { instance, before, home, sh, changes, list } = await journaled({
    remote: { ...remote, 'Cartridges/there.zip': await zipOf(files) },
  });
  writeFiles(home, {
    '.config/b2c-openshell/guardrails.yaml':
      'version: 1\nlimits:\n  - { codeVersions: [agent-*], undo: required }\n',
  });
  expect((await sh(`dav -d method=UNZIP "$B2C${WEBDAV}/Cartridges/there.zip"`, NONE)).stdout).toBe('200');
  expect((await list()).map(({ what }) => what)).toEqual([
    'deployed 1 cartridge to agent-1 (20 files changed)',
  ]);
  expect([(await changes('undo', '--yes')).exitCode, instance.snapshot()]).toEqual([0, before]);
});

sandboxTest('the report shows each run with its changes and diffs, as text', async () => {
  const { sh, b2c, list } = await journaled();
  await sh(putFile('a.js', '<script>run()</script>'), NONE);
  await sh(`dav "$B2C${CODE}/a.js"`, NONE);
  const [{ run }] = await list();
  const page = (await b2c(['audit', 'report', '-o', '-'])).stdout;
  expect(page.match(/<article>/g)).toHaveLength(2);
  expect(page).toMatch(
    new RegExp(`Run ${run}[^]*changed app/cartridge/a.js in version1[^]*-old[^]*&lt;script&gt;run`),
  );
  expect([page.includes('<script>run'), /id="total-allowed">(\d+)/.exec(page)[1]]).toEqual([false, '2']);
});
