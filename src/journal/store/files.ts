// Where a sandbox's journal lies, and how lines are added to its files so that they outlast a crash.
import {
  closeSync,
  fdatasyncSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  openSync,
  readFileSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { unescape } from 'node:querystring';
import { entriesOf } from '../../base/host/paths.js';
import { privateFolder, statePath } from '../../base/host/state.js';

export interface JournalFiles {
  runs: string;
  contents: string;
  key: string;
  /** Held while a run is begun and while old ones are removed. */
  lock: string;
}

/** A journal has the name of its sandbox's audit log. */
export function journalFiles(name: string): JournalFiles {
  const stem = encodeURIComponent(name);
  return {
    runs: statePath('journal', stem, 'runs'),
    contents: statePath('journal', stem, 'contents'),
    key: statePath('journal-keys', `${stem}.key`),
    lock: statePath('locks', `journal-${stem}.lock`),
  };
}

export function journalNames(): string[] {
  return entriesOf(statePath('journal')).map(({ name }) => unescape(name));
}

/** Waits until a file's bytes, or a folder's names, are on the disk. */
export function syncToDisk(path: string): void {
  const fd = openSync(path, 'r');
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

/** Adds each value as a line of JSON, and waits for the disk. If that fails, the file is as it was. */
export function appendLines(file: string, values: readonly unknown[]): void {
  privateFolder(dirname(file));
  const fd = openSync(file, 'a', 0o600);
  const { size } = fstatSync(fd);
  try {
    writeFileSync(fd, values.map((value) => `${JSON.stringify(value)}\n`).join(''));
    fdatasyncSync(fd);
    if (size === 0) syncToDisk(dirname(file));
  } catch (error) {
    ftruncateSync(fd, size);
    throw error;
  } finally {
    closeSync(fd);
  }
}

/** A last line without a line break was cut short by a crash, before anything relied on it. */
export function wholeLines(file: string): string[] {
  return readFileSync(file, 'utf8').split('\n').slice(0, -1);
}
