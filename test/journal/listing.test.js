import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { list } from '../../src/journal/dav/listing.js';
import { WEBDAV } from '../support/b2c-server.js';

const PATH = `${WEBDAV}/Cartridges/v1/app`;
const FOLDER = `https://instance.example.com${PATH}`;

function listed(hrefs) {
  const xml = `<x:multistatus xmlns:x="DAV:">${hrefs.map((href) => `<x:response><x:href>${href}</x:href></x:response>`).join('')}</x:multistatus>`;
  const body = Readable.from([Buffer.from(xml)], { objectMode: false });
  return list((_, read) => read({ status: 207, body }), FOLDER, '1').then((listing) => [...listing.keys()]);
}

test.each([
  ['addresses', `https://other.example.com:8443${PATH}/`],
  ['paths', `${PATH}/`],
  ['paths in another case', `${PATH.toLowerCase()}/`],
  ['paths below Sites', '/Cartridges/v1/app/'],
  ["paths from the folder's parent", 'app/'],
  ['paths from the folder', './'],
])('reads hrefs that are %s, encoded or not', async (_, own) => {
  expect(await listed([`${own}a%20b`, own, `${own}app/`, `${own}ü 5%#1?.js`])).toEqual([
    `${FOLDER}/a%20b`,
    FOLDER,
    `${FOLDER}/app`,
    `${FOLDER}/%C3%BC%205%25%231%3F.js`,
  ]);
});

test.each([[[]], [[`${PATH}/a.js`]], [[PATH, `${PATH}2/a.js`]]])('refuses the listing %j', async (hrefs) => {
  await expect(listed(hrefs)).rejects.toThrow('does not name what was asked for');
});
