// Reads the present state of all that an undo is about. It writes nothing, so a dry run can use it.
import pMap from 'p-map';
import { withTemporaryFolder } from '../../base/host/ending.js';
import { CODE_VERSIONS } from '../../catalog/undo/b2c.js';
import { entriesIn } from '../dav/archive.js';
import { PARALLEL, listTree } from '../dav/listing.js';
import { fetchState, listAround } from '../dav/reader.js';
import { archiveOutline, fileOutline, isArchiveOutline } from '../dav/outline.js';
import { download } from '../dav/snapshot.js';
import { childUrl, foldersAbove, namesOf, parentOf } from '../dav/urls.js';
import { bytesOf, readValue, versionExists } from '../documents.js';
import { FOLDER, type Remote, type State, isLasting } from '../model.js';
import type { Contents } from '../store/contents.js';
import type { Chain, Observed } from './plan.js';

/** An archive whose making was cut off is known only by its outline. */
function outlineAt(remote: Remote, url: string): Promise<string> {
  return withTemporaryFolder('b2c-undo-', async (folder) => {
    await download(remote, url, `${folder}/archive.zip`);
    const sizes: number[] = [];
    try {
      for await (const { isFolder, size } of entriesIn(`${folder}/archive.zip`))
        if (!isFolder) sizes.push(size);
    } catch {
      return 'no archive';
    }
    return archiveOutline(sizes);
  });
}

/** A refusal concerns one resource. Any other failure ends the undo, which can then be run again. */
function orRefusal<T>(work: Promise<T>): Promise<T | Error> {
  return work.catch((error: unknown) => {
    if (isLasting(error)) return error;
    throw error;
  });
}

/** `sibling` is the folder of any code version. An API client that may not list the versions learns nothing. */
async function activeFolder(remote: Remote, instance: string, sibling: string): Promise<string | undefined> {
  const value = await orRefusal(readValue(remote, instance + CODE_VERSIONS, 'activation'));
  const id = value instanceof Error ? undefined : value?.active;
  return typeof id === 'string' ? childUrl(parentOf(sibling), [id]) : undefined;
}

/** `instance` is the origin of OCAPI. */
export async function observe(
  chains: readonly Chain[],
  { remote, contents, instance }: { remote: Remote; contents: Contents; instance?: string },
  onRead: () => void,
): Promise<Observed> {
  const files = chains.filter(({ item }) => !item.document);
  const listing = await orRefusal(
    listAround(
      remote,
      files.map(({ key }) => key),
    ),
  );

  async function stateOf({ item: { url, document, api }, links }: Chain): Promise<State> {
    if (document) {
      const value = await readValue(remote, url, document.form);
      return value && contents.hashOf(bytesOf(value));
    }
    if (api) return (await versionExists(remote, api)) ? FOLDER : null;
    if (listing instanceof Error) throw listing;
    const listed = listing.get(url);
    if (!listed || listed.isFolder) return listed ? FOLDER : null;
    const state = await fetchState({ remote, keep: (source) => contents.hashOf(source) }, url);
    const { before = null, after = null } = links[0]?.item ?? {};
    if (state === null || state === before || state === links.at(-1)?.item.before) return state;
    if (after === fileOutline(listed.size)) return after;
    return isArchiveOutline(after) && (await outlineAt(remote, url)) === after ? after : state;
  }
  const read = async (chain: Chain): Promise<[string, State | Error]> => [
    chain.key,
    await orRefusal(stateOf(chain).finally(onRead)),
  ];
  const states = new Map(await pMap(chains, read, PARALLEL));

  const mayGo = ({ key, links }: Chain): boolean =>
    states.get(key) === FOLDER && links.some(({ item }) => item.before !== FOLDER);
  const folders = new Set(files.filter(mayGo).map(({ key }) => key));
  const topmost = [...folders].filter((url) => !foldersAbove(url).some((above) => folders.has(above)));
  const trees = await pMap(topmost, (url) => listTree(remote, url), PARALLEL);
  const version = topmost.find((url) => namesOf(url).length === 2 && namesOf(url)[0] === 'Cartridges');
  const active = version && instance ? await activeFolder(remote, instance, version) : undefined;
  return { states, inside: trees.flatMap((tree) => [...tree.keys()]), active };
}
