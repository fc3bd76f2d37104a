import { existsSync, statSync } from 'node:fs';
import { UsageError } from '../../base/errors.js';
import { type Head, type Link, ORIGIN, follow, hasStatus, isTorn, parseHead } from '../store/chain.js';
import { type Problem, diagnose, truncated } from './diagnose.js';
import { readLines } from '../store/lines.js';
import { StatusReader } from '../store/statuses.js';
import { type LogFiles, readKey, readSmall } from '../store/files.js';

export interface Verification {
  ok: boolean;
  /** How many entries, from the first on, are as they were written. */
  entries: number;
  file: string;
  problem?: string;
  kind?: Problem['kind'];
  seq?: number;
  /** `SEQ:MAC` of the last entry of an intact log. */
  head?: string;
  /** Set if entries have a status and the file of statuses is not there. */
  lacksStatuses?: true;
  /** The last line is what a killed writer left of an entry that it never acknowledged. */
  torn?: boolean;
}

/** Reads a head as `verifyLog` gives it. */
export function parseKeptHead(text: string): Link {
  const [, seq, mac] = /^(\d{1,15}):([\da-f]{64})$/.exec(text.trim().toLowerCase()) ?? [];
  if (mac !== undefined) return { seq: Number(seq), mac };
  throw new UsageError(
    `--head: "${text}" is not a head.`,
    'Give what `b2c audit verify` printed: a number, a colon and 64 hexadecimal digits.',
  );
}

interface Walk {
  lacksStatuses?: true;
  last: Link;
  problem?: Problem;
  torn?: boolean;
}

function* linesAfter(file: string, skip: number): Generator<string> {
  for (const { lines } of readLines(file, 'latin1')) {
    yield* lines.slice(skip);
    skip = Math.max(0, skip - lines.length);
  }
}

/** Follows the chain as far as it holds, and checks that it passes through both heads. */
function walk(
  file: string,
  statuses: StatusReader | undefined,
  key: Buffer,
  head: Head | undefined,
  kept: Link | undefined,
): Walk {
  let last = ORIGIN;
  let lacksStatuses: true | undefined;
  for (const { lines, unfinished } of readLines(file, 'latin1')) {
    for (const line of lines) {
      const next = follow(key, last, line);
      if (!next && unfinished && isTorn(line)) return { last, lacksStatuses, torn: true };
      if (!next) {
        const problem = diagnose(key, last, line, linesAfter(file, last.seq + 1));
        if (problem.kind !== 'edited' || !head || last.seq < head.seq) return { last, problem };
        const text = `Line ${problem.seq} was inserted, after the last entry.`;
        return { last, problem: { ...problem, kind: 'inserted', text } };
      }
      const { seq, mac } = next;
      if ((seq === head?.seq && mac !== head.mac) || (seq === kept?.seq && mac !== kept.mac)) {
        const text = `Entry ${seq} is not the one that the head names: the log was rewritten, or the head is another log's.`;
        return { last, problem: { kind: 'edited', seq, text } };
      }
      if (hasStatus(line) && !statuses) lacksStatuses = true;
      else if (hasStatus(line) && !statuses?.isIntact(key, next)) {
        const text = `The server's status for entry ${seq} was edited or removed, in the .statuses file beside the log.`;
        return { last, problem: { kind: 'status', seq, text } };
      }
      last = next;
    }
  }
  return { last, lacksStatuses };
}

function examine(files: LogFiles, headText: string, kept: Link | undefined): Walk {
  const failed = (kind: Problem['kind'], text: string, last = ORIGIN): Walk => ({
    last,
    problem: { kind, text },
  });
  const key = readKey(files);
  const head = key && parseHead(key, headText);
  if (!existsSync(files.log)) {
    return failed('deleted', `The log was deleted.${head ? ` Its head names entry ${head.seq}.` : ''}`);
  }
  if (!key) return failed('key', `The key is missing (${files.key}), so no entry can be checked.`);
  // An archive of the log, its head and its key is whole without the statuses.
  const statuses = existsSync(files.statuses) ? new StatusReader(files) : undefined;
  const result = walk(files.log, statuses, key, head, kept);
  statuses?.close();
  const { last, problem } = result;
  if (!head && headText && last.seq === 0 && statSync(files.log).size > 0) {
    return failed(
      'key',
      `The key (${files.key}) fits neither the head nor entry 1: it is the wrong key, or the log was replaced.`,
    );
  }
  if (problem) return result;
  if (!head) {
    const state = headText ? 'was not signed with this key' : 'is missing';
    return failed('head', `The head (${files.head}) ${state}, so the log may have been truncated.`, last);
  }
  if (head.seq > last.seq) return { last, problem: truncated(last, head, 'its head') };
  if (kept && kept.seq > last.seq) return { last, problem: truncated(last, kept, 'the head that you kept') };
  return result;
}

/** Checks a log against its key, its signed head, and a head that was `kept` elsewhere. It changes nothing. */
export function verifyLog(files: LogFiles, kept?: Link): Verification {
  // The head is read first, and written last: beside a writer, the log can only be ahead of it.
  const headText = readSmall(files.head);
  let result = examine(files, headText, kept);
  // A writer may have been replacing the head, or cutting off a torn line, just as it was read.
  const again = result.problem ? readSmall(files.head) : headText;
  if (again !== headText) result = examine(files, again, kept);

  const { last, problem, torn, lacksStatuses } = result;
  const common = { ok: !problem, entries: last.seq, file: files.log };
  if (problem) return { ...common, problem: problem.text, kind: problem.kind, seq: problem.seq };
  return { ...common, head: `${last.seq}:${last.mac}`, torn, lacksStatuses };
}
