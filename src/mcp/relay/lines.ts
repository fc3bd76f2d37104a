import type { Readable } from 'node:stream';
import { printable } from '../../base/text.js';

export const MAX_LINE_MIB = 32;
const STDERR_PER_MINUTE = 1024 * 1024;

/** Calls `onLine` with each line that is not blank. A line past the limit is skipped, and is never held whole. */
export function readLines(stream: Readable, onLine: (line: string) => void, onTooLong: () => void): void {
  let start: string | undefined = '';
  function add(text: string): void {
    if (start === undefined) return;
    start += text;
    if (start.length <= MAX_LINE_MIB * 1024 * 1024) return;
    start = undefined;
    onTooLong();
  }
  function finish(): void {
    const line = start?.trim();
    start = '';
    if (line) onLine(line);
  }
  stream.setEncoding('utf8').once('end', finish);
  stream.on('data', (chunk: string) => {
    let from = 0;
    for (let end = chunk.indexOf('\n'); end >= 0; end = chunk.indexOf('\n', from)) {
      add(chunk.slice(from, end));
      finish();
      from = end + 1;
    }
    add(chunk.slice(from));
  });
}

/** Passes on what untrusted code logs, without its control characters, and no more than a log can take. */
export function forwardLog(stream: Readable | null): void {
  let window = { since: 0, written: 0 };
  stream?.setEncoding('utf8').on('data', (chunk: string) => {
    if (Date.now() - window.since > 60_000) window = { since: Date.now(), written: 0 };
    if (window.written > STDERR_PER_MINUTE) return;
    window.written += chunk.length;
    process.stderr.write(chunk.replace(/\r\n/g, '\n').replace(/[^\n\t]+/g, printable));
    if (window.written > STDERR_PER_MINUTE) process.stderr.write('\n(More is dropped for a minute.)\n');
  });
}
