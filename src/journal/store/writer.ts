import { withLock } from '../../base/host/lock.js';
import { privateFolder } from '../../base/host/state.js';
import type { RunHeader, Write } from '../model.js';
import { Contents, ensureKey } from './contents.js';
import { type JournalFiles, appendLines } from './files.js';
import { FORMAT, type RunLine, runFile } from './runs.js';

/** Removing old runs holds the lock, and may have much to copy. */
const PATIENCE_MS = 120_000;

/** Adds to one run. Every method returns only when the disk has it, and throws otherwise. */
export class RunWriter {
  #count = 0;
  #time = 0;

  private constructor(
    private readonly file: string,
    readonly contents: Contents,
  ) {}

  static open(files: JournalFiles, run: RunHeader): Promise<RunWriter> {
    const begin = (): RunWriter => {
      ensureKey(files);
      privateFolder(files.contents);
      const writer = new RunWriter(runFile(files, run.id), new Contents(files));
      writer.add({ version: FORMAT, run });
      return writer;
    };
    return withLock(files.lock, begin, { patienceMs: PATIENCE_MS });
  }

  add(line: RunLine): void {
    appendLines(this.file, [line]);
  }

  /** Notes a write that is about to be sent, and gives its number. */
  begin(write: Omit<Write, 'number' | 'timestamp_ms' | 'outcome'>): number {
    const number = this.#count + 1;
    // Writes are undone in the order of their times, which a corrected clock must not upset.
    this.#time = Math.max(this.#time, Date.now());
    this.add({ write: { number, timestamp_ms: this.#time, outcome: 'unknown', ...write } });
    return (this.#count = number);
  }
}
