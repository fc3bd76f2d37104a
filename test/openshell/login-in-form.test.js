import { readFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';

const PRELOAD = readFileSync(new URL('../../templates/login-in-form.cjs.hbs', import.meta.url), 'utf8');
const TOKEN_URL = 'https://account.example.com/dwsso/oauth2/access_token';
const PLACEHOLDER = 'openshell:resolve:env:v7_SFCC_CLIENT_SECRET';
const ENCODED = encodeURIComponent(PLACEHOLDER);

/** The image's `fetch`, over one that gives back its arguments. */
function preloaded() {
  const context = { fetch: (...args) => args, Buffer, Headers, Request, URLSearchParams };
  runInNewContext(PRELOAD, context);
  return context.fetch;
}

const post = (login, body = 'grant_type=client_credentials') => ({
  method: 'POST',
  headers: {
    'content-type': 'application/x-www-form-urlencoded',
    'content-length': String(body.length),
    ...(login && { authorization: `Basic ${btoa(login)}` }),
  },
  body,
});

test.each([
  ['a request object', (init) => [new Request(TOKEN_URL, init)]],
  ['a URL with options', (init) => [new URL(TOKEN_URL), init]],
])('an encoded placeholder moves from the header to the form, in %s', async (_, call) => {
  const given = post(`my+id:${ENCODED}`, 'grant_type=client_credentials&client_id=my+id');
  const sent = new Request(...(await preloaded()(...call(given))));
  expect(Object.fromEntries(sent.headers)).toEqual({ 'content-type': 'application/x-www-form-urlencoded' });
  expect(await sent.text()).toBe(`grant_type=client_credentials&client_id=my+id&client_secret=${ENCODED}`);
});

test.each([
  ['a login that a later CLI puts in the form', TOKEN_URL, post(undefined, `client_secret=${ENCODED}`)],
  ['a placeholder that is not encoded', TOKEN_URL, post(`id:${PLACEHOLDER}`)],
  ['a secret that is no placeholder', TOKEN_URL, post('id:other')],
  ['a header that is no base64', TOKEN_URL, { headers: { authorization: 'Basic !' } }],
  ['another endpoint', 'https://account.example.com/users', post(`id:${ENCODED}`)],
])('%s passes untouched', async (_, url, init) => {
  const request = new Request(url, init);
  const [sent, options] = await preloaded()(request);
  expect([sent === request, request.bodyUsed, options]).toEqual([true, false, undefined]);
});
