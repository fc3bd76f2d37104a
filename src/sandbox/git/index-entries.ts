import { createHash } from 'node:crypto';
import { join, relative } from 'node:path';
import { unlessThrown } from '../../base/errors.js';
import { MIB } from '../../base/host/files.js';
import { runGit } from '../../base/host/git.js';
import { entryAt } from '../../base/host/paths.js';
import { readRecord, recordPath, sha256, writeRecord } from '../../base/host/records.js';
import { SETTLED_MS, reliableDevice } from '../folders/listings.js';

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

interface StoredAnswer {
  version: 1;
  /** A hash of the index's inode and time, and of git's arguments. */
  question: string;
  answer: string;
}

/** What git prints for these arguments. Git is slow to read a large index, so its answer is kept until that changes. */
async function askIndex(workTree: string, args: readonly string[], gitFolder?: string): Promise<string> {
  const index =
    gitFolder && reliableDevice(gitFolder) !== undefined ? entryAt(join(gitFolder, 'index')) : undefined;
  const isWorthStoring = index?.isFile() && index.size > MIB && index.ctimeMs < Date.now() - SETTLED_MS;
  if (!index || !isWorthStoring) return (await runGit(workTree, args)).stdout;
  const file = recordPath('listings', `index of ${workTree}`);
  const question = sha256(JSON.stringify([index.dev, index.ino, index.ctimeMs, args]));
  const stored = unlessThrown(() => readRecord<StoredAnswer>(file, 1));
  if (stored?.question === question) return stored.answer;
  const { exitCode, stdout } = await runGit(workTree, args);
  if (exitCode === 0)
    unlessThrown(() => writeRecord<StoredAnswer>(file, { version: 1, question, answer: stdout }));
  return stdout;
}

/** The tracked files at or below these paths, and perhaps others, by their absolute paths. With `gitFolder`, it can be quicker. */
export async function indexEntries(
  workTree: string,
  paths: readonly string[],
  gitFolder?: string,
): Promise<Map<string, IndexEntry>> {
  const wanted = paths.length > MOST_PATHS ? [] : paths.map((path) => relative(workTree, path));
  const list = ['--literal-pathspecs', 'ls-files', '--stage', '--debug', '-z', '--', ...wanted];
  const stdout = await askIndex(workTree, list, gitFolder);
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
