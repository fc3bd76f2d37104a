// Keeps one run's writes: what each replaces before it is sent, and how it ended afterwards.
import { messageOf, unlessThrown } from '../../base/errors.js';
import { type Remote, type RunHeader, type Write } from '../model.js';
import type { Contents } from '../store/contents.js';
import type { JournalFiles } from '../store/files.js';
import { RunWriter } from '../store/writer.js';
import type { Capture, CaptureParts, Captured, WriteRequest } from './capture.js';
import { captureOf } from './choose.js';
import { type Result, end } from './end.js';
import { FileMemory } from './memory.js';
import { Turns } from './turns.js';

/** A person waits for a preview, which may write nothing and so fetches files one by one. */
const MAX_PREVIEWED_FILES = 200;

export interface RecorderOptions {
  files: JournalFiles;
  run: RunHeader;
  /** `off` keeps the list alone, and `required` refuses what cannot be undone. */
  undo: 'off' | 'on' | 'required';
  webdavOrigin: string;
  temporaryFile: () => string;
}

/** Its `cause` is what kept the earlier state from being read, if that is why. */
export class NotUndoable extends Error {}

/** A write that is in the journal and may be sent. End it once, whatever happens. This never rejects. */
type EndWrite = (result: Result) => Promise<void>;

type Draft = Omit<Write, 'number' | 'timestamp_ms' | 'outcome'>;

export class Recorder {
  readonly #turns = new Turns();
  readonly #memory: FileMemory;
  #writer: Promise<RunWriter> | undefined;

  constructor(private readonly options: RecorderOptions) {
    this.#memory = new FileMemory(options.temporaryFile);
  }

  /** It rejects with `NotUndoable`, or if the journal cannot take the write. Then the write must not be sent. */
  async begin(request: WriteRequest, remote: Remote): Promise<EndWrite | undefined> {
    const capture = await captureOf(request, this.options.webdavOrigin);
    if (!capture) return undefined;
    const writer = await this.open();
    const endTurn = await this.#turns.take(capture.touches);
    try {
      const { settle, salvage, sent, cause, ...read } = await this.#read(
        capture,
        this.#parts(writer, remote),
        writer,
      );
      const draft = {
        method: request.method ?? request.sentAs,
        scopes: request.scopes,
        items: [],
        ...capture.facts,
        ...read,
      };
      const obstacle = draft.reason ?? (draft.loses && `an undo would not bring back ${draft.loses}`);
      if (obstacle && this.options.undo === 'required') throw new NotUndoable(obstacle, { cause });
      // A body that broke off is no write.
      await request.received();
      const number = writer.begin(draft);
      this.#memory.forget(
        draft.reason && request.service === 'WebDAV' ? undefined : draft.items.map(({ url }) => url),
      );
      return (result) => end(writer, number, result, { settle, salvage, sent }).finally(endTurn);
    } catch (error) {
      endTurn();
      throw error;
    }
  }

  /** What a write would change. Nothing is noted, and nothing is written to the instance. */
  async preview(
    request: WriteRequest,
    remote: Remote,
  ): Promise<{ write: Draft; contents: Contents } | undefined> {
    const capture = await captureOf(request, this.options.webdavOrigin);
    if (!capture) return undefined;
    const writer = await this.open();
    const parts = { ...this.#parts(writer, remote), snapshots: undefined, maxFiles: MAX_PREVIEWED_FILES };
    const read = await this.#read(capture, parts, writer);
    return {
      write: { method: request.method ?? request.sentAs, items: [], ...capture.facts, ...read },
      contents: writer.contents,
    };
  }

  /** A run that never writes leaves no file. */
  open(): Promise<RunWriter> {
    this.#writer ??= RunWriter.open(this.options.files, this.options.run).catch((error: unknown) => {
      this.#writer = undefined;
      throw error;
    });
    return this.#writer;
  }

  /** Gives whether the run has a file. */
  async close(): Promise<boolean> {
    this.#memory.close();
    const writer = await this.#writer?.catch(() => undefined);
    unlessThrown(() => writer?.add({ closed: true }));
    return writer !== undefined;
  }

  #parts(writer: RunWriter, remote: Remote): CaptureParts {
    const memory = this.#memory;
    const announce = (url: string, outline: string): (() => void) => {
      const number = writer.begin({
        method: 'SNAPSHOT',
        url,
        items: [{ url, before: null, after: outline }],
      });
      return () => writer.add({ answer: { number, outcome: 'none' } });
    };
    return {
      remote,
      memory,
      contents: writer.contents,
      keep: (source) => writer.contents.add(source),
      recall: (url, stamp) => memory.recall(url, stamp),
      snapshots: { temporaryFile: memory.temporaryFile, announce },
    };
  }

  async #read(
    capture: Capture,
    parts: CaptureParts,
    writer: RunWriter,
  ): Promise<Captured & { cause?: unknown }> {
    if (!capture.read) return {};
    if (this.options.undo === 'off') return { reason: 'its run was started with --no-undo' };
    try {
      const captured = await capture.read(parts);
      writer.contents.save();
      return captured;
    } catch (error) {
      const reason = `the earlier state could not be kept, as ${messageOf(error).replace(/\.$/, '')}`;
      return { reason, cause: error };
    }
  }
}
