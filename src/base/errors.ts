export const EXIT = { ok: 0, failed: 1, usage: 2, verdict: 3, interrupted: 130 } as const;

/** An error written for the user: what went wrong, and in `hint` what to do about it. Neither holds a secret. */
export class Failure extends Error {
  readonly exitCode: number = EXIT.failed;

  constructor(
    message: string,
    readonly hint?: string,
  ) {
    super(message);
  }
}

/** Bad flags or configuration. */
export class UsageError extends Failure {
  override readonly exitCode: number = EXIT.usage;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function asFailure(error: unknown): Failure {
  return error instanceof Failure ? error : new Failure(messageOf(error));
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

/** The result, or the error in its place. */
export function attempt<T>(work: () => T): T | Failure {
  try {
    return work();
  } catch (error) {
    return asFailure(error);
  }
}

/** The result, or `undefined` where the reason for an error makes no difference. */
export function unlessThrown<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
