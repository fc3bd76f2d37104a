import { randomBytes } from 'node:crypto';
import { appendFileSync, readFileSync, readdirSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Hasher, SMALL_BYTES } from '../../src/journal/store/hasher.js';
import { prune, pruneAll } from '../../src/journal/store/prune.js';
import { runFile } from '../../src/journal/store/runs.js';
import { Instance } from '../support/instance/instance.js';
import { dav, journalOf } from './support.js';

const DAY = 86_400_000;
const filesIn = (folder) => readdirSync(folder).map((name) => join(folder, name));
const bytesIn = (folder) => filesIn(folder).reduce((sum, file) => sum + statSync(file).size, 0);
const age = (file, days) => utimesSync(file, new Date(), new Date(Date.now() - days * DAY));

function setUp(files) {
  const instance = new Instance({ files });
  return { instance, before: instance.snapshot(), ...journalOf(instance) };
}

test('equal content is kept once, in private files, and not in the clear', async () => {
  const [small, large] = [Buffer.from('a readable password'), randomBytes(1_500_000)];
  const { instance, before, files, run, undo } = setUp({
    'Impex/a': small,
    'Impex/b': small,
    'Impex/c': large,
    'Impex/d': large,
  });
  const made = [
    ...(await run(['a', 'c'].map((name) => dav('DELETE', `Impex/${name}`)))),
    ...(await run(['b', 'd'].map((name) => dav('DELETE', `Impex/${name}`)))),
  ];
  expect(bytesIn(files.contents)).toBeLessThan(large.length + 1000);
  for (const file of [...filesIn(files.contents), ...filesIn(files.runs), files.key])
    expect([statSync(file).mode & 0o077, readFileSync(file).includes(small)]).toEqual([0, false]);
  await undo(made);
  expect(instance.snapshot()).toEqual(before);
});

test('a hash depends on every byte, and not on how they are cut into chunks', () => {
  const [key, content] = [Buffer.alloc(32, 'key'), Buffer.alloc(SMALL_BYTES + 50, 'content')];
  const hashOf = (...chunks) =>
    chunks.reduce((hasher, chunk) => hasher.update(chunk), new Hasher(() => key)).digest();
  const whole = hashOf(content);
  const nearTheEnd = fc.integer({ min: SMALL_BYTES - 50, max: content.length - 1 });
  const holds = (at) => {
    expect(hashOf(content.subarray(0, at), content.subarray(at))).toBe(whole);
    expect(hashOf(content.subarray(0, at))).not.toBe(whole);
    expect(hashOf(Buffer.from(content).fill(0, at, at + 1))).not.toBe(whole);
  };
  fc.assert(fc.property(nearTheEnd, holds), { seed: 1, numRuns: 10, examples: [[SMALL_BYTES], [0]] });
});

test('the oldest runs go by age and by size, and what the others need stays', async () => {
  const [shared, own] = [randomBytes(1000), () => randomBytes(50_000)];
  const { instance, files, run, undo, changes } = setUp({
    'Impex/1/a': shared,
    'Impex/1/b': own(),
    'Impex/2': own(),
    'Impex/3/a': shared,
    'Impex/3/b': own(),
  });
  const made = [];
  for (const name of [1, 2, 3]) made.push(...(await run([dav('DELETE', `Impex/${name}`)])));
  made.forEach((change, index) => age(runFile(files, change.run), [31, 29, 1][index]));
  await prune(files);
  expect([changes().length, bytesIn(files.contents) < 105_000]).toEqual([2, true]);
  await prune(files, { ageMs: 30 * DAY, bytes: 10 });
  expect([changes().length, bytesIn(files.contents) < 55_000]).toEqual([1, true]);
  expect((await undo(changes())).left).toEqual([]);
  expect(instance.files.read('Impex/3/a')).toEqual(shared);
});

test('the old runs of a sandbox that is no longer used go when another one has run', async () => {
  const { files, run } = setUp({ 'Impex/a': 'a' });
  const [old] = await run([dav('DELETE', 'Impex/a')]);
  age(runFile(files, old.run), 31);
  await pruneAll('another');
  expect([filesIn(files.runs), filesIn(files.contents)]).toEqual([[], []]);
});

test('nothing is removed while a run is under way', async () => {
  const { files, run, start, changes } = setUp({ 'Impex/a': 'a' });
  const [old] = await run([dav('DELETE', 'Impex/a')]);
  age(runFile(files, old.run), 40);
  await start().send(dav('PUT', 'Impex/a', 'a'));
  await prune(files);
  expect(changes()).toHaveLength(2);
});

test('a torn line is passed over, and a newer format or a damaged content is refused', async () => {
  const { instance, files, run, undo, changes } = setUp({ 'Impex/a': 'the real content' });
  const made = await run([dav('DELETE', 'Impex/a')]);
  const file = runFile(files, made[0].run);
  appendFileSync(file, '{"write":{"num');
  expect(changes()).toHaveLength(1);

  writeFileSync(
    filesIn(files.contents).find((name) => name.endsWith('.pack')),
    'something else!!',
  );
  await expect(undo(made)).rejects.toThrow('is damaged');
  expect(instance.files.has('Impex/a')).toBe(false);

  writeFileSync(file, readFileSync(file, 'utf8').replace('"version":1', '"version":2'));
  expect(changes).toThrow('a format that this release does not know');
});
