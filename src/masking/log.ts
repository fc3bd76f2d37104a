// A log keeps its length, as clients follow it by offset. It is masked in blocks at fixed offsets of the file, each
// seen with the lines around it. So a byte's mask depends on neither the chunks nor the range that brought it.
import type { Chunks, Finding, Job } from './job.js';
import { findInText, fittedMask, inOrder } from './text/text.js';

const BLOCK = 64 * 1024;
/** How far a line is followed beyond its block. No pattern is longer. */
const CONTEXT = 16 * 1024;
const NEWLINE = 0x0a;

/** Bytes of a file from `start` up to, and without, `end`. */
export interface Span {
  start: number;
  end: number;
}

/** The most that `spanToRead` adds on either side. */
export const MARGIN = BLOCK + CONTEXT;

const blockStart = (offset: number): number => offset - (offset % BLOCK);

/** What must be read of a log in order to mask `wanted`. */
export function spanToRead({ start, end }: Span): Span {
  return { start: Math.max(0, blockStart(start) - CONTEXT), end: blockStart(end - 1) + MARGIN };
}

/** The masked bytes of `shown`, which lies in `block`. Offsets are those of `data`. */
function maskBlock(data: Buffer, block: Span, shown: Span, job: Job): Buffer {
  const earliest = Math.max(0, block.start - CONTEXT);
  const from = earliest + data.subarray(earliest, Math.max(0, block.start)).lastIndexOf(NEWLINE) + 1;
  const lineEnd = data.subarray(block.end, block.end + CONTEXT).indexOf(NEWLINE);
  const text = data.toString('latin1', from, block.end + (lineEnd === -1 ? CONTEXT : lineEnd));
  const found: Finding[] = [];
  findInText(text, job.fields, found);
  if (found.length === 0) return data.subarray(shown.start, shown.end);

  const masked = Buffer.from(data.subarray(shown.start, shown.end));
  for (const finding of inOrder(found)) {
    const at = from + finding.start - shown.start;
    if (at >= masked.length || from + finding.end <= shown.start) continue;
    const mask = fittedMask(finding, job);
    masked.write(at < 0 ? mask.slice(-at) : mask, Math.max(0, at), 'latin1');
    if (at >= 0) job.count += 1;
  }
  return masked;
}

/** Gives the masked bytes of `wanted`. The chunks start at `offset` of the file, and cover `spanToRead(wanted)`. */
export async function* maskLog(
  chunks: Chunks,
  job: Job,
  wanted: Span = { start: 0, end: Infinity },
  offset = 0,
): AsyncGenerator<Buffer> {
  let held: Buffer[] = [];
  let heldFrom = offset;
  let heldTo = offset;
  let next = wanted.start;

  function* ready(isEnd: boolean): Generator<Buffer> {
    const isReady = (): boolean =>
      next < Math.min(wanted.end, heldTo) && (isEnd || blockStart(next) + MARGIN <= heldTo);
    if (!isReady()) return;
    const data = Buffer.concat(held);
    while (isReady()) {
      const start = blockStart(next) - heldFrom;
      const end = Math.min(blockStart(next) + BLOCK, wanted.end, heldTo);
      yield maskBlock(
        data,
        { start, end: start + BLOCK },
        { start: next - heldFrom, end: end - heldFrom },
        job,
      );
      next = end;
    }
    const dropped = Math.max(0, next - CONTEXT - heldFrom);
    held = [data.subarray(dropped)];
    heldFrom += dropped;
  }

  for await (const chunk of chunks) {
    if (next >= wanted.end) continue;
    held.push(chunk);
    heldTo += chunk.length;
    yield* ready(false);
  }
  yield* ready(true);
}
