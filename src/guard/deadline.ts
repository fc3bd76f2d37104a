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
export async function withDeadline(
  action: string,
  milliseconds: number | undefined,
  work: (call: Call) => Promise<unknown>,
): Promise<unknown> {
  const controller = new AbortController();
  const call = new Call(controller);
  if (milliseconds === undefined) return work(call);
  const expire = (): SandboxError => {
    const error = new SandboxError('timeout', action, `${action} timed out after ${milliseconds} ms.`);
    controller.abort(error);
    return error;
  };
  const start = performance.now();
  let timer: NodeJS.Timeout | undefined;
  try {
    const result = await new Promise((resolve, reject) => {
      timer = setTimeout(() => reject(expire()), milliseconds);
      work(call).then(resolve, reject);
    });
    // A handler that kept the thread busy gave the timer no chance.
    if (performance.now() - start > milliseconds) throw expire();
    return result;
  } finally {
    clearTimeout(timer);
  }
}
