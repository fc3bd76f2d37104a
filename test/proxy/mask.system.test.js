import { gzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { Digest } from '../../src/report/digest.js';
import { journaled } from '../journal/sandbox.js';
import { OCAPI, WEBDAV } from '../support/b2c-server.js';
import { writeFiles } from '../support/cli.js';
import { SAMPLES } from '../support/masking.js';
import { at, sandbox, sandboxTest } from '../support/sandbox.js';

const sample = (id) => SAMPLES.find((each) => each.id === id);
const CUSTOMER = `${OCAPI}/customer_lists/a/customers/7`;
const LOG = `${WEBDAV}/Logs/error.log`;
const routes = {
  [CUSTOMER]: (_, response) => response.end(sample('ocapi-customer').body),
  [LOG]: (_, response) =>
    response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(sample('log-emails').body)),
  [`${WEBDAV}/Impex/broken.xml`]: (_, response) => response.end('<customers><first-name>Marisol'),
};
const MASK = ['--customer-data', 'mask'];

sandboxTest(
  'a masked sandbox follows one customer across services and runs, and writes no mask back',
  async () => {
    const { sh, audit, seen } = await sandbox({ routes });
    const first = await sh(
      `curl -sS "$B2C${CUSTOMER}" | tee customer.json; echo
     call -X PUT --data-binary @customer.json "$B2C${CUSTOMER}"
     call "$B2C${WEBDAV}/Impex/broken.xml"
     status "$B2C${OCAPI}/users/marisol.quennell%40example.com"
     status -X DELETE "$B2C${OCAPI}/users/quennell"`,
      [...MASK, ...at('NO_DELETE')],
    );
    const [customer, write, writeStatus, broken, brokenStatus] = first.stdout.split('\n');
    expect([writeStatus, brokenStatus]).toEqual(['403', '403']);
    expect(JSON.parse(write).reason).toContain('holds a mask');
    expect(JSON.parse(broken).reason).toContain('not well-formed XML');
    expect(seen().join()).not.toContain('PUT');
    expect(first.stderr).toContain('Masked 15 personal values in 1 answer.');

    const second = await sh(`curl -sS --compressed "$B2C${LOG}"`);
    expect(second.stdout).toContain(`Could not create customer ${JSON.parse(customer).email}: login in use`);
    const entries = await audit();
    expect(entries.map(({ params_json }) => JSON.parse(params_json).masked).filter(Boolean)).toEqual([15, 3]);
    const digest = new Digest();
    for (const entry of entries) digest.add(entry);
    expect(digest.totals).toEqual({ allowed: 4, denied: 3, failed: 0 });
    expect(JSON.stringify([entries, first.stdout, first.stderr, second.stdout])).not.toMatch(
      /marisol|quennell/i,
    );
  },
);

sandboxTest('block is remembered until a flag says otherwise, and a new `keep` needs consent', async () => {
  const { sh, project } = await sandbox({ routes });
  const read = `call "$B2C${CUSTOMER}"`;
  expect((await sh(read, ['--customer-data', 'block'])).stdout).toMatch(/customer data block.*403$/s);
  expect((await sh(read)).stdout).toMatch(/403$/);
  expect((await sh(read, MASK)).stdout).toMatch(/"city":"~.*200$/s);

  writeFiles(project, { '.openshell/guardrails.yaml': 'customerFields:\n  keep: [city]\n' });
  const unasked = await sh(read);
  expect([unasked.stdout, unasked.stderr]).toEqual([
    '',
    expect.stringContaining('city would no longer be masked'),
  ]);
  expect((await sh(read, ['--yes'])).stdout).toMatch(/"city":"Wexbury","country_code":"US","first_name":"~/);
  expect((await sh(read, ['--customer-data', 'allow'])).stdout).toContain('Marisol');
});

sandboxTest('the journal keeps the real record for an undo, and shows it masked', async () => {
  const { sh, changes, instance } = await journaled();
  const resource = 'custom_objects/News/pat@example.com';
  instance.documents.set(resource, { c_lastName: 'Berg', c_source: 'footer' });
  const before = instance.snapshot();
  await sh(`status -X DELETE -H "Authorization: Bearer $(token)" "$B2C${OCAPI}/${resource}"`, MASK);
  const { stdout } = await changes('diff');
  expect(stdout).toMatch(/c_lastName: "~[^]*c_source: "footer"/);
  expect(stdout + (await changes('list')).stdout).not.toMatch(/Berg|pat(@|%40)/);
  expect((await changes('undo', '--run', 'last', '--yes')).exitCode).toBe(0);
  expect(instance.snapshot()).toEqual(before);
});

sandboxTest('no account of a change names the login in its path', async () => {
  const { sh, changes, b2c, instance, audit } = await journaled();
  const resource = 'custom_objects/Callback/%2B14155550111';
  instance.documents.set('users/pberg', { last_name: 'Berg' });
  instance.documents.set(decodeURIComponent(resource), { c_lastName: 'Berg' });
  const remove = (path) => `status -X DELETE -H "Authorization: Bearer $(token)" "$B2C${OCAPI}/${path}"`;
  const run = await sh(`${remove('users/pberg')}; ${remove(resource)}`, MASK);
  instance.documents.set('users/pberg', { last_name: 'Lind' });
  const accounts = [
    run.stderr,
    (await changes('list')).stdout,
    (await changes('diff')).stdout,
    (await b2c(['audit', 'report', '-o', '-'])).stdout,
    (await changes('undo', '--yes')).stdout,
  ];
  for (const account of accounts) expect(account).toMatch(/deleted user ~\w{3}~/);
  expect(accounts.at(-1)).toMatch(/user ~\w{3}~ has been changed since/);
  expect(JSON.stringify([accounts, await audit()])).not.toMatch(/berg|4155550111/i);
});
