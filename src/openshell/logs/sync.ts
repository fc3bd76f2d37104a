// Brings OpenShell's log of a sandbox into the audit log: from the gateway, or from a saved file.
import { createReadStream } from 'node:fs';
import { Failure, UsageError, codeOf, messageOf } from '../../base/errors.js';
import { count } from '../../base/text.js';
import type { Ui } from '../../base/ui.js';
import { LOG_BUFFER_LINES, OpenShell } from '../gateway/client.js';
import { type LogTarget, type SyncResult, emptyResult, importStretch } from './import.js';
import { ProgramFailure } from '../gateway/programs.js';
import type { Place } from '../gateway/place.js';

export type { SyncResult };

export interface SyncOptions extends LogTarget {
  place: Place;
}

export function describeSync({ added, known, diagnostics, notUnderstood }: SyncResult): string {
  return [
    `${count(added, 'entry', 'entries')} added`,
    `${known} already stored`,
    `${count(diagnostics, 'diagnostic line')} left out`,
    `${count(notUnderstood, 'line')} not understood`,
  ].join(', ');
}

function warnOfUnknownLines({ notUnderstood, firstUnknown }: SyncResult, ui: Pick<Ui, 'warn'>): void {
  if (notUnderstood === 0) return;
  ui.warn(
    `${count(notUnderstood, 'line')} not understood, and not stored. The first is line ${firstUnknown}.`,
  );
}

/** The same options, with the time at which the sandbox's log begins. */
export async function withCreationTime(options: SyncOptions): Promise<SyncOptions> {
  const sandbox = await new OpenShell(options.place).sandbox(options.name).catch(() => undefined);
  return { ...options, createdAt: Date.parse(`${sandbox?.created_at?.replace(' ', 'T')}Z`) || undefined };
}

/** Stores what the gateway still holds. It warns of a possible gap, and fails if the sandbox does not exist. */
export async function syncLog(options: SyncOptions, ui: Pick<Ui, 'warn'>): Promise<SyncResult> {
  const { name, place } = options;
  const lines = await new OpenShell(place).logs(name);
  const result = emptyResult(options.log);
  await importStretch(await withCreationTime(options), [`${lines.join('\n')}\n`], result, ui);
  if (lines.length >= LOG_BUFFER_LINES && result.known === 0 && !result.gap) {
    result.gap = true;
    ui.warn(`There may be a gap before these lines: the gateway keeps only the last ${LOG_BUFFER_LINES}.`);
  }
  warnOfUnknownLines(result, ui);
  return result;
}

/** Stores a saved text log or OCSF export; `-` is standard input. */
export async function importFile(
  options: LogTarget,
  file: string,
  ui: Pick<Ui, 'warn'>,
): Promise<SyncResult> {
  const result = emptyResult(options.log);
  const stream = file === '-' ? process.stdin : createReadStream(file);
  try {
    await importStretch(options, stream.setEncoding('utf8'), result, ui);
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new UsageError(
      codeOf(error) === 'ENOENT' ? `${file} does not exist.` : `Cannot read ${file}: ${messageOf(error)}`,
    );
  }
  if (result.notUnderstood > 0 && result.added + result.known + result.diagnostics === 0) {
    throw new UsageError(
      `${file} is not an OpenShell log: ${count(result.notUnderstood, 'line')} not understood.`,
      'Give the output of `openshell logs`, or OCSF with one JSON object on each line, saved as UTF-8 with LF or CRLF.',
    );
  }
  warnOfUnknownLines(result, ui);
  return result;
}

/** Syncs before a question is answered. Where that fails, the answer comes from what is stored. */
export async function syncIfUp(options: SyncOptions, ui: Ui): Promise<void> {
  try {
    if (!(await new OpenShell(options.place).sandbox(options.name))) return;
    const { added } = await syncLog(options, ui);
    if (added > 0) ui.step(`Synced ${options.name}: ${count(added, 'entry', 'entries')} added.`);
  } catch (error) {
    if (error instanceof ProgramFailure && error.said.includes('No active gateway')) return;
    ui.warn(`OpenShell's newest events may be missing, as the sync failed.\n${messageOf(error)}`);
  }
}
