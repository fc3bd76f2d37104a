// A file as one side has it: the upload, the sandbox, or the project on this machine.
import { mkdirSync, readFileSync, readlinkSync, rmSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt } from '../../base/errors.js';
import { MIB, writeAtomic } from '../../base/host/files.js';
import { entryAt } from '../../base/host/paths.js';

export const LARGEST_FILE = 50 * MIB;

/** A `program` is an executable file. Only those two and a `link` have bytes. */
export const KINDS = ['file', 'program', 'deleted', 'link', 'large', 'other'] as const;

export interface Version {
  kind: (typeof KINDS)[number];
  bytes: Buffer;
}

export const DELETED: Version = { kind: 'deleted', bytes: Buffer.alloc(0) };

export function isSame(a: Version, b: Version): boolean {
  return a.kind === b.kind && a.bytes.equals(b.bytes);
}

export function isBinary({ bytes }: Version): boolean {
  return bytes.subarray(0, 8000).includes(0);
}

export function readVersion(root: string, path: string): Version {
  const file = join(root, path);
  const entry = entryAt(file);
  if (!entry) return DELETED;
  if (entry.isSymbolicLink()) return { kind: 'link', bytes: readlinkSync(file, 'buffer') };
  if (!entry.isFile()) return { ...DELETED, kind: 'other' };
  if (entry.size > LARGEST_FILE) return { ...DELETED, kind: 'large' };
  return { kind: entry.mode & 0o100 ? 'program' : 'file', bytes: readFileSync(file) };
}

/** Writes a file, or deletes it with the folders that this leaves empty. An existing one stays as private as it was. */
export function writeVersion(root: string, path: string, { kind, bytes }: Version): void {
  const file = join(root, path);
  if (kind === 'deleted') {
    rmSync(file, { force: true });
    let folder = dirname(path);
    while (folder !== '.' && !attempt(() => rmdirSync(join(root, folder)))) folder = dirname(folder);
    return;
  }
  const plain = (entryAt(file)?.mode ?? 0o666) & 0o666;
  const forReaders = (plain & 0o444) >> 2;
  mkdirSync(dirname(file), { recursive: true });
  writeAtomic(file, bytes, kind === 'program' ? plain | forReaders : plain);
}
