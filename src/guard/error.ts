/** Why a guarded call gave no result. For a handler that threw, `cause` is what it threw. */
export class SandboxError extends Error {
  override readonly name = 'SandboxError';

  constructor(
    readonly outcome: 'denied' | 'error' | 'timeout',
    readonly action: string,
    message: string,
    options?: { cause?: unknown },
  ) {
    super(message, options);
  }
}
