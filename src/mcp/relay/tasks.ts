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

interface Ending {
  failure: string | undefined;
}

/** How a task ended, if the response to this request about it shows that it has. */
function endingIn(method: unknown, response: JsonObject): Ending | undefined {
  const { result } = response;
  if (!isObject(result)) return undefined;
  if (method === 'tasks/result') return { failure: failureIn(response) };
  if (method !== 'tasks/get' || RUNNING.includes(result.status)) return undefined;
  const { status } = result;
  return { failure: status === 'completed' ? failureIn(result) : `its task ended as ${String(status)}.` };
}

export class Tasks {
  /** Why each task's time is up. */
  readonly #expired = new Map<unknown, string>();
  /** What to call when a task that is followed ends. */
  readonly #followed = new Map<unknown, (ending: Ending) => void>();

  constructor(readonly upstream: Upstream) {}

  /** Waits until the task ends or expires. Gives what went wrong, if anything did. */
  async follow(taskId: string, call: JsonObject, timeoutMs: number): Promise<string | undefined> {
    this.#expired.delete(taskId);
    const seen = new Promise<Ending>((resolve) => this.#followed.set(taskId, resolve));
    let ending: Ending | undefined;
    while (!ending) {
      ending = await Promise.race([seen, sleep(Math.min(Math.max(timeoutMs / 20, 20), 1000), undefined)]);
      const failure = this.#expired.get(taskId) ?? this.upstream.gone;
      ending ??= failure
        ? { failure }
        : endingIn('tasks/get', await this.upstream.ask('tasks/get', { taskId }, call));
    }
    this.#followed.delete(taskId);
    return ending.failure;
  }

  /** The client may learn of a task's end before we do, and the server may then forget the task. */
  observe(request: JsonObject, response: JsonObject): void {
    const ending = endingIn(request.method, response);
    if (ending) this.#followed.get(paramsOf(request).taskId)?.(ending);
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
