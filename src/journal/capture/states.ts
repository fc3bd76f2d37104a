import { type ReaderParts, type States, listAround, statesOf } from '../dav/reader.js';
import { allFoldersAbove } from '../dav/urls.js';
import { FOLDER, type Item, type State } from '../model.js';

/** The resources that differ. One that `after` does not name stays as it is. */
export function itemsOf(before: States, after: States): Item[] {
  const items = [...after].map(([url, state]) => ({ url, before: before.get(url) ?? null, after: state }));
  return items.filter((item) => item.before !== item.after);
}

export const gone = (states: States): States => new Map([...states.keys()].map((url) => [url, null]));

/** The server makes the folders that a new file needs. */
export function withFolders(states: States): States {
  const folders = [...allFoldersAbove(states.keys())].map((url): [string, State] => [url, FOLDER]);
  return new Map([...folders, ...states]);
}

export async function statesAt(parts: ReaderParts, urls: string[]): Promise<States> {
  return statesOf(parts, await listAround(parts.remote, urls), urls);
}
