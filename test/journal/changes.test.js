// What the journal says of writes, and what an undo does with them.
import { expect, test } from 'vitest';
import { Instance } from '../support/instance/instance.js';
import { zipOf } from '../support/instance/zip.js';
import { SCAPI, api, dav, journalOf, post, transfer } from './support.js';

const many = (folder, text, amount = 20) =>
  Object.fromEntries(
    Array.from({ length: amount }, (_, index) => [`${folder}/f${index}.js`, `${text} ${index}\n`]),
  );
const inCartridges = (files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`Cartridges/${path}`, text]));
const deploy = async (files, archive = 'Cartridges/_sync-1.zip') => [
  dav('PUT', archive, await zipOf(files)),
  post('UNZIP', archive),
  dav('DELETE', archive),
];
const mrt = (method, path, json) => api(method, path, json, '/api/projects');
const whats = (changes) => changes.map(({ what }) => what);

function setUp(content = {}) {
  const instance = new Instance({
    files: inCartridges({ ...many('version1/app', 'old'), 'version2/app/a.js': 'two' }),
    documents: {
      'products/shirt': { id: 'shirt', name: { default: 'Shirt' } },
      'sites/RefArch': { cartridges: 'app' },
    },
    environments: { 'shop/preview': { bundle: 7, variables: { OLD: 'value' } } },
    ...content,
  });
  return { instance, before: instance.snapshot(), ...journalOf(instance) };
}

test('speaks of deploys, versions and records, and undoes them all', async () => {
  const { instance, before, run, undo, changes } = setUp();
  const made = await run([
    ...(await deploy({
      ...many('version1/app', 'old'),
      ...many('version1/app', 'new', 14),
      ...many('version1/int_pay', 'new', 2),
    })),
    ...(await deploy({ 'app/f0.js': 'saved' }, 'Cartridges/version1/_upload-1700000000000.zip')),
    dav('DELETE', 'cartridges/version1/app/f1.js'),
    transfer('MOVE', 'Cartridges/version1/int_pay', 'Cartridges/version1/int_old'),
    api('PUT', 'code_versions/version3'),
    api('PATCH', 'code_versions/version3', { active: true }),
    api('DELETE', 'code_versions/version2'),
    api('POST', 'sites/RefArch/cartridges', { name: 'int_pay', position: 'first' }),
    api('PATCH', 'products/shirt', { name: { default: 'Top', de: 'Hemd' }, online: true }),
    api('PUT', 'products/hat?siteId=RefArch', { id: 'hat' }, SCAPI),
    api('POST', 'customer_lists/RefArch/customers', { last_name: 'Doe' }),
    mrt('POST', 'shop/target/preview/deploy/', { bundle_id: 8 }),
    mrt('PATCH', 'shop/target/preview/env-var/', { NEW: { value: 'fresh' } }),
    dav('DELETE', 'Impex/missing.xml'),
    post('ZIP', 'Cartridges/version1'),
    dav('DELETE', 'Cartridges/version1.zip'),
  ]);
  expect(whats(made)).toEqual([
    'deployed 2 cartridges to version1 (14 files changed, 2 added)',
    'changed app/f0.js in version1',
    'deleted app/f1.js in version1',
    'moved cartridge int_pay in version1 to cartridge int_old in version1',
    'created code version version3',
    'activated version3 (was version1)',
    'deleted code version version2',
    'changed the cartridge path of site RefArch',
    'changed product shirt (name, online)',
    'created product hat of site RefArch',
    expect.stringMatching(/^created customer \d{8} of list RefArch$/),
    'deployed bundle 8 to shop/preview (was bundle 7)',
    'created variable NEW of shop/preview',
  ]);
  expect(made.every(({ undoable }) => undoable)).toBe(true);

  const undone = await undo(made);
  expect([undone.left, instance.snapshot()]).toEqual([[], before]);
  const states = () =>
    changes()
      .slice(0, made.length)
      .map((change) => change.undone);
  expect(states()).not.toContain(false);
  await undo(undone.changes);
  expect(states().slice(0, 10)).not.toContain(true);
});

