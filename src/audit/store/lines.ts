import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { Failure, codeOf } from '../../base/errors.js';
import { MIB } from '../../base/host/files.js';

/** No entry is longer, so a reader's memory is bounded. */
export const MAX_LINE = MIB;
const CHUNK = 64 * 1024;

export interface Block {
  /** Without their line breaks. */
  lines: string[];
  /** The offset after the last of them. */
  end: number;
  /** Set on a last block, whose one line has no line break. */
  unfinished?: boolean;
}

/**
 * The lines of a log between two offsets, at most up to its present size, a block at a time. A missing log has none.
 * With `latin1`, each character is one byte of the file. A line past the limit comes in pieces.
 */
export function* readLines(
  file: string,
  encoding: 'utf8' | 'latin1',
  from = 0,
  to = Infinity,
): Generator<Block> {
  let fd: number;
  try {
    fd = openSync(file, 'r');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return;
    throw new Failure(`Cannot read the audit log ${file} (${codeOf(error)}).`);
  }
  try {
    const size = Math.min(to, fstatSync(fd).size);
    const buffer = Buffer.allocUnsafe(MAX_LINE + 1);
    const read = (at: number, most: number): Buffer =>
      buffer.subarray(0, readSync(fd, buffer, 0, Math.min(most, size - at), at));
    for (let end = from; end < size;) {
      let bytes = read(end, CHUNK);
      if (!bytes.includes(10)) bytes = read(end, buffer.length);
      if (bytes.length === 0) return;
      const lastBreak = bytes.lastIndexOf(10);
      end += lastBreak + 1 || bytes.length;
      if (lastBreak >= 0) yield { lines: bytes.toString(encoding, 0, lastBreak).split('\n'), end };
      else yield { lines: [bytes.toString(encoding)], end, unfinished: bytes.length < buffer.length };
    }
  } finally {
    closeSync(fd);
  }
}
