import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import yazl from 'yazl';
import { entryNames } from '../../src/proxy/scopes/zip.js';
import { workspace } from '../support/cli.js';
import { zipOf } from '../support/instance/zip.js';

function namesIn(archive, folder = workspace().root) {
  const file = join(folder, 'a.zip');
  writeFileSync(file, archive);
  return entryNames({ file, size: archive.length });
}

/** An archive whose entries give their sizes after their data, as streaming writers do. */
function streamed(files, options) {
  const zip = new yazl.ZipFile();
  for (const [name, content] of Object.entries(files))
    zip.addReadStream(Readable.from([Buffer.from(content)]), name, options);
  zip.end();
  return buffer(zip.outputStream);
}

const DIRECTORY = 'PK\x01\x02';
const END = 'PK\x05\x06';

/** Takes the last entry out of the directory and leaves it in the archive. With `isSwallowed`, it counts as the first one's data. */
function unlisted(archive, isSwallowed) {
  const [first, last, end] = [
    archive.indexOf(DIRECTORY),
    archive.lastIndexOf(DIRECTORY),
    archive.lastIndexOf(END),
  ];
  const [front, closing] = [Buffer.from(archive.subarray(0, last)), Buffer.from(archive.subarray(end))];
  for (const count of [8, 10]) closing.writeUInt16LE(1, count);
  closing.writeUInt32LE(last - first, 12);
  if (isSwallowed)
    front.writeUInt32LE(first - (30 + front.readUInt16LE(26) + front.readUInt16LE(28)) - 16, first + 20);
  return Buffer.concat([front, closing]);
}

const TWO = { 'in/a.js': 'a', 'no/b.js': 'b' };

test('the names of ordinary archives are listed, also with an archive inside', async () => {
  const files = { 'v/ä.js': 'text', 'v/empty': '', 'v/inner.zip': await zipOf(TWO) };
  const names = ['v/\xc3\xa4.js', 'v/empty', 'v/inner.zip'];
  for (const archive of [zipOf(files), zipOf(files, { compress: false }), streamed(files)])
    expect(await namesIn(await archive)).toEqual(names);
  expect(await namesIn(await zipOf({}))).toEqual([]);
});

test('a name that differs from the one in the directory is listed too', async () => {
  const archive = await zipOf({ 'in/a.js': 'a' });
  archive.write('no', archive.indexOf('in/'));
  expect(await namesIn(archive)).toEqual(['in/a.js', 'no/a.js']);
});

test.each([
  ['an entry that the directory leaves out', async () => unlisted(await zipOf(TWO))],
  ["an entry that passes for another's deflated data", async () => unlisted(await streamed(TWO), true)],
  [
    "an entry that passes for another's stored data",
    async () => unlisted(await streamed(TWO, { compress: false }), true),
  ],
  ['another archive before it', async () => Buffer.concat([await zipOf(TWO), await zipOf(TWO)])],
  ['a link', () => zipOf(TWO, { mode: 0o120777 })],
  ['no directory', async () => (await zipOf(TWO)).subarray(0, 60)],
  [
    'a count that hides a listed entry',
    async () => {
      const archive = await zipOf(TWO);
      for (const count of [8, 10]) archive.writeUInt16LE(1, archive.lastIndexOf(END) + count);
      return archive;
    },
  ],
])('an archive with %s is refused', async (_, make) => {
  await expect(namesIn(await make())).rejects.toThrow();
});

test('no changed byte hides a name: the archive is refused, or the name is still listed', async () => {
  const [whole, folder] = [await streamed(TWO), workspace().root];
  const change = fc.tuple(fc.nat(whole.length - 1), fc.nat(255));
  await fc.assert(
    fc.asyncProperty(change, async ([at, byte]) => {
      const archive = Buffer.from(whole).fill(byte, at, at + 1);
      const names = await namesIn(archive, folder).catch(() => undefined);
      if (names) expect(names).toContain('no/b.js');
    }),
    { seed: 12, numRuns: 300 },
  );
});
