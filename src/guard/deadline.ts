import { performance } from 'node:perf_hooks';
import { SandboxError } from './error.js';

/** Node makes a controller's signal on first use, which costs more than all the checks. */
export class Call {
  readonly #controller: AbortController;

  constructor(controller: AbortController) {
    this.#controller = controller;
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }
}

/** Rejects, and aborts the work's signal, when the time is up. */
export function withDeadline(
  action: string,
  milliseconds: number | undefined,
  work: (call: Call) => Promise<unknown>,
): Promise<unknown> {
  const controller = new AbortController();
  const call = new Call(controller);
  if (milliseconds === undefined) return work(call);
  return new Promise((resolve, reject) => {
    const expire = (): void => {
      const error = new SandboxError('timeout', action, `${action} timed out after ${milliseconds} ms.`);
      reject(error);
      controller.abort(error);
    };
    const start = performance.now();
    const timer = setTimeout(expire, milliseconds);
    work(call)
      .finally(() => clearTimeout(timer))
      // A handler that kept the thread busy gave the timer no chance.
      .then((result) => (performance.now() - start > milliseconds ? expire() : resolve(result)), reject);
  });
}
