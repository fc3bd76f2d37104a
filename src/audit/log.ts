// Appending. A writer always continues from the signed head, never from what the log happens to end with,
// so whatever was cut from a log stays missing from its chain.
import { randomBytes } from 'node:crypto';
import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  ftruncateSync,
  openSync,
  readSync,
  statSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Failure, codeOf, messageOf } from '../base/errors.js';
import { writeAtomic } from '../base/host/files.js';
import { withLock } from '../base/host/lock.js';
import { privateFolder } from '../base/host/state.js';
import {
  HEAD_LOST,
  type Head,
  type Link,
  ORIGIN,
  beginSeal,
  follow,
  formatHead,
  isTorn,
  parseHead,
  seal,
} from './store/chain.js';
import type { AuditEvent } from './entry.js';
import { MAX_LINE, readLines } from './store/lines.js';
import { Slot } from './store/slot.js';
import { noteStatus, reserveStatus } from './store/statuses.js';
import { type LogFiles, logFiles, readKey, readSmall, withFile } from './store/files.js';

export interface ChainedLog {
  readonly name: string;
  readonly file: string;
  /** Resolves once the entry would outlive this process, and rejects if it was not stored. Order is kept. */
  append(event: AuditEvent): Promise<void>;
  /** Says that an `append` is likely within moments, which then takes less time. */
  expectEntry(): void;
  /** The same as `append`, for a request about to be sent. Gives the function that notes the server's status. */
  appendRequest(event: AuditEvent): Promise<(status: number) => void>;
  /** Stores what `choose` gives, with no other writer between the choice and the storing. Gives the log's size. */
  appendAll(choose: () => readonly AuditEvent[]): Promise<number>;
  /** Waits for the appends under way, and for the disk. */
  close(): Promise<void>;
}

function unusable(files: LogFiles, why: string): Failure {
  return new Failure(
    `Cannot add to the audit log ${files.log}: ${why}.`,
    `Restore ${files.key} and ${files.head}. To begin a new log instead, move those two and the log elsewhere.`,
  );
}

/** The log's key. For a new log it is made last, so that a start that was cut short is simply made again. */
function keyOf(files: LogFiles): Buffer {
  privateFolder(dirname(files.log));
  const existing = readKey(files);
  if (existing) return existing;
  const hasEntries = existsSync(files.log) && statSync(files.log).size > 0;
  if (hasEntries || /"seq":[1-9]/.test(readSmall(files.head))) throw unusable(files, 'its key is missing');
  const key = randomBytes(32);
  writeAtomic(files.log, '', 0o600);
  writeAtomic(files.head, formatHead(key, { ...ORIGIN, size: 0 }), 0o600);
  privateFolder(dirname(files.key));
  writeAtomic(files.key, `${key.toString('hex')}\n`, 0o600);
  return key;
}

function startsLine(fd: number, offset: number): boolean {
  const byte = Buffer.alloc(1);
  return offset === 0 || (readSync(fd, byte, 0, 1, offset - 1) === 1 && byte[0] === 10);
}

/** Adopts the entries that a killed writer left after the head, and cuts off its torn line. All else is evidence. */
function recover(files: LogFiles, fd: number, key: Buffer, head: Head): Link {
  let link: Link = head;
  if (!startsLine(fd, head.size)) return link;
  for (const { lines, end, unfinished } of readLines(files.log, 'latin1', head.size)) {
    for (const line of lines) {
      const next = follow(key, link, line);
      if (!next && unfinished && isTorn(line)) ftruncateSync(fd, end - line.length);
      if (!next) return link;
      link = next;
    }
  }
  return link;
}

