// A part of a file cannot be masked without what stands around it. So the server is asked for more than the client wants.
import type { OutgoingHttpHeaders } from 'node:http';
import type { Source } from '../../../catalog/customer-data/sources.js';
import { Unmaskable } from '../../../masking/job.js';
import { MARGIN, type Span, spanToRead } from '../../../masking/log.js';
import type { Outgoing, Reply } from '../../stage.js';

/** What the client asks for: a span, or so many bytes at the end. */
export type Range = (Span | { last: number }) & { isOfLog: boolean };

/** A part of a file does not show its format, and compressed bytes would pass for text. So the name must vouch for it. */
const PLAIN_TEXT = /(\.(log|txt)(\.\d+)?|\/[^/.]+)$/i;

function parseRange(header: string): Span | { last: number } | undefined {
  const [, first, last] = /^\s*bytes\s*=\s*(\d{0,15})-(\d{0,15})\s*$/i.exec(header) ?? [];
  if (!first) return last ? { last: Number(last) } : undefined;
  const span = { start: Number(first), end: last ? Number(last) + 1 : Infinity };
  return span.start < span.end ? span : undefined;
}

/** Takes the client's range out of a request. A log is asked for with a margin, and any other file whole. */
export function takeRange(
  { method, path, headers }: Outgoing,
  source: Source | undefined,
): Range | undefined {
  const isOfLog = source?.holds === 'logs' && PLAIN_TEXT.test(path);
  const isConditional = headers['if-range'] !== undefined;
  const range =
    method === 'GET' && (isOfLog || !isConditional) ? parseRange(String(headers.range)) : undefined;
  delete headers.range;
  if (range && isOfLog) {
    if ('last' in range) headers.range = `bytes=-${range.last + MARGIN}`;
    else {
      const { start, end } = spanToRead(range);
      headers.range = `bytes=${start}-${Number.isFinite(end) ? end - 1 : ''}`;
    }
  }
  return range && { ...range, isOfLog };
}

/** The range within a file of this size. It is empty if the file has none of it. */
export function spanOf(range: Range, size: number): Span {
  return 'last' in range
    ? { start: Math.max(0, size - range.last), end: size }
    : { start: range.start, end: Math.min(range.end, size) };
}

export function partialReply(
  headers: OutgoingHttpHeaders,
  { start, end }: Span,
  size: number,
): Omit<Reply, 'body'> {
  return start < end
    ? {
        status: 206,
        headers: {
          ...headers,
          'content-range': `bytes ${start}-${end - 1}/${size}`,
          'content-length': end - start,
        },
      }
    : { status: 416, headers: { ...headers, 'content-range': `bytes */${size}`, 'content-length': 0 } };
}

/** Where the server's part of a log starts, and what the client wants of it. */
export function partOfLog({ headers }: Reply, range?: Range): { offset: number; wanted: Span; size: number } {
  const sent = /^bytes (\d+)-(\d+)\/(\d+)$/.exec(String(headers['content-range']));
  if (!sent || !range?.isOfLog) throw new Unmaskable('it is only a part of a file');
  const [offset, last, size] = sent.slice(1).map(Number) as [number, number, number];
  const wanted = spanOf(range, size);
  const needed = spanToRead(wanted);
  if (wanted.start < wanted.end && (offset > needed.start || last + 1 < Math.min(needed.end, size)))
    throw new Unmaskable('it is a part of a log without the lines around it');
  return { offset, wanted, size };
}
