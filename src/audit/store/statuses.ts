// A request is in the log before it is sent, and an entry never changes. So its entry says `"status":null`, and the
// server's status lies in a file beside the log, on the line with the entry's number. That line is signed and written
// before the entry, with status 000, so none can be edited or taken away unnoticed.
import { createHmac } from 'node:crypto';
import { closeSync, constants, openSync, readSync, writeSync } from 'node:fs';
import { unlessThrown } from '../../base/errors.js';
import type { Link } from './chain.js';
import type { AuditEntry } from '../entry.js';
import { type LogFiles, withFile } from './files.js';

const FORMAT = 1;
/** Lines have one length, so that each is found and replaced in place, even on a full disk. */
const LINE_LENGTH = 32;
const UNANSWERED = 0;

const offsetOf = (seq: number): number => (seq - 1) * LINE_LENGTH;

function lineOf(key: Buffer, { mac }: Link, status: number): string {
  const start = `${FORMAT} ${String(status).padStart(3, '0')} `;
  const signature = createHmac('sha256', key).update(`status ${start}${mac}`).digest('hex');
  return `${(start + signature).slice(0, LINE_LENGTH - 1)}\n`;
}

function readLine(fd: number, seq: number): string {
  const bytes = Buffer.allocUnsafe(LINE_LENGTH);
  return bytes.toString('latin1', 0, readSync(fd, bytes, 0, LINE_LENGTH, offsetOf(seq)));
}

const statusIn = (line: string): number => (line.startsWith(`${FORMAT} `) && parseInt(line.slice(2))) || 0;

/** Call it before the entry is written. */
export function reserveStatus(files: LogFiles, key: Buffer, entry: Link): void {
  const written = withFile(files.statuses, constants.O_WRONLY | constants.O_CREAT, (fd) =>
    writeSync(fd, lineOf(key, entry, UNANSWERED), offsetOf(entry.seq)),
  );
  if (written < LINE_LENGTH) throw Object.assign(new Error('a line was cut short'), { code: 'ENOSPC' });
}

/** A status that cannot be stored is left out: the entry itself is safe. */
export function noteStatus(files: LogFiles, key: Buffer, entry: Link, status: number): void {
  unlessThrown(() =>
    withFile(files.statuses, 'r+', (fd) => {
      // The log may have been archived since, and the line be another entry's.
      if (readLine(fd, entry.seq) === lineOf(key, entry, UNANSWERED))
        writeSync(fd, lineOf(key, entry, status), offsetOf(entry.seq));
    }),
  );
}

export class StatusReader {
  #fd: number | undefined;

  constructor(private readonly files: LogFiles) {}

  /** Gives the entry the status that it has, unchecked. */
  fillIn(entry: AuditEntry): void {
    if (entry.status === null) entry.status = statusIn(this.#line(entry.seq)) || undefined;
  }

  isIntact(key: Buffer, entry: Link): boolean {
    const isSigned = (line: string): boolean => line === lineOf(key, entry, statusIn(line));
    // A writer may have been replacing the line just as it was read.
    return isSigned(this.#line(entry.seq)) || isSigned(this.#line(entry.seq));
  }

  close(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
  }

  #line(seq: number): string {
    return unlessThrown(() => readLine((this.#fd ??= openSync(this.files.statuses, 'r')), seq)) ?? '';
  }
}
