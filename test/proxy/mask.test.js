import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { beforeAll, expect, test, vi } from 'vitest';
import { Sender } from 'ws';
import { maskClaims } from '../../src/masking/claims.js';
import { createMasker, newJob } from '../../src/masking/masker.js';
import { Sealer } from '../../src/proxy/secrets/seal.js';
import { zipOf } from '../support/instance/zip.js';
import { KEY, SAMPLES, fileReply, maskedByStage, throughStage } from '../support/masking.js';
import { DATA, DAV, SCAPI } from '../support/policies.js';

const bodyOf = (id) => SAMPLES.find((sample) => sample.id === id).body;
const CUSTOMER = `${DATA}/customer_lists/a/customers/7`;
const done = () => ({ status: 204, headers: {}, body: Buffer.alloc(0) });
const get = (path, file, range) =>
  throughStage(`GET ${DAV}/${path}`, ({ headers }) => fileReply(file, headers.range), { headers: { range } });

beforeAll(() => {
  const state = mkdtempSync(join(tmpdir(), 'b2c-mask-'));
  vi.stubEnv('XDG_STATE_HOME', state);
  return () => rmSync(state, { recursive: true });
});

test.each([
  ['Logs/error.log', Buffer.from(['log-emails', 'log-json-in-line'].map(bodyOf).join('').repeat(170))],
  ['Impex/src/customers.xml', Buffer.from(bodyOf('xml-customers'))],
  ['Logs/log_archive/error.log.gz', gzipSync(bodyOf('log-emails'))],
  ['Logs/log_archive/error.log.gz.1', gzipSync(bodyOf('log-emails'))],
])('any range of %s is that range of the masked file', async (path, file) => {
  const { body: whole } = await get(path, file);
  expect(String(path.includes('.gz') ? gunzipSync(whole) : whole)).not.toContain('@example.');
  const offset = fc.nat(Math.round(file.length * 1.1));
  const range = fc.oneof(
    offset.map((start) => `bytes=${start}-`),
    offset.map((length) => `bytes=-${length}`),
    fc.tuple(offset, offset).map(([start, length]) => `bytes=${start}-${start + length}`),
  );
  const property = fc.asyncProperty(range, async (header) => {
    const [reply, expected] = [await get(path, file, header), fileReply(whole, header)];
    expect(reply).toMatchObject({ status: expected.status, headers: expected.headers });
    expect(reply.body.equals(expected.body)).toBe(true);
  });
  await fc.assert(property, { seed: 13, numRuns: 60 });
  expect((await get(path, file, 'bytes=0-9,90-99')).body.equals(whole)).toBe(true);
});

test('a part that was not asked for, or lacks its surroundings, is refused', async () => {
  const part = () => fileReply(Buffer.from(bodyOf('log-emails')), 'bytes=180-');
  await expect(throughStage(`GET ${DAV}/Impex/a.csv`, part)).rejects.toThrow('only a part');
  const headers = { range: 'bytes=180-' };
  await expect(throughStage(`GET ${DAV}/Logs/a.log`, part, { headers })).rejects.toThrow('lines around it');
});

test('a long document that goes bad breaks off before the bad part', async () => {
  const rows = Buffer.from(`{"c_text":"${'x'.repeat(1 << 20)}","last_name":"Berg"},`);
  const body = Readable.from([Buffer.from('['), ...Array(10).fill(rows), Buffer.from('Berg]')]);
  const reply = throughStage(`GET ${CUSTOMER}`, () => ({ status: 200, headers: {}, body }));
  await expect(reply).rejects.toMatchObject({ decision: { rule: 'customer data mask' } });
});

