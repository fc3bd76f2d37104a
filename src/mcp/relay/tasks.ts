// A tool may answer at once with a task, whose result the client fetches later. Under a timeout
// the call lasts until that task ends, and a late result is never delivered.
import { setTimeout as sleep } from 'node:timers/promises';
import { type JsonObject, isObject } from '../../base/json.js';
import { failureIn, paramsOf } from './messages.js';
import type { Upstream } from './upstream.js';

const RUNNING: unknown[] = ['working', 'input_required'];

/** The id of the task that a tool answered with, in the form of 2025-11-25 or of 2026-07-28. */
export function taskIn({ result }: JsonObject): string | undefined {
  if (!isObject(result)) return undefined;
  const { taskId } = isObject(result.task) ? result.task : result.resultType === 'task' ? result : {};
  return typeof taskId === 'string' ? taskId : undefined;
}

export class Tasks {
  /** Why each task's time is up. */
  readonly #expired = new Map<unknown, string>();

  constructor(readonly upstream: Upstream) {}

  /** Asks after the task until it ends or expires. Gives what went wrong, if anything did. */
  async follow(taskId: string, call: JsonObject, timeoutMs: number): Promise<string | undefined> {
    this.#expired.delete(taskId);
    for (;;) {
      await sleep(Math.min(Math.max(timeoutMs / 20, 20), 1000));
      if (this.#expired.has(taskId)) return this.#expired.get(taskId);
      const response = await this.upstream.ask('tasks/get', { taskId }, call);
      const task = isObject(response.result) ? response.result : undefined;
      if (task?.status === 'completed') return failureIn(task);
      if (task && !RUNNING.includes(task.status)) return `its task ended as ${String(task.status)}.`;
      if (this.upstream.gone) return this.upstream.gone;
    }
  }

  expire(taskId: string, call: JsonObject, reason: string): void {
    this.#expired.set(taskId, reason);
    this.upstream.failTask(taskId, reason);
    void this.upstream.ask('tasks/cancel', { taskId }, call);
  }

  /** Why this request or notification is about a task that no longer counts, if it is. */
  expiry(message: JsonObject): string | undefined {
    return this.#expired.get(paramsOf(message).taskId);
  }
}
