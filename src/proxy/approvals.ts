// A held request is a file in the state folder, which no sandbox can reach. Its answer is that file's new name,
// so of an answer and a timeout only one can win.
import { randomBytes } from 'node:crypto';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../base/errors.js';
import { readRecord, recordFiles, writeRecord } from '../base/host/records.js';
import { statePath } from '../base/host/state.js';
import { isAlive } from '../base/host/child.js';

export const MAX_WAITING = 16;
export const CONFIRM_SECONDS = 60;
const POLL_MS = 100;

export interface Question {
  sandbox: string;
  project: string;
  /** `METHOD URL`, as it would be forwarded. */
  request: string;
  reason: string;
  /** What the request would do, line by line. */
  details?: string[];
}

export interface Waiting extends Question {
  version: 1;
  id: string;
  pid: number;
  expires_ms: number;
}

export type Answer = 'approved' | 'refused' | 'unanswered';

function fileOf(id: string, state: Answer | 'json' = 'json'): string {
  return statePath('approvals', `${id}.${state}`);
}

/** False if the request no longer waits. */
export function giveAnswer(id: string, answer: Answer): boolean {
  try {
    renameSync(fileOf(id), fileOf(id, answer));
    return true;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return false;
    throw error;
  }
}

/** The requests that wait in any of this user's sandboxes, oldest first. */
export function waitingRequests(): Waiting[] {
  const all = recordFiles(statePath('approvals')).flatMap((file) => readRecord<Waiting>(file, 1) ?? []);
  const live = all.filter(({ pid, expires_ms }) => isAlive(pid) && expires_ms > Date.now());
  for (const { id, pid } of all) if (!isAlive(pid)) rmSync(fileOf(id), { force: true });
  return live.sort((a, b) => a.expires_ms - b.expires_ms);
}

/** Waits until the user answers, the time is up or `isWanted` says that the client has gone. */
export async function askHost(
  question: Question,
  {
    seconds,
    onWaiting,
    isWanted,
  }: { seconds: number; onWaiting: (id: string) => void; isWanted: () => boolean },
): Promise<Answer> {
  const id = randomBytes(4).toString('hex');
  const expires_ms = Date.now() + seconds * 1000;
  writeRecord<Waiting>(fileOf(id), { version: 1, id, pid: process.pid, expires_ms, ...question });
  onWaiting(id);
  while (existsSync(fileOf(id)) && Date.now() < expires_ms && isWanted()) await sleep(POLL_MS);
  giveAnswer(id, 'unanswered');
  const answer =
    (['approved', 'refused'] as const).find((state) => existsSync(fileOf(id, state))) ?? 'unanswered';
  rmSync(fileOf(id, answer), { force: true });
  return answer;
}
