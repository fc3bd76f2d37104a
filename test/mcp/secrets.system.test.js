import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { NO_SANDBOX, mcpWorkspace } from './support/client.js';
import { tokenApi } from './support/token-api.js';

beforeEach(({ skip }) => skip(Boolean(NO_SANDBOX), NO_SANDBOX));

const TOKEN = 'real-s3cr3t-$&-value';
const EVERYTHING = `[process.env, process.argv, fs.readdirSync('/proc').filter(Number).flatMap((pid) =>
  ['environ', 'cmdline'].map((name) => { try { return fs.readFileSync('/proc/' + pid + '/' + name, 'utf8'); } catch {} }))]`;

async function signedIn() {
  const { connect, root, audit } = mcpWorkspace();
  const [api, other] = [await tokenApi(root, 'api'), await tokenApi(root, 'other')];
  const authorities = join(root, 'both.pem');
  writeFileSync(authorities, [api, other].map(({ cert }) => readFileSync(cert, 'utf8')).join(''));
  const flags = ['--secret', `API_TOKEN@${api.host}`, '--allow-host', other.host];
  const { run } = await connect(['probe.json', ...flags], {
    env: { API_TOKEN: TOKEN, NODE_EXTRA_CA_CERTS: authorities },
  });
  const get = (host, path, headers) =>
    run(
      `((token) => fetch(\`https://${host}${path}\`, { headers: ${headers} }))(process.env.API_TOKEN).then((reply) => reply.text())`,
    );
  return { api, other, run, get, audit };
}

test('the token arrives at its host, and the server never holds it', async () => {
  const { api, other, run, get, audit } = await signedIn();
  const echoed = await get(api.host, '/user', `{ authorization: 'token ' + token }`);
  await get(other.host, '/user', `{ authorization: 'token ' + token }`);
  expect(api.requests[0].headers.authorization).toBe(`token ${TOKEN}`);
  expect(other.requests[0].headers.authorization).toMatch(/^token b2c_placeholder_/);
  expect(echoed).toContain('/user');
  expect(JSON.stringify([echoed, await run(EVERYTHING), audit()])).not.toContain('s3cr3t');
  expect(audit().map(({ action }) => action)).toEqual(
    expect.arrayContaining([`GET https://${api.host}/user`, `CONNECT ${other.host}`]),
  );
});

test('it is put wherever a login can stand, and nowhere that a service would store', async () => {
  const { api, run, get } = await signedIn();
  await get(
    api.host,
    '/a%2Fb?api_key=${token}&text=${token}',
    `{ 'private-token': token, 'user-agent': token }`,
  );
  await get(api.host, '/', `{ authorization: 'Basic ' + btoa(token + ':x') }`);
  await run(`new Promise((done, fail) => require('https')
    .get('https://${api.host}/', { headers: { 'x-api-key': process.env.API_TOKEN } }, (reply) => done(reply.statusCode)).on('error', fail))`);
  const [first, second, third] = api.requests;
  const query = new URL(first.url, 'https://example.com').searchParams;
  expect([query.get('api_key'), first.headers['private-token'], third.headers['x-api-key']]).toEqual([
    TOKEN,
    TOKEN,
    TOKEN,
  ]);
  expect(second.headers.authorization).toBe(`Basic ${btoa(`${TOKEN}:x`)}`);
  expect(query.get('text') + first.headers['user-agent']).not.toContain('s3cr3t');
});

test.for([
  [['--secret', 'API_TOKEN'], 2, /takes NAME@HOST/],
  [['--secret', `API_TOKEN=${TOKEN}@example.com`], 2, /without a value/],
  [['--secret', 'API_TOKEN@http://example.com'], 2, /https host/],
  [['--secret', 'API_TOKEN@example.com', '--env', 'COPY'], 2, /real value through --env COPY/],
  [['--secret', 'API_TOKEN@example.com', '--runtime', 'docker'], 2, /needs the embedded sandbox/],
  [['--env', 'API_TOKEN'], 0, /With --secret API_TOKEN@HOST/],
])('%j is answered with advice', async ([flags, code, message]) => {
  const env = { API_TOKEN: TOKEN, COPY: `Bearer ${TOKEN}` };
  const { exitCode, stderr } = await mcpWorkspace().mcp(
    ['run', 'probe.json', '--prepare', '--yes', ...flags],
    { env },
  );
  expect([exitCode, stderr]).toEqual([code, expect.stringMatching(message)]);
  expect(stderr).not.toContain('s3cr3t');
});