test('lists what cannot be undone with its reason, and `required` refuses it', async () => {
  const { run, start, undo } = setUp();
  const writes = [
    api('POST', 'jobs/Reindex/executions'),
    api('POST', 'jobs/sfcc-site-archive-import/executions', { file_name: 'a.zip' }),
    mrt('PATCH', 'shop/target/preview/env-var/', { OLD: { value: 'other' } }),
    api('PUT', 'sites/RefArch/campaigns/sale/coupons/ten'),
  ];
  const made = await run(writes);
  expect(made.map(({ what, undoable, reason }) => [what, undoable, reason])).toEqual([
    ['ran job Reindex', false, 'what a job does is not seen here'],
    ['imported a site archive', false, 'an import can change any data'],
    ['changed variable OLD of shop/preview', false, expect.stringContaining('only the last characters')],
    [expect.stringMatching(/^sent PUT .*coupons\/ten to OCAPI$/), false, expect.stringContaining('no read')],
  ]);
  expect((await undo(made)).left).toHaveLength(4);
  const strict = start({ undo: 'required' });
  for (const write of [...writes, api('DELETE', 'products/shirt')])
    await expect(strict.send(write)).rejects.toThrow();
  expect(await strict.send(api('PATCH', 'products/shirt', { online: true }))).toBe(200);
});

test('a write whose earlier state cannot be read goes ahead, as not undoable', async () => {
  const { instance, run } = setUp();
  instance.intercept = ({ method }, serve) => (method === 'GET' ? { status: 403 } : serve());
  const [change] = await run([api('PATCH', 'products/shirt', { online: true })]);
  expect(change).toMatchObject({
    what: 'changed product shirt',
    undoable: false,
    reason: expect.stringContaining('403'),
  });
  expect(instance.documents.get('products/shirt').online).toBe(true);
});

test('without undo, nothing is read, and the temporary archive is still no change', async () => {
  const { run, requests } = setUp();
  const made = await run(
    [
      ...(await deploy({ 'version1/app/a.js': '' })),
      api('PATCH', 'code_versions/version2', { active: true }),
    ],
    { undo: 'off' },
  );
  expect(whats(made)).toEqual(['deployed _sync-1.zip to Cartridges', 'activated version2']);
  expect([made.some(({ undoable }) => undoable), requests.length]).toEqual([false, 4]);
});

test("a snapshot leaves no archive, and overwrites nobody's", async () => {
  const theirs = { 'Cartridges/version1.zip': 'theirs', 'Cartridges/version1/app.zip': 'theirs too' };
  const { instance, before, run, undo, requests } = setUp({
    files: { ...theirs, ...inCartridges({ ...many('version1/app', 'a'), ...many('version1/lib', 'b') }) },
  });
  const made = await run(await deploy({ ...many('version1/app', 'new'), ...many('version1/lib', 'new') }));
  expect(requests.filter((line) => /^GET .*\.zip$/.test(line))).toEqual([
    expect.stringContaining('version1/lib.zip'),
  ]);
  expect(Object.keys(instance.snapshot().files)).toEqual(Object.keys(before.files));
  await undo(made);
  expect(instance.snapshot()).toEqual(before);
});

test('a second deploy fetches only what a colleague changed since the first, and its undo keeps that', async () => {
  const { instance, start, changes, undo, requests } = setUp();
  const { send } = start();
  for (const request of await deploy(many('version1/app', 'first'))) await send(request);
  instance.files.write('Cartridges/version1/app/f3.js', 'a colleague wrote this');
  requests.length = 0;
  for (const request of await deploy(many('version1/app', 'second'))) await send(request);
  expect(requests.filter((line) => line.startsWith('GET'))).toEqual([expect.stringContaining('f3.js')]);

  expect((await undo(changes())).left).toEqual(['Cartridges/version1/app/f3.js has been changed since']);
  expect(
    ['f3', 'f4'].map((name) => String(instance.files.read(`Cartridges/version1/app/${name}.js`))),
  ).toEqual(['a colleague wrote this', 'old 4\n']);
});

test('leaves what changed since, also while the question was open, unless forced', async () => {
  const { instance, before, run, undo, other } = setUp();
  const made = await run([
    dav('PUT', 'Cartridges/version1/app/f0.js', 'agent'),
    api('PATCH', 'products/shirt', { online: true }),
  ]);
  await other(api('PATCH', 'products/shirt', { c_colour: 'red' }));
  const approve = async () =>
    (await other(dav('PUT', 'Cartridges/version1/app/f0.js', 'colleague'))) && 'asked';
  expect((await undo(made, { approve })).left).toHaveLength(2);
  expect(String(instance.files.read('Cartridges/version1/app/f0.js'))).toBe('colleague');
  expect([(await undo(made, { force: true })).left, instance.snapshot()]).toEqual([[], before]);
});

test('keeps a new code version that someone has activated since', async () => {
  const { instance, before, run, undo, other } = setUp();
  const made = await run(await deploy({ 'version3/app/a.js': 'live' }));
  await other(api('PATCH', 'code_versions/version3', { active: true }));
  expect((await undo(made)).left).toContainEqual(expect.stringContaining('active code version'));
  expect(instance.files.has('Cartridges/version3/app/a.js')).toBe(true);
  await other(api('PATCH', 'code_versions/version1', { active: true }));
  expect([(await undo(made)).left, instance.snapshot()]).toEqual([[], before]);
});

