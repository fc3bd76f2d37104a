import { createHash } from 'node:crypto';
import { dirname, join } from 'node:path';
import { Failure, unlessThrown } from '../errors.js';
import { readTextIfExists, writeAtomic } from './files.js';
import { entriesOf } from './paths.js';
import { privateFolder, statePath } from './state.js';

export function sha256(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

/** The file in the state folder's `kind/` that holds the record with this key, such as a project and a name. */
export function recordPath(kind: string, ...key: string[]): string {
  return statePath(kind, `${sha256(JSON.stringify(key)).slice(0, 32)}.json`);
}

/** The files of all records in a folder, which need not exist. */
export function recordFiles(folder: string): string[] {
  return entriesOf(folder).flatMap(({ name }) => (name.endsWith('.json') ? join(folder, name) : []));
}

/** Reads what `writeRecord` stored. Only this program writes the state folder, so the version vouches for the shape. */
export function readRecord<T extends { version: number }>(
  file: string,
  version: T['version'],
): T | undefined {
  const text = readTextIfExists(file);
  if (text === undefined) return undefined;
  let record: T | null;
  try {
    record = JSON.parse(text) as T | null;
  } catch {
    throw new Failure(`${file} is damaged.`, 'Remove it. You will be asked again about what it remembered.');
  }
  if (record?.version === version) return record;
  throw new Failure(`${file} has a format that this release does not know.`, 'Upgrade b2c-openshell.');
}

/** The records of a folder. One that cannot be read, such as another project's from a later release, is left out. */
export function listRecords<T extends { version: number }>(folder: string, version: T['version']): T[] {
  return recordFiles(folder).flatMap((file) => unlessThrown(() => readRecord<T>(file, version)) ?? []);
}

export function writeRecord<T extends { version: number }>(file: string, record: T): void {
  privateFolder(dirname(file));
  writeAtomic(file, `${JSON.stringify(record, null, 2)}\n`, 0o600);
}
