// A run is one file of JSON lines: its header, and then a line before and a line after each write.
import { join } from 'node:path';
import { Failure } from '../../base/errors.js';
import { isAlive } from '../../base/host/child.js';
import { entriesOf } from '../../base/host/paths.js';
import type { Run, RunHeader, Write } from '../model.js';
import { type JournalFiles, wholeLines } from './files.js';

export const FORMAT = 1;

export type RunLine =
  | { version: typeof FORMAT; run: RunHeader }
  | { write: Write }
  | { answer: Pick<Write, 'number' | 'outcome'> & Partial<Write> }
  | { undone: string[] }
  | { closed: true };

export function runFile(files: JournalFiles, id: string): string {
  return join(files.runs, `${id}.jsonl`);
}

function runIds(files: JournalFiles): string[] {
  return entriesOf(files.runs).flatMap(({ name }) => /^(\w+)\.jsonl$/.exec(name)?.[1] ?? []);
}

function parseLine(text: string, index: number, file: string): RunLine {
  try {
    return { ...(JSON.parse(text) as RunLine) };
  } catch {
    throw new Failure(
      `Line ${index + 1} of ${file} is damaged.`,
      'Move that file elsewhere to go on without its run.',
    );
  }
}

/** A run that was killed before its header was whole has sent no write, and gives `undefined`. */
export function readRun(files: JournalFiles, id: string): Run | undefined {
  const file = runFile(files, id);
  const [header, ...lines] = wholeLines(file).map((text, index) => parseLine(text, index, file));
  if (!header) return undefined;
  if (!('version' in header) || header.version !== FORMAT)
    throw new Failure(`${file} has a format that this release does not know.`, 'Upgrade b2c-openshell.');
  const writes = new Map<number, Write>();
  for (const line of lines) {
    if ('write' in line) writes.set(line.write.number, line.write);
    if ('answer' in line) Object.assign(writes.get(line.answer.number) ?? {}, line.answer);
  }
  return {
    ...header.run,
    writes: [...writes.values()],
    undone: lines.flatMap((line) => ('undone' in line ? line.undone : [])),
    isClosed: lines.some((line) => 'closed' in line),
  };
}

/** Oldest first. */
export function readRuns(files: JournalFiles): Run[] {
  return runIds(files)
    .flatMap((id) => readRun(files, id) ?? [])
    .sort((a, b) => a.started_ms - b.started_ms);
}

export function isRunning(run: Run): boolean {
  return !run.isClosed && isAlive(run.pid);
}
