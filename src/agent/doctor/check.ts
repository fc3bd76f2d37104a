import { asFailure } from '../../base/errors.js';

export interface Check {
  name:
    | 'configuration'
    | 'level'
    | 'state'
    | 'git'
    | 'docker'
    | 'openshell'
    | 'gateway'
    | 'embedded'
    | 'landlock'
    | 'proxy';
  status: 'ok' | 'warning' | 'failed' | 'skipped';
  detail: string;
  /** Set unless the status is `ok`. */
  fix?: string;
}

export function failed(name: Check['name'], error: unknown): Check {
  const { message, hint = 'Mend this, and run `b2c agent doctor` again.' } = asFailure(error);
  return { name, status: 'failed', detail: message, fix: hint };
}

/** Passes with the detail that `look` gives, or fails with its error. */
export async function check(name: Check['name'], look: () => Promise<string> | string): Promise<Check> {
  try {
    return { name, status: 'ok', detail: await look() };
  } catch (error) {
    return failed(name, error);
  }
}
