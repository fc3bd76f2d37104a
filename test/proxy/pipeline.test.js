// What stages can rely on, tried with made-up stages before a real server.
import { once } from 'node:events';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { Readable, Transform } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { requestRecorder } from '../../src/audit/requests.js';
import { readBody, spoolBody, streamOf, transformed } from '../../src/proxy/bodies.js';
import { Pipeline, newCall } from '../../src/proxy/pipeline.js';
import { Redactor } from '../../src/proxy/secrets/redactor.js';
import { refusal } from '../../src/proxy/stage.js';
import { recordStage } from '../../src/proxy/stages/record.js';
import { Tally } from '../../src/proxy/tally.js';
import { Upstream } from '../../src/proxy/upstream.js';
import { startB2c } from '../support/b2c-server.js';
import { workspace } from '../support/cli.js';

/** A pipeline of these stages before a server that repeats each request. `put(body)` gives the reply's text. */
async function pipelineOf(...handlers) {
  vi.stubEnv('XDG_STATE_HOME', workspace().root);
  const seen = [];
  const server = createServer(async (request, response) => {
    seen.push(`${request.method} ${request.url} ${request.headers.authorization} ${await text(request)}`);
    response.end(seen.at(-1));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const entries = [];
  const recorder = requestRecorder(
    {
      append: async (event) => entries.push(event),
      appendAll: async (choose) => entries.push(...choose()),
      appendRequest: async (event) => void entries.push(event),
    },
    { source: 'test', actor: 'a' },
  );
  const stages = handlers.map((handle) => ({ name: 'made-up', handle }));
  const pipeline = new Pipeline([...stages, recordStage(recorder), new Upstream({})], {
    recorder,
    redactor: new Redactor(['a-secret-value', 'geheim-€']),
    tally: new Tally(),
  });
  onTestFinished(() => pipeline.close().then(() => void server.close()));
  const send = pipeline.sender({
    address: { host: '127.0.0.1', port: server.address().port },
    secure: false,
    headers: {},
  });
  const put = (body) =>
    send(
      {
        method: 'PUT',
        path: '/a',
        headers: { authorization: 'login' },
        body: Readable.from([Buffer.from(body)]),
        purpose: 'test',
      },
      (reply) => text(streamOf(reply.body)),
    );
  return { put, seen, entries, outcomes: () => entries.map(({ outcome }) => outcome) };
}

test('a spooled body is one private file for all stages, is what is sent, and goes with the call', async () => {
  const files = [];
  const spool = async (call, next) => {
    const { file } = await spoolBody(call);
    files.push(file);
    expect([readFileSync(file, 'utf8'), statSync(file).mode & 0o777]).toEqual(['content', 0o600]);
    expect(String(await readBody(call))).toBe('content');
    return next();
  };
  const { put } = await pipelineOf(spool, spool);
  expect(await put('content')).toBe('PUT /a login content');
  expect(files[1]).toBe(files[0]);
  expect(existsSync(files[0])).toBe(false);
});

test("a stage's own request has the call's login, skips the earlier stages, and is recorded as ours", async () => {
  const { put, seen, entries } = await pipelineOf(async (call, next, send) => {
    call.facts.before = await send({ method: 'GET', path: '/b', purpose: 'look' }, ({ status }) => status);
    return next();
  });
  await put('x');
  expect(seen).toEqual(['GET /b login ', 'PUT /a login x']);
  await expect.poll(() => entries.length, { timeout: 20_000 }).toBe(3);
  expect(
    entries.map(({ action, params_json }) => [action.replace(/http:\S*\//, '/'), JSON.parse(params_json)]),
  ).toMatchObject([
    ['GET /b', { own: 'look' }],
    ['PUT /a', {}],
    ['RESULT PUT /a', { before: 200 }],
  ]);
});

test('a stage that fails denies the call, and its error holds no secret', async () => {
  const { put, seen, outcomes } = await pipelineOf(() => Promise.reject(new Error('no a-secret-value')));
  await expect(put('x')).rejects.toThrow('the made-up stage failed (no **************)');
  expect([seen, outcomes()]).toEqual([[], ['denied']]);
});

test('so does one that fails before it has a promise, and its words stay whole', async () => {
  const { put, seen } = await pipelineOf(() => {
    throw new Error('“geheim-€”');
  });
  await expect(put('x')).rejects.toThrow('the made-up stage failed (“**********”)');
  expect(seen).toEqual([]);
});

test('a clean-up that fails costs neither the reply nor the other clean-ups', async () => {
  let file;
  const { put } = await pipelineOf(async (call, next) => {
    call.cleanUps.push(() => Promise.reject(new Error('busy')));
    ({ file } = await spoolBody(call));
    return next();
  });
  expect(await put('x')).toBe('PUT /a login x');
  expect(existsSync(file)).toBe(false);
});

test("a limit on the server's silence holds on a new TLS connection, even if it equals the pool's own", async () => {
  const { root } = workspace();
  const server = await startB2c(root, { routes: { '/hang': () => {} } });
  vi.stubEnv('SSL_CERT_FILE', server.ca);
  const upstream = new Upstream({ silenceMs: 4000 });
  onTestFinished(() => (upstream.close(), server.close()));
  const address = { host: 'localhost', port: Number(new URL(server.url).port) };
  const outgoing = { address, secure: true, method: 'GET', path: '/hang', search: '', headers: {} };
  const client = { isWaiting: () => true, askForBody() {}, onLeave() {} };
  await expect(upstream.handle(newCall(outgoing, client))).rejects.toThrow('no answer for 4 seconds');
}, 30_000);

test.each([
  ['on seeing the reply', () => Promise.reject(refusal('rule', 'it is no good'))],
  [
    'in the middle of the reply',
    (reply) =>
      transformed(
        reply,
        new Transform({ transform: (_, __, done) => done(refusal('rule', 'it is no good')) }),
      ),
  ],
])('a refusal %s is recorded as a denial', async (_, refuse) => {
  const { put, outcomes } = await pipelineOf((call, next) => next().then(refuse));
  await expect(put('x')).rejects.toThrow('it is no good');
  expect(outcomes()).toEqual(['success', 'denied']);
});
