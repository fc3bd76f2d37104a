// However a body is cut into chunks or ranges, the same bytes come out.
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { maskLog, spanToRead } from '../../src/masking/log.js';
import { createMasker, newJob } from '../../src/masking/masker.js';
import { Masks, findMask } from '../../src/masking/masks.js';
import { KEY, SAMPLES, maskPieces } from '../support/masking.js';

const seed = 20260309;
const sizes = (max) => fc.array(fc.integer({ min: 1, max }), { minLength: 1, maxLength: 9 });
const bodyOf = (id) => SAMPLES.find((sample) => sample.id === id).body;

function cut(bytes, lengths) {
  const pieces = [];
  for (let at = 0; at < bytes.length; at += pieces.at(-1).length)
    pieces.push(bytes.subarray(at, at + lengths[pieces.length % lengths.length]));
  return pieces;
}

/** The first 8 KiB are read together, so each document is made longer than that, and than one batch of values. */
const [header, ...rows] = bodyOf('csv-customers').split(/(?<=\n)/);
const order = /<order .*<\/order>/s.exec(bodyOf('xml-orders'))[0];
const DOCUMENTS = {
  json: (times) =>
    `[${Array(times).fill(`${bodyOf('ocapi-addresses')},${bodyOf('ocapi-customer-escaped-unicode')}`)}]`,
  xml: (times) => `<orders>${order.repeat(times)}</orders>`,
  csv: (times) => header + rows.join('').repeat(4 * times),
};

test.each(Object.keys(DOCUMENTS))('%s in chunks of any size', async (format) => {
  for (const [times, largest, numRuns] of [
    [10, 40, 15],
    [220, 70_000, 4],
  ]) {
    const bytes = Buffer.from(DOCUMENTS[format](times));
    const whole = await maskPieces([bytes]);
    expect(whole.toString()).not.toMatch(/example\.(com|net|org)|Anaïs|美咲/);
    await fc.assert(
      fc.asyncProperty(sizes(largest), async (lengths) =>
        whole.equals(await maskPieces(cut(bytes, lengths))),
      ),
      { seed, numRuns },
    );
  }
});

const lines = SAMPLES.filter(({ id }) => id.startsWith('log-'))
  .map(({ body }) => body)
  .join('');

test.each([
  ['lines', lines.repeat(60)],
  ['one long line', lines.replaceAll('\n', ' ').repeat(60)],
])('any range of a log of %s, in chunks of any size', async (_, text) => {
  const log = Buffer.from(text);
  const job = newJob(createMasker(KEY));
  const whole = await buffer(maskLog([log], job));
  expect(whole.length).toBe(log.length);
  expect(whole.toString()).not.toMatch(/(@|%40)(mail\.)?example|4111111111111111|Lefèvre|198\.51/);
  const offset = fc.oneof(
    fc.nat(log.length - 1),
    fc
      .tuple(fc.integer({ min: 1, max: 3 }), fc.integer({ min: -40, max: 40 }))
      .map(([n, by]) => n * 65_536 + by),
  );
  const property = fc.asyncProperty(offset, offset, sizes(50_000), async (a, b, lengths) => {
    const wanted = { start: Math.min(a, b), end: Math.max(a, b) + 1 };
    const { start, end } = spanToRead(wanted);
    const part = await buffer(maskLog(cut(log.subarray(start, end), [...lengths, 999]), job, wanted, start));
    return part.equals(whole.subarray(wanted.start, wanted.end));
  });
  await fc.assert(property, { seed, numRuns: 100 });
});

test('any JSON stays valid, and keeps its shape and types', async () => {
  const key = fc.constantFrom(
    'email',
    'first_name',
    'gender',
    'birthday',
    'text',
    'c_x',
    'value',
    'name',
    'data',
  );
  const part = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom(' p@example.com ', '"phone":"5550123"', '\\', '\n'),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.array(part).map((parts) => parts.join('')),
      fc.integer(),
      fc.constantFrom(true, null),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(key, tie('value'), { maxKeys: 3 }),
    ),
  }));
  const shapeOf = (text) =>
    JSON.stringify(JSON.parse(text), (_, each) => (typeof each === 'object' ? each : typeof each));
  const property = fc.asyncProperty(fc.dictionary(key, value), async (document) => {
    const text = JSON.stringify(document);
    const masked = (await maskPieces([Buffer.from(text)])).toString();
    expect(shapeOf(masked)).toBe(shapeOf(text));
    expect(masked).not.toContain('p@example.com');
  });
  await fc.assert(property, { seed, numRuns: 200 });
});

test('every mask is recognised in a write, also in a form', () => {
  const masks = new Masks(KEY);
  const value = fc.oneof(fc.string({ minLength: 1, maxLength: 60 }), fc.emailAddress());
  const property = fc.property(value, (text) => {
    const all = [masks.text(text), masks.number(text), masks.text(`${1000 + text.length}-01-01`)];
    expect(all[0]).toHaveLength(Math.max(5, text.length));
    for (const mask of all)
      expect([findMask(`"${mask}"`), findMask(String(new URLSearchParams({ mask })))]).not.toContain(
        undefined,
      );
  });
  fc.assert(property, { seed, numRuns: 500 });
  expect(findMask('a~PDF~b ~~strike~~ ~tmp~ ~/x 0001-01-01T00:00:00 SKU-0001-02-15 -999')).toBeUndefined();
});
