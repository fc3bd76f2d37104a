import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { weightOf } from '../../src/audit/flood.js';
import { actionMatcher } from '../../src/audit/read/glob.js';
import { requestRecorder } from '../../src/audit/requests.js';
import { formatTarget, parseTarget } from '../../src/audit/target.js';

const ALLOW = { verdict: 'allow', reason: 'it reads', rule: 'level READ_ONLY', effect: 'read' };
const DENY = { verdict: 'deny', reason: 'it deletes', rule: 'level READ_ONLY', effect: 'delete' };
const request = (fields) => ({ host: 'api.example.com', port: 443, method: 'GET', path: '/a', ...fields });

function recorder(secrets) {
  const events = [];
  const append = async (event) => void events.push(event);
  const log = { append, appendRequest: append };
  return { events, ...requestRecorder(log, { source: 'agent-run', actor: 'agent', secrets }) };
}

test('records requests, connections and upstream errors', async () => {
  const { events, decided, failed } = recorder();
  await decided(request({ port: 8443, query: { select: ['(**)'] } }), ALLOW);
  await failed(request(), 'connection reset', 12.4);
  await decided({ host: '::1', port: 443 }, DENY);
  expect(events).toMatchObject([
    { action: 'GET https://api.example.com:8443/a', outcome: 'success', outcome_detail: null },
    {
      action: 'GET https://api.example.com/a',
      outcome: 'error',
      outcome_detail: 'connection reset',
      duration_ms: 12,
    },
    { action: 'CONNECT [::1]:443', outcome: 'denied', outcome_detail: 'it deletes' },
  ]);
  expect(JSON.parse(events[0].params_json)).toEqual({
    rule: 'level READ_ONLY',
    effect: 'read',
    query: ['select'],
  });
});

test.each([
  { path: '/a?token=s3cr3t' },
  { query: { token: ['s3cr3t'], s3cr3t: [''] } },
  { path: '/a/eyJhbGciOiJIUzI1NiJ9.s3cr3t-s3cr3t.abc' },
  { path: '/a;jsessionid=s3cr3t' },
  { path: 'https://user:s3cr3t@api.example.com/a' },
  { path: '/known%20s3cr3t' },
  { headers: { authorization: 's3cr3t' }, body: 's3cr3t' },
])('keeps the secret in %j out', async (fields) => {
  const { events, decided } = recorder(['known s3cr3t']);
  await decided(request(fields), { ...DENY, reason: 'it holds known s3cr3t' });
  expect(events).toHaveLength(1);
  expect(JSON.stringify(events)).not.toContain('s3cr3t');
});

test('rejects when the log does', async () => {
  const { decided } = requestRecorder(
    { appendRequest: () => Promise.reject(new Error('full')) },
    { source: '', actor: '' },
  );
  await expect(decided(request(), ALLOW)).rejects.toThrow('full');
});

test.each([
  ['the same', () => '/a', 30],
  ['different', (index) => `/${index}/${'x'.repeat(5000)}`, 600],
])('counts a flood of %s denials, and goes on listing what is allowed', async (_, pathOf, most) => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const { events, decided, close } = recorder();
  const denied = () => events.filter(({ outcome }) => outcome === 'denied');
  const total = () => denied().reduce((sum, event) => sum + weightOf(event), 0);
  for (let index = 0; index < 5000; index += 1) await decided(request({ path: pathOf(index) }), DENY);
  await decided(request(), ALLOW);
  await vi.advanceTimersByTimeAsync(30_000);
  expect([total(), events.length - denied().length]).toEqual([5000, 1]);
  expect(denied().length).toBeLessThan(most);
  expect(Math.max(...events.map(({ action }) => action.length))).toBeLessThan(2100);

  await decided(request({ path: '/later' }), DENY);
  expect(events.at(-1).action).toMatch(/later$/);
  for (let index = 0; index < 99; index += 1) await decided(request(), DENY);
  await close();
  expect(total()).toBe(5100);
});

test('an action reads back as the request that it names', () => {
  const target = fc.record({
    host: fc.oneof(fc.domain(), fc.ipV4(), fc.ipV6()),
    port: fc.constantFrom(80, 443, 8443),
    method: fc.constantFrom('GET', 'PROPFIND'),
    path: fc.string().map((text) => `/${text.replace(/[?#]/g, '')}`),
  });
  const property = fc.property(target, fc.constantFrom('http', 'https'), (fields, scheme) => {
    expect(parseTarget(formatTarget({ ...fields, scheme }))).toEqual(fields);
  });
  fc.assert(property, { seed: 5 });
});

test('a glob matches as the anchored expression does, and cannot be made to backtrack', () => {
  const text = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });
  const property = fc.property(text('ab.**'), text('ab.\n/'), (pattern, action) => {
    const expression = new RegExp(`^${pattern.replaceAll('.', '\\.').replaceAll('*', '.*')}$`, 's');
    expect(actionMatcher(pattern)(action)).toBe(expression.test(action));
  });
  fc.assert(property, { seed: 5, numRuns: 5000 });
  expect(actionMatcher(`${'*a'.repeat(50)}*b*`)('a'.repeat(100_000))).toBe(false);
});

test("a request of our own is not the sandbox's", async () => {
  const { events, decided } = recorder();
  await decided(request(), ALLOW, 'journal');
  await decided(request(), ALLOW);
  expect(events.map(({ actor }) => actor)).toEqual(['b2c-openshell', 'agent']);
});
