import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import yauzl from 'yauzl';
import yazl from 'yazl';

/** Makes an archive of `{ 'a/b.js': 'text', 'empty/': '' }`. */
export function zipOf(files, options) {
  const zip = new yazl.ZipFile();
  for (const [name, content] of Object.entries(files)) {
    if (name.endsWith('/')) zip.addEmptyDirectory(name);
    else zip.addBuffer(Buffer.from(content), name, options);
  }
  zip.end();
  return buffer(zip.outputStream);
}

/** The entries of an archive, as `[name, content]`. A folder's name ends in a slash. */
export async function entriesOf(archive) {
  const zip = await promisify(yauzl.fromBuffer)(archive, { lazyEntries: false });
  const entries = [];
  await new Promise((resolve, reject) => {
    zip.on('entry', (entry) => entries.push(entry));
    zip.on('end', resolve).on('error', reject);
  });
  const open = promisify(zip.openReadStream.bind(zip));
  const contents = [];
  for (const entry of entries) contents.push([entry.fileName, await buffer(await open(entry))]);
  return contents;
}
