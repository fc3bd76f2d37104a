import { randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { deletableScratch, mountArguments } from '../../src/confine/mount-plan.js';
import { harmlessConfig } from '../../src/sandbox/folders/git.js';
import { operationIn, overridesIn } from '../../src/proxy/stages/judge.js';
import { Credentials } from '../../src/proxy/secrets/credentials.js';
import { Redactor } from '../../src/proxy/secrets/redactor.js';
import { Sealer } from '../../src/proxy/secrets/seal.js';
import { buildPolicy } from '../../src/policy/access.js';

const SEEDED = { seed: 4, numRuns: 300 };

test('a sealed token opens only with its key, for its audience and with its own claims', () => {
  const [sealer, other] = [new Sealer(randomBytes(32)), new Sealer(randomBytes(32))];
  const token = fc.oneof(fc.string({ minLength: 12 }), fc.stringMatching(/^eyJ\w+\.\w+\.\w{12,}$/));
  fc.assert(
    fc.property(token, (real) => {
      const sealed = sealer.seal(real, 'here');
      expect(sealed).toMatch(/^[\w.-]+$/);
      expect(sealed).not.toContain(real.slice(-12));
      expect(sealer.open(sealed, 'here')).toBe(real);
      const wrong = [
        sealer.open(sealed, 'there'),
        other.open(sealed, 'here'),
        sealer.open(`a.${sealed}`, 'here'),
        sealer.open(real, 'here'),
      ];
      expect(wrong.filter(Boolean)).toEqual([]);
    }),
    SEEDED,
  );
});

test('however a stream is cut, its length stays, and only secrets change, all but three bytes of each', async () => {
  const secret = 'SECRET-VALUE';
  const parts = fc.array(fc.constantFrom(secret, 'SECRET-', 'SE', 'plain ', 'x'), { maxLength: 12 });
  await fc.assert(
    fc.asyncProperty(parts, fc.infiniteStream(fc.integer({ min: 1, max: 20 })), async (pieces, sizes) => {
      const whole = pieces.join('');
      const chunks = [];
      for (let at = 0; at < whole.length; at += chunks.at(-1).length)
        chunks.push(Buffer.from(whole.slice(at, at + sizes.next().value)));
      const out = await text(Readable.from(chunks).pipe(new Redactor([secret]).stream()));
      expect(out).toMatch(new RegExp(`^${whole.replaceAll(secret, '[S*][E*][C*]\\*{9}')}$`));
    }),
    SEEDED,
  );
});

test.each([
  ['{"operation":"stop"}', 'stop'],
  ['{"note":"operation","operation":"stop"}', 'stop'],
  ['{"\\u006fperation":"reset","operation":"stop"}', ''],
  ['{"Operation":"reset","operation":"stop"}', ''],
  ['{"operation":["stop"]}', ''],
  ['null', ''],
])('the operation in %s is "%s"', (body, operation) => {
  expect(operationIn(Buffer.from(body))).toBe(operation);
});

test('a form that a server could read in another way is not passed as clean', async () => {
  const form = 'application/x-www-form-urlencoded';
  expect(await overridesIn(Buffer.from('a=1;method=PUT'), `${form}; charset="UTF-8"`)).toEqual(['PUT']);
  expect(await overridesIn(Buffer.from('method=PUT', 'utf16le'), `${form}; charset=utf-16`)).toBeUndefined();
  expect(await overridesIn(Buffer.from('junk'), 'multipart/form-data; boundary=x')).toBeUndefined();
});

test.each([
  '[core]\n\tfsmonitor = run\n',
  '[core] pager = run\n',
  '[alias]\n\tname = !run\n',
  '[remote "a"]\n\turl = ext::run\n',
  '[user]\n\tname = a\\\n[include]\n\tpath = run\n',
])('nothing that runs is kept of the git configuration %j', (config) => {
  expect(harmlessConfig(config)).not.toContain('run');
});

test('mounts go from the outside in, and what no mount shows needs no mask', () => {
  const mounts = [
    { path: '/p/home/own', access: 'delete' },
    { path: '/p', access: 'read' },
  ];
  const masks = [
    { path: '/p/home', access: 'none' },
    { path: '/pp', access: 'none' },
    { path: '/p/home/key', access: 'none', source: '/s' },
  ];
  expect(mountArguments(mounts, masks).join(' ')).toBe(
    '--ro-bind /p /p --tmpfs /p/home --bind /p/home/own /p/home/own --remount-ro /p/home',
  );
});

test('the right to delete in /tmp does not reach a write-only folder below it', () => {
  expect(deletableScratch([{ path: '/tmp/a', access: 'write' }])).toEqual(['/var/tmp', '/dev/shm']);
});

test("a model's key is put into its header, on its authenticated hosts alone", () => {
  const endpoint = (host, authenticated) => ({
    host,
    port: 443,
    authenticated,
    requests: [{ method: 'POST', path: '/v1/**' }],
  });
  const model = {
    secretVariable: 'MODEL_KEY',
    endpoints: [endpoint('model.example.com', true), endpoint('cdn.example.com', false)],
  };
  const policy = buildPolicy({
    settings: {},
    logins: [],
    level: 'READ_ONLY',
    confirm: false,
    rules: [],
    extraHosts: [],
    model,
  });
  const credentials = new Credentials(policy, { values: { MODEL_KEY: 'real' } }, new Sealer(randomBytes(32)));
  const placeholder = credentials.placeholders.MODEL_KEY;
  const sent = (host, headers) => {
    credentials.apply({
      address: { host, port: 443 },
      secure: true,
      method: 'POST',
      path: '/v1/messages',
      search: '',
      headers,
    });
    return Object.values(headers)[0];
  };
  expect(sent('model.example.com', { 'x-api-key': placeholder })).toBe('real');
  expect(sent('model.example.com', { authorization: `Bearer ${placeholder}` })).toBe('Bearer real');
  expect(sent('model.example.com', { 'x-other': placeholder })).toBe(placeholder);
  expect(sent('cdn.example.com', { 'x-api-key': placeholder })).toBe(placeholder);
});
