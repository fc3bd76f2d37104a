// Once a chain is known to break at a line, works out what was done there.
import { FORMAT, HEAD_LOST, type Link, follow, lineStart } from '../store/chain.js';

export interface Problem {
  kind: 'edited' | 'removed' | 'inserted' | 'moved' | 'truncated' | 'deleted' | 'head' | 'key' | 'status';
  /** The first entry that is not as it was written, which is also its line. */
  seq?: number;
  text: string;
}

function span(from: number, to: number): string {
  return from === to ? `Entry ${from} was` : `Entries ${from} to ${to} were`;
}

export function truncated(last: Link, head: Link, whose: string): Problem {
  const text = `The log was truncated. ${span(last.seq + 1, head.seq)} removed from its end: ${whose} names entry ${head.seq}.`;
  return { kind: 'truncated', seq: last.seq + 1, text };
}

/** `line` should follow `previous`, and does not. `rest` is every line after it. */
export function diagnose(key: Buffer, previous: Link, line: string, rest: Iterable<string>): Problem {
  const seq = previous.seq + 1;
  const problem = (kind: Problem['kind'], text: string): Problem => ({ kind, seq, text });
  const start = lineStart(seq);
  const [ownStart = '', version, number] = /^\{"v":(\d+),"seq":(\d+),/.exec(line) ?? [];
  const found = Number(number ?? 0);

  if (follow(key, HEAD_LOST, line)) {
    return problem(
      'head',
      `The head was missing when line ${seq} was written, so entries before it may have been removed.`,
    );
  }
  if (follow(key, previous, line.replace(/^\xef\xbb\xbf|\r$/g, ''))) {
    return problem(
      'edited',
      `Entry ${seq} was edited: the log was saved with a byte order mark or Windows line ends.`,
    );
  }
  if (follow(key, previous, start + line.slice(ownStart.length))) {
    return problem('edited', `Entry ${seq} was edited: its number or version was changed.`);
  }
  if (Number(version) > FORMAT) {
    return problem('edited', `Entry ${seq} was edited, or written by a later release in format ${version}.`);
  }

  let rightful = 0;
  let copied = false;
  let at = seq;
  for (const later of rest) {
    at += 1;
    if (!rightful && later.startsWith(start) && follow(key, previous, later)) rightful = at;
    if (found > seq && later.startsWith(ownStart)) copied = true;
  }
  if (rightful && found > seq && !copied) {
    const isPushedDown = rightful === seq + 1;
    return problem(
      'moved',
      isPushedDown
        ? `Entry ${found} was moved to line ${seq}, before entry ${seq}.`
        : `Entry ${seq} was moved to line ${rightful}, and entry ${found} is in its place.`,
    );
  }
  if (rightful) return problem('inserted', `Line ${seq} was inserted, before entry ${seq}.`);
  if (found > seq) return problem('removed', `${span(seq, found - 1)} removed.`);
  if (found > 0 && found < seq)
    return problem('inserted', `Line ${seq} was inserted: it repeats number ${found}.`);
  return problem('edited', `Entry ${seq} was edited.`);
}