test('an export of catalogs and metadata passes as it is', async () => {
  const archive = await zipOf({
    'export/version.txt':
      '###########################################\n# Generated file, do not edit.\n25.6.0.41\n',
    'export/meta/system-objecttype-extensions.xml': `<metadata xmlns="http://www.demandware.com/xml/impex/metadata/2006-10-31"/>`,
    'export/catalogs/main/static/default/size-guide.pdf': '%PDF-1.7\0',
    'export/sites/Shop/stores.xml': bodyOf('plain-xml-stores'),
    'export/sites/Shop/customer-groups.xml': '<customer-groups/>',
  });
  expect((await get('Impex/src/instance/export.zip', archive)).body.equals(archive)).toBe(true);
});

test.each([
  ['customers', { 'e/customer-lists/Shop.xml': '<customer-list/>' }],
  ['users', { 'e/users.xml': '<users/>' }],
  ['orders under another name', { 'e/catalogs/a/static/b.xml': bodyOf('xml-orders') }],
  ['a table', { 'e/a.txt': bodyOf('csv-customers') }],
  ['a log', { 'Logs/a.log': bodyOf('log-emails') }],
  ['a spreadsheet', { '[Content_Types].xml': '<Types/>' }],
  ['an archive', { 'e/a.zip': 'PK\x03\x04' }],
])('an archive with %s is refused, whatever it is called', async (_, files) => {
  await expect(get('Impex/src/a.bin', await zipOf(files))).rejects.toThrow('cannot be masked');
});

test('a damaged archive is refused', async () => {
  const archive = await zipOf({ 'a.txt': 'text' });
  await expect(get('Impex.zip', archive.subarray(0, -9))).rejects.toThrow('damaged');
});

test('a write that carries a mask is refused, wherever the mask stands', async () => {
  const masked = await maskedByStage(`GET ${CUSTOMER}`, bodyOf('ocapi-customer'));
  const { email, first_name: name, birthday } = JSON.parse(masked);
  const server = vi.fn(done);
  for (const [line, body] of [
    [`PUT ${CUSTOMER}`, masked],
    [`PATCH ${CUSTOMER}`, JSON.stringify({ name })],
    [`PATCH ${CUSTOMER}`, JSON.stringify({ birthday })],
    [`PUT ${DATA}/custom_objects/News/${encodeURIComponent(email)}`, '{}'],
    [`PATCH ${DATA}/sites/a/site_preferences/preference_groups/a/sandbox`, '{"c_key":"************"}'],
    [`PUT ${DAV}/Impex/src/a.xml`, `<a>${' '.repeat(2 << 20)}${name}</a>`],
    [`PUT ${DAV}/Impex/src/a.csv.gz`, gzipSync(name)],
    [`PUT ${DAV}/Impex/src/instance/a.zip`, await zipOf({ 'a/b.xml': name })],
    [`PUT ${DAV}/Cartridges/v1/a.js`, `var to = '${email}';`],
  ])
    await expect(throughStage(line, server, { body }), line).rejects.toThrow('holds a mask');
  expect(server).not.toHaveBeenCalled();

  await throughStage(`PATCH ${CUSTOMER}`, server, { body: '{"c_tier":"gold"}' });
  await throughStage(`POST ${DATA}/customer_lists/a/customer_search`, server, { body: masked });
  await throughStage(`PUT ${DAV}/Cartridges/a.zip`, server, {
    body: await zipOf({ 'a.js': "'0001-02-15'" }),
  });
  expect(server).toHaveBeenCalledTimes(3);
});

test.each([
  ['Impex/src/a.xml', `https://${DAV}/Impex/src/archive/a.xml`, true],
  ['Cartridges/v1', `https://${DAV}/Cartridges/v2`, true],
  ['Impex/src/a.xml', `https://${DAV}/Cartridges/v1/a.xml`, false],
  ['Impex/src/a.xml', `https://${DAV}/Impex/%2e%2e/Static/a.xml`, false],
  ['Impex/src/a.csv', `https://${DAV}/Impex/log/a.log`, false],
  ['Impex/src/a.xml', '../../Static/a.xml', false],
  ['Logs/a.log.gz', `https://${DAV}/Logs/a.log`, false],
])('a copy of %s to %s', async (from, destination, passes) => {
  const reply = throughStage(`COPY ${DAV}/${from}`, done, { headers: { destination } });
  if (passes) expect((await reply).status).toBe(204);
  else await expect(reply).rejects.toThrow('where it is not masked');
});