test('undoes writes to one product through both APIs', async () => {
  const { instance, before, run, undo } = setUp();
  const made = await run([
    api('PATCH', 'products/shirt', { a: 1 }),
    api('PATCH', 'products/shirt', { b: 2 }, SCAPI),
  ]);
  expect([(await undo(made)).left, instance.snapshot()]).toEqual([[], before]);
});

test('half a file that a failing server left is put back too', async () => {
  const { instance, before, run, undo } = setUp();
  instance.intercept = ({ method }, serve) =>
    method === 'PUT' && instance.files.write('Cartridges/version1/app/f0.js', 'ha')
      ? { status: 507 }
      : serve();
  const made = await run([dav('PUT', 'Cartridges/version1/app/f0.js', 'half')]);
  instance.intercept = (_, serve) => serve();
  expect([whats(made)[0], (await undo(made)).left, instance.snapshot()]).toEqual([
    expect.stringContaining('507'),
    [],
    before,
  ]);
});

test('shows text as a unified diff and JSON by field, without passwords', async () => {
  const preferences = 'sites/RefArch/site_preferences/preference_groups/Pay/sandbox';
  const { instance, run, diff } = setUp({
    files: {
      'Impex/a.js': "one\nconst password = 'hunter2';\nconst token = getToken();\n",
      'Impex/s.xml': '<password>hunter2</password>\n',
    },
    documents: { [preferences]: { c_merchant: 'hunter2', c_limits: { max: 1 } } },
  });
  instance.intercept = (request, serve) =>
    request.url.includes('mask_passwords') ? { status: 200, body: '{"c_merchant":"************"}' } : serve();
  const made = await run([
    dav(
      'PUT',
      'Impex/a.js',
      "one\nconst password = 'hunter3';\nconst token = getToken();\nconfigured-value\n",
    ),
    dav('PUT', 'Impex/s.xml', '<password>hunter3</password>\n'),
    api('PATCH', preferences, { c_merchant: 'hunter3', c_limits: { max: 2 }, c_apiKey: 'hunter4' }),
  ]);
  expect(await diff(made[0], { secrets: ['configured-value'] })).toEqual([
    'Impex/a.js',
    '@@ -1,3 +1,4 @@',
    ' one',
    "-const password = '[hidden]';",
    "+const password = '[hidden]';",
    ' const token = getToken();',
    '+[hidden]',
  ]);
  expect((await diff(made[1])).at(-1)).toBe('+<password>[hidden]</password>');
  expect((await diff(made[2])).slice(1)).toEqual([
    '-c_limits.max: 1',
    '+c_limits.max: 2',
    '-c_merchant: [hidden]',
    '+c_merchant: [hidden]',
    '+c_apiKey: [hidden]',
  ]);
});

test('a second deploy waits for two more round trips than it has itself', async () => {
  const { start, requests } = setUp();
  const { send } = start();
  for (const text of ['first', 'second']) {
    requests.length = 0;
    for (const write of await deploy(many('version1/app', text))) await send(write);
  }
  // The two before UNZIP go side by side, and nothing waits for the one after it.
  expect(requests.map((request) => request.split(' ')[0])).toEqual(
    'PROPFIND PUT PROPFIND PROPFIND POST PROPFIND DELETE'.split(' '),
  );
});

test.each([403, 404])('code versions are undone where the read of a single one gives %i', async (status) => {
  const { instance, before, run, undo } = setUp();
  instance.intercept = ({ method, url }, serve) =>
    method === 'GET' && url.includes('/code_versions/') ? { status } : serve();
  const made = await run([api('PUT', 'code_versions/version3'), api('DELETE', 'code_versions/version2')]);
  expect([(await undo(made)).left, instance.snapshot()]).toEqual([[], before]);
});

test("an undo leaves a record that a colleague saves between the undo's read and its write", async () => {
  const { instance, run, undo } = setUp();
  const made = await run([api('PATCH', 'products/shirt', { online: true })]);
  instance.intercept = ({ method, headers }, serve) => {
    if (method !== 'PATCH') return serve();
    instance.documents.get('products/shirt').online = 'theirs';
    return 'x-dw-resource-state' in headers ? { status: 409 } : serve();
  };
  expect((await undo(made)).left).toEqual([expect.stringContaining('409')]);
  expect(instance.documents.get('products/shirt').online).toBe('theirs');
});