/** Does all that can be done before the events are known. The function that it gives writes them, once. */
function entryWriter(
  files: LogFiles,
  fd: number,
  key: Buffer,
  head: Head,
): (events: readonly AuditEvent[]) => Head {
  let link: Link = head;
  let text = '';
  let { size } = fstatSync(fd);
  if (size !== head.size) {
    link = recover(files, fd, key, head);
    ({ size } = fstatSync(fd));
    if (!startsLine(fd, size)) text = '\n';
  }
  const first = beginSeal(key, link);
  return (events) => {
    for (const [index, event] of events.entries()) {
      const entry = seal(key, link, event, index === 0 ? first : undefined);
      if (Buffer.byteLength(entry.line) > MAX_LINE)
        throw new Error('an entry is larger than the limit of 1 MiB');
      if (event.status === null) reserveStatus(files, key, entry);
      text += `${entry.line}\n`;
      link = entry;
    }
    try {
      writeFileSync(fd, text);
    } catch (error) {
      ftruncateSync(fd, size);
      throw error;
    }
    return { seq: link.seq, mac: link.mac, size: size + Buffer.byteLength(text) };
  };
}

function cannotWrite(files: LogFiles, error: unknown): Failure {
  if (error instanceof Failure) return error;
  const isFull = ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(codeOf(error) ?? '');
  return new Failure(
    `Cannot write the audit log ${files.log}: ${isFull ? `the disk is full (${messageOf(error)})` : messageOf(error)}`,
    isFull ? 'Free some space and try again. The entries so far are intact.' : undefined,
  );
}

/** Opens the log of a sandbox, or `mcp-<server>`, and creates it if it is new. */
export async function openLog(name: string): Promise<ChainedLog> {
  const files = logFiles(name);
  let known: { text: string; key: Buffer; head: Head } | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  let queued = 0;
  const slot = new Slot();

  function current(): { key: Buffer; head: Head } {
    if (known?.text === readSmall(files.head)) return known;
    const key = keyOf(files);
    const text = readSmall(files.head);
    const head = text ? parseHead(key, text) : { ...HEAD_LOST, size: 0 };
    if (!head) throw unusable(files, 'its head was not signed with its key');
    return { key, head };
  }

  // The files are opened anew each time, so that nothing is acknowledged into a file that was deleted or replaced.
  function store(events: readonly AuditEvent[]): Head {
    const { key, head: before } = current();
    if (events.length === 0) return before;
    return storeHead(
      key,
      withFile(files.log, 'a+', (fd) => entryWriter(files, fd, key, before)(events)),
    );
  }

  function storeHead(key: Buffer, head: Head): Head {
    const text = formatHead(key, head);
    withFile(files.head, constants.O_WRONLY | constants.O_CREAT, (fd) => writeSync(fd, text, 0));
    known = { text, key, head };
    return head;
  }

  function enqueue(choose: () => readonly AuditEvent[]): Promise<Head> {
    slot.close();
    const stored = inTurn(() => store(choose()));
    return stored.catch((error: unknown) => Promise.reject(cannotWrite(files, error)));
  }

  function inTurn<T>(work: () => T | Promise<T>): Promise<T> {
    const done = queue.then(() => withLock(files.lock, work));
    queued++;
    queue = done.catch(() => undefined).then(() => queued--);
    return done;
  }

  // Should this process die between the entry and the head, the next writer adopts the entry.
  async function offerSlot(): Promise<void> {
    if (queued > 1) return;
    const { key, head: before } = current();
    const fd = openSync(files.log, 'a+', 0o600);
    try {
      const write = entryWriter(files, fd, key, before);
      const head = await slot.offer((event) => write([event]));
      if (head) storeHead(key, head);
    } finally {
      closeSync(fd);
    }
  }

  async function append(event: AuditEvent): Promise<void> {
    try {
      if (slot.isOpen) slot.fill(event);
      else await enqueue(() => [event]);
    } catch (error) {
      throw cannotWrite(files, error);
    }
  }

  await enqueue(() => []);
  return {
    name,
    file: files.log,
    append,
    expectEntry: () => void (queued === 0 && inTurn(offerSlot)),
    async appendRequest(event) {
      const link = await enqueue(() => [{ ...event, status: null }]);
      return (status) => known && noteStatus(files, known.key, link, status);
    },
    appendAll: async (choose) => (await enqueue(choose)).size,
    async close() {
      slot.close();
      await queue;
      for (const file of known ? [files.statuses, files.log, files.head] : []) {
        const handle = await open(file).catch(() => undefined);
        await handle?.datasync();
        await handle?.close();
      }
    },
  };
}
