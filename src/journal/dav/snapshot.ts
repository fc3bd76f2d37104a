// Fetches many files at once: the server zips their folder, and we download the archive and delete it.
import { createWriteStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { type Remote, UnexpectedStatus, isRefusal, isSuccess } from '../model.js';
import type { Source } from '../store/contents.js';
import { entriesIn } from './archive.js';
import { list } from './listing.js';
import { archiveOutline } from './outline.js';
import { childUrl, parentOf } from './urls.js';

export interface Snapshots {
  /** A name for a private file. */
  temporaryFile(): string;
  /** Notes an archive that is about to be made, in case of a crash. Gives the function that notes that it is gone. */
  announce(url: string, outline: string): () => void;
}

/** Asks for `ZIP` or `UNZIP`, and gives the status. */
export function postMethod(remote: Remote, url: string, method: string): Promise<number> {
  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  return remote(
    { method: 'POST', url, headers, body: Buffer.from(`method=${method}`) },
    ({ status }) => status,
  );
}

export function download(remote: Remote, url: string, file: string): Promise<void> {
  return remote({ method: 'GET', url }, ({ status, body }) => {
    if (status !== 200) throw new UnexpectedStatus('GET', status);
    return pipeline(body, createWriteStream(file, { mode: 0o600 }));
  });
}

/** Offers each file of the folder to `take`. Nothing is offered if the archive's name is taken, or ZIP is refused. */
export async function snapshot(
  remote: Remote,
  snapshots: Snapshots,
  folder: { url: string; sizes: number[] },
  take: (url: string, open: () => Promise<Source>) => Promise<void>,
): Promise<void> {
  const archive = `${folder.url}.zip`;
  if ((await list(remote, archive, '0')).size > 0) return;
  const noteGone = snapshots.announce(archive, archiveOutline(folder.sizes));
  const file = snapshots.temporaryFile();
  const removeArchive = async (): Promise<void> => {
    const status = await remote({ method: 'DELETE', url: archive }, (answer) => answer.status);
    if (isSuccess(status) || status === 404) noteGone();
  };
  const status = await postMethod(remote, folder.url, 'ZIP');
  if (isRefusal(status)) return noteGone();
  let removal: Promise<void> | undefined;
  try {
    if (!isSuccess(status)) return;
    await download(remote, archive, file);
    // An archive that stays is listed as a change, and an undo removes it.
    removal = removeArchive().catch(() => undefined);
    for await (const { names, isFolder, open } of entriesIn(file))
      if (!isFolder) await take(childUrl(parentOf(folder.url), names), open);
  } finally {
    await (removal ?? removeArchive().catch(() => undefined));
    await rm(file, { force: true });
  }
}
