import { createHash } from 'node:crypto';
import { join, relative } from 'node:path';
import { runGit } from '../../base/host/git.js';

/** What git's index has of a file. */
export interface IndexEntry {
  mode: string;
  /** The id of its content. */
  blob: string;
  /** The size and the time, in seconds, by which git takes the file for unchanged without reading it. */
  size: number;
  modified: number;
}

/** Git compares each file with each path that it is given, so beyond this it is quicker to list all. */
const MOST_PATHS = 100;
const ENTRY = /(\d+) (\w+) 0\t([^\0]*)\0.*\n\s*mtime: (\d+).*\n.*\n.*\n\s*size: (\d+)/g;

/** The tracked files at or below these paths, and perhaps others, by their absolute paths. */
export async function indexEntries(
  workTree: string,
  paths: readonly string[],
): Promise<Map<string, IndexEntry>> {
  const wanted = paths.length > MOST_PATHS ? [] : paths.map((path) => relative(workTree, path));
  const list = ['--literal-pathspecs', 'ls-files', '--stage', '--debug', '-z', '--', ...wanted];
  const { stdout } = await runGit(workTree, list);
  return new Map(
    [...stdout.matchAll(ENTRY)].map(([, mode = '', blob = '', path = '', modified, size]) => [
      join(workTree, path),
      { mode, blob, size: Number(size), modified: Number(modified) },
    ]),
  );
}

/** Whether this is the content that has this id. */
export function isBlob(text: string, blob: string): boolean {
  const hash = createHash(blob.length === 64 ? 'sha256' : 'sha1');
  return hash.update(`blob ${Buffer.byteLength(text)}\0${text}`).digest('hex') === blob;
}
