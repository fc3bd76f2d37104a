import { performance } from 'node:perf_hooks';
import { SandboxError } from './error.js';

/** A controller and its signal cost more than all the checks, so they are made on first use. */
export class Call {
  #controller: AbortController | undefined;

  get signal(): AbortSignal {
    return (this.#controller ??= new AbortController()).signal;
  }

  static abort(call: Call, reason: Error): void {
    (call.#controller ??= new AbortController()).abort(reason);
  }
}

/** Rejects, and aborts the work's signal, when the time is up. */
export function withDeadline(
  action: string,
  milliseconds: number | undefined,
  work: (call: Call) => Promise<unknown>,
): Promise<unknown> {
  const call = new Call();
  if (milliseconds === undefined) return work(call);
  const end = performance.now() + milliseconds;
  const working = work(call);
  return new Promise((resolve, reject) => {
    const expire = (): void => {
      const error = new SandboxError('timeout', action, `${action} timed out after ${milliseconds} ms.`);
      reject(error);
      Call.abort(call, error);
    };
    const timer = setTimeout(expire, Math.max(1, Math.ceil(end - performance.now())));
    working.then(
      (result) => {
        // A handler that kept the thread busy gave the timer no chance.
        if (performance.now() > end) expire();
        else resolve(result);
        clearTimeout(timer);
      },
      (error: Error) => {
        clearTimeout(timer);
        reject(error);
      },
    );
  });
}
