// Where logs are kept. Each has a key of its own in another folder, which also shows that the log once existed.
import { closeSync, existsSync, openSync, readFileSync, readdirSync } from 'node:fs';
import { UsageError, codeOf } from '../../base/errors.js';
import { statePath } from '../../base/host/state.js';

export interface LogFiles {
  name: string;
  log: string;
  head: string;
  statuses: string;
  key: string;
  lock: string;
}

export function logFiles(name: string): LogFiles {
  const stem = encodeURIComponent(name);
  if (stem.length === 0 || stem.length > 200) {
    throw new UsageError('The name of an audit log must have 1 to 200 characters.');
  }
  return {
    name,
    log: statePath('audit', `${stem}.jsonl`),
    head: statePath('audit', `${stem}.head`),
    statuses: statePath('audit', `${stem}.statuses`),
    key: statePath('audit-keys', `${stem}.key`),
    lock: statePath('locks', `audit-${stem}.lock`),
  };
}

/** The names of all logs of which any file is left. */
export function logNames(): string[] {
  const files = [statePath('audit'), statePath('audit-keys')].flatMap((folder) =>
    existsSync(folder) ? readdirSync(folder) : [],
  );
  const stems = files.flatMap(
    (file) => /^((?:[\w.!~*'()-]|%[\dA-F]{2})+)\.(?:jsonl|head|key)$/.exec(file)?.[1] ?? [],
  );
  return [...new Set(stems)].map(decodeURIComponent).sort();
}

export function withFile<T>(file: string, flags: number | string, use: (fd: number) => T): T {
  const fd = openSync(file, flags, 0o600);
  try {
    return use(fd);
  } finally {
    closeSync(fd);
  }
}

/** The text of a head or a key; empty if there is none. */
export function readSmall(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return '';
    throw error;
  }
}

export function readKey(files: LogFiles): Buffer | undefined {
  const text = readSmall(files.key).trim();
  return text ? Buffer.from(text, 'hex') : undefined;
}
