// What `mcp wrap` has replaced in each file, so that `mcp unwrap` can put back the very bytes.
// It is a command and a package's name, never a server's arguments or variables.
import { readRecord, recordFiles, recordPath, writeRecord } from '../../base/host/records.js';
import { unlessThrown } from '../../base/errors.js';
import { statePath } from '../../base/host/state.js';
import type { Original } from './edits.js';

const KIND = 'mcp-wrapped';

interface Wrapped {
  version: 1;
  file: string;
  /** By `originalKey`. */
  originals: Record<string, Original>;
}

/** It stays the same when the user renames the entry or changes its grants, but not its package. */
export function originalKey(list: readonly string[], name: string, target: string): string {
  return JSON.stringify([...list, name, target]);
}

export function readOriginals(file: string): Wrapped['originals'] {
  return readRecord<Wrapped>(recordPath(KIND, file), 1)?.originals ?? {};
}

export function addOriginals(file: string, added: Wrapped['originals']): void {
  writeRecord<Wrapped>(recordPath(KIND, file), {
    version: 1,
    file,
    originals: { ...readOriginals(file), ...added },
  });
}

/** Every client file that has been wrapped. */
export function wrappedFiles(): string[] {
  return recordFiles(statePath(KIND)).flatMap(
    (record) => unlessThrown(() => readRecord<Wrapped>(record, 1))?.file ?? [],
  );
}
