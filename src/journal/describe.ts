// Writes in the words of a B2C developer.
import type { JsonObject } from '../base/json.js';
import { count } from '../base/text.js';
import { changedFields } from '../catalog/undo/forms.js';
import { namesOf, parentOf } from './dav/urls.js';
import { FOLDER, type Item, type Write, isContent } from './model.js';

const MAX_FIELDS = 5;

type Described = Pick<Write, 'method' | 'url' | 'destination' | 'items' | 'what' | 'reason' | 'cartridges'>;

/** `before` is `undefined` where it was not read. */
export function describeDocument(
  { form, name }: NonNullable<Item['document']>,
  before: JsonObject | null | undefined,
  after: JsonObject | null,
): string {
  const was = (field: string, noun = ''): string => (before ? ` (was ${noun}${String(before[field])})` : '');
  if (form === 'activation') return `activated ${String(after?.active)}${was('active')}`;
  if (form === 'deployment') {
    const bundle =
      after?.bundle_id === undefined ? 'a new bundle' : `bundle ${JSON.stringify(after.bundle_id)}`;
    return `deployed ${bundle} to ${name}${was('bundle_id', 'bundle ')}`;
  }
  if (!after) return `deleted ${name}`;
  if (before === null) return `created ${name}`;
  if (!before || form === 'variable' || form === 'cartridge-path') return `changed ${name}`;
  const fields = changedFields(before, after);
  const more = fields.length > MAX_FIELDS ? ` and ${fields.length - MAX_FIELDS} more` : '';
  return fields.length > 0
    ? `changed ${name} (${fields.slice(0, MAX_FIELDS).join(', ')}${more})`
    : `saved ${name} unchanged`;
}

/** Of several moves of one resource, in their order: the first state and the last. */
export function netItems(items: readonly Item[]): Item[] {
  const net = new Map<string, Item>();
  for (const item of items) net.set(item.url, { ...item, before: (net.get(item.url) ?? item).before });
  return [...net.values()].filter(({ before, after }) => before !== after);
}

/** "14 files changed, 2 added". */
export function countFiles(items: readonly Item[]): string {
  const amounts = { changed: 0, added: 0, removed: 0 };
  for (const { before, after } of items) {
    if (isContent(after)) amounts[isContent(before) ? 'changed' : 'added'] += 1;
    else if (isContent(before)) amounts.removed += 1;
  }
  const parts = Object.entries(amounts).filter(([, amount]) => amount > 0);
  return (
    parts
      .map(([verb, amount], index) => `${index === 0 ? count(amount, 'file') : amount} ${verb}`)
      .join(', ') || 'no file changed'
  );
}

/** "cartridge app in version1", "app/cartridge/a.js in version1", "Impex/src/a.xml". */
export function placeOf(url: string, isFolder = false): string {
  const names = namesOf(url);
  const [top, version, ...rest] = names;
  if (top !== 'Cartridges' || version === undefined || (rest.length === 0 && !isFolder))
    return `${isFolder ? 'folder ' : ''}${names.join('/')}`;
  if (rest.length === 0) return `code version ${version}`;
  return `${isFolder ? (rest.length === 1 ? 'cartridge ' : 'folder ') : ''}${rest.join('/')} in ${version}`;
}

function describeUnzip({ url, cartridges = [], reason }: Described, items: Item[]): string {
  const names = namesOf(url);
  const counts = reason ? '' : ` (${countFiles(items)})`;
  const versions = [...new Set(cartridges.map((cartridge) => cartridge.split('/')[0]))].join(', ');
  const files = items.filter(({ after }) => isContent(after));
  // `code watch` sends even one saved file as an archive.
  const isWatch = /^_upload-\d+\.zip$/.test(names.at(-1) ?? '');
  const [only] = files;
  if (isWatch && only && files.length === 1)
    return `${only.before ? 'changed' : 'added'} ${placeOf(only.url)}`;
  if (versions)
    return `${isWatch ? 'updated' : 'deployed'} ${count(cartridges.length, 'cartridge')} ${isWatch ? 'in' : 'to'} ${versions}${counts}`;
  const folder = namesOf(parentOf(url)).join('/');
  return `${names[0] === 'Cartridges' ? 'deployed' : 'unpacked'} ${names.at(-1)} to ${folder}${counts}`;
}

/** The writes of one change, of which the last says what it was for. */
export function describe(writes: readonly Described[]): string {
  const write = writes.at(-1) as Described;
  const { method, url, destination = '', what, reason } = write;
  const items = netItems(writes.flatMap((each) => each.items));
  if (what) return what;
  const own = items.find((item) => item.url === (method === 'COPY' ? destination : url));
  const isFolder = method === 'MKCOL' || own?.[method === 'COPY' ? 'after' : 'before'] === FOLDER;
  const files = isFolder ? ` (${count(items.filter(({ before }) => isContent(before)).length, 'file')})` : '';
  switch (method) {
    case 'UNZIP':
      return describeUnzip(write, items);
    case 'PUT':
      if (!own) return `uploaded ${placeOf(url)}${reason ? '' : ' unchanged'}`;
      return `${own.before ? 'changed' : 'added'} ${placeOf(url)}`;
    case 'DELETE':
      return `deleted ${placeOf(url, isFolder)}${files}`;
    case 'MKCOL':
      return `created ${placeOf(url, true)}`;
    case 'ZIP':
      return `zipped ${placeOf(url, true)}`;
    case 'SNAPSHOT':
      return `left the journal's temporary archive ${namesOf(url).join('/')}`;
    default:
      return `${method === 'MOVE' ? 'moved' : 'copied'} ${placeOf(url, isFolder)} to ${placeOf(destination, isFolder)}`;
  }
}