test.each([
  [
    `${DATA}/global_preferences/preference_groups/a/sandbox`,
    '?mask%5Fpasswords=false&a=b',
    '?a=b&mask_passwords=true',
  ],
  [`${SCAPI}/configuration/preferences/v1/organizations/o/site-custom-preferences`, '', '?maskPassword=true'],
  [
    `${SCAPI}/configuration/preferences/v1/organizations/o/site-preference-groups/a/b`,
    '',
    '?maskPasswords=true',
  ],
])('passwords are asked for masked in %s', async (url, search, sent) => {
  const server = vi.fn(done);
  await throughStage(`GET ${url}`, server, { search });
  expect(server.mock.calls[0][0].search).toBe(sent);
});

test('headers, listings and error pages are masked too', async () => {
  const location = `https://${DATA}/users/pberg`;
  const created = await throughStage(`PUT ${DATA}/users/a`, () => ({ ...done(), headers: { location } }));
  expect(created.headers.location).toMatch(/\/users\/~\w+~$/);
  const listing =
    '<D:multistatus xmlns:D="DAV:"><D:href>/Impex/pat%40example.com.csv</D:href></D:multistatus>';
  expect(await maskedByStage(`PROPFIND ${DAV}/Impex/a.csv`, listing, { status: 207 })).toMatch(
    /Impex\/~\w+@x\.xx\.csv</,
  );
  const page = await maskedByStage(`GET ${DATA}/products/1`, '<p>Ask pat@example.com<br>', { status: 500 });
  expect(page).toMatch(/^<p>Ask ~\w+@x\.xx<br>$/);
});

test("Managed Runtime's log socket is masked, however its messages are framed and cut", async () => {
  const message = Buffer.from(JSON.stringify([{ message: 'INFO\tpat@example.com from 203.0.113.9' }]));
  const frame = (data, opcode, fin = true) => Buffer.concat(Sender.frame(data, { opcode, fin }));
  const ping = frame(Buffer.from('hi'), 9);
  const sent = Buffer.concat([
    frame(message.subarray(0, 24), 1, false),
    ping,
    frame(message.subarray(24), 0),
  ]);
  const body = Readable.from([...sent].map((byte) => Buffer.of(byte)));
  const reply = await throughStage('GET logs.mobify.com/', () => ({
    status: 101,
    headers: {},
    body,
    socket: new PassThrough(),
  }));
  expect(reply.body.subarray(0, ping.length + 2)).toEqual(
    Buffer.concat([ping, Buffer.of(0x81, message.length)]),
  );
  expect(JSON.parse(reply.body.subarray(ping.length + 2))[0].message).toMatch(
    /^INFO\t~\w+@x\.xx from ~\w+~$/,
  );
});

test("a shopper's token shows masked claims, and opens as the real one", () => {
  const sealer = new Sealer(KEY, (claims) => maskClaims(claims, newJob(createMasker(KEY))));
  const claims = {
    exp: 9,
    name: 'Pat Berg',
    isb: 'uido:ecom::upn:pat@example.com::uidn:Pat Berg::gcid:ab1::rcid:ab2',
  };
  const token = `eyJhbGciOiJFUzI1NiJ9.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.signature`;
  const sealed = sealer.seal(token, 'oauth');
  expect(JSON.parse(Buffer.from(sealed.split('.')[1], 'base64url'))).toEqual({
    exp: 9,
    name: expect.stringMatching(/^~\w+~$/),
    isb: expect.stringMatching(/^uido:ecom::upn:~\w+@x\.xx::uidn:~\w+~::gcid:ab1::rcid:ab2$/),
  });
  expect(sealer.open(sealed, 'oauth')).toBe(token);
});
