// The one way that a call takes, from `SandboxContext` and from the MCP relay alike:
// policy, validation, handler, audit entry.
import { performance } from 'node:perf_hooks';
import type { AuditEvent } from '../audit/entry.js';
import { actionMatcher } from '../audit/read/glob.js';
import { messageOf } from '../base/errors.js';
import { isObject } from '../base/json.js';
import { truncate } from '../base/text.js';
import { type Call, withDeadline } from './deadline.js';
import { SandboxError } from './error.js';
import { staysWithin } from './paths.js';
import type { Rules } from './policy.js';
import { redactMessage, redactParams } from './redact.js';
import { type Params, type Schema, describeIssues } from './validator.js';

export interface Action {
  /** Absent for an action that nobody registered. */
  handler?: (params: Params, call: Call) => unknown;
  readOnly?: boolean;
  paths?: readonly string[];
  validator?: Schema;
  /** Why the caller has refused the call already. It is audited like any other denial. */
  refusal?: string;
  /** The call continues one that was admitted before, so it spends no budget. */
  isRepeat?: boolean;
  /** The handler works elsewhere and leaves the parameters alone, so they can be redacted while it works. */
  isRemote?: boolean;
}

/** Thrown by a handler that was stopped by a sandbox around it. The call then counts as denied. */
export class Refused extends Error {}

/** Stores an entry. A promise means that it is not stored yet, and may fail. */
export type Recorder = (event: AuditEvent) => Promise<void> | undefined;

function denial(action: string, reason: string): SandboxError {
  return new SandboxError('denied', action, `${action} was denied: ${reason}.`);
}

export class Pipeline {
  successes = 0;
  #admitted = 0;
  #logProblem: string | undefined;
  readonly #allowed: ((action: string) => boolean)[] | undefined;
  readonly #denied: ((action: string) => boolean)[];

  constructor(
    readonly rules: Rules,
    readonly author: { source: string; actor: string },
    readonly record: Recorder,
  ) {
    this.#allowed = rules.allowed?.map(actionMatcher);
    this.#denied = rules.denied.map(actionMatcher);
  }

  /** Why the policy refuses this action, whatever its parameters. */
  refusal(name: string, readOnly = false): string | undefined {
    const rule = this.#denied.findIndex((matches) => matches(name));
    if (rule >= 0) return `it matches the denied action "${this.rules.denied[rule]}"`;
    if (this.#allowed?.some((matches) => matches(name)) === false) return 'it is not an allowed action';
    return this.rules.readOnly && !readOnly ? 'only read-only actions are allowed' : undefined;
  }

  isPathAllowed(path: unknown): boolean {
    const { folders } = this.rules;
    return folders === undefined || (typeof path === 'string' && staysWithin(path, folders));
  }

  #arePathsAllowed(value: unknown): boolean {
    return Array.isArray(value) ? value.every((path) => this.isPathAllowed(path)) : this.isPathAllowed(value);
  }

  /** Rejects with a `SandboxError`, and with nothing else. */
  async run(name: string, params: unknown, action: Action): Promise<unknown> {
    const timestamp_ms = Date.now();
    const start = performance.now();
    const { source, actor } = this.author;
    const redacted = action.isRemote ? undefined : redactParams(params);
    const attempt = this.#attempt(name, params, action);
    const { json, secrets } = redacted ?? redactParams(params);
    let result: unknown;
    let failure: SandboxError | undefined;
    try {
      result = await attempt;
    } catch (cause) {
      failure = cause instanceof SandboxError ? cause : failed(name, cause);
    }
    const stored = this.record({
      timestamp_ms,
      source,
      actor,
      action: truncate(name, 256),
      params_json: json,
      duration_ms: Math.round(performance.now() - start),
      outcome: failure?.outcome ?? 'success',
      outcome_detail: failure ? redactMessage(failure.message, secrets) : null,
    });
    try {
      if (stored) await stored;
      this.#logProblem = undefined;
    } catch (cause) {
      this.#logProblem = messageOf(cause);
      const message = `${name} ran, but could not be audited: ${this.#logProblem}`;
      failure ??= new SandboxError('error', name, message, { cause });
    }
    if (failure) throw failure;
    this.successes++;
    return result;
  }

  /** Nothing waits between the last check and the handler, so neither the budget nor the parameters can change. */
  async #attempt(name: string, params: unknown, action: Action): Promise<unknown> {
    const { handler, paths = [], validator } = action;
    const refusal = action.refusal ?? this.refusal(name, action.readOnly);
    if (refusal) throw denial(name, refusal);
    if (this.#logProblem) throw denial(name, `the last call could not be audited (${this.#logProblem})`);
    if (!handler) throw failed(name, 'no handler is registered for it.');
    if (!isObject(params)) throw denial(name, 'the parameters must be an object');

    const validation = validator?.['~standard'].validate(params) ?? { value: params };
    const checked = validation instanceof Promise ? await validation : validation;
    if (checked.issues) throw denial(name, describeIssues(checked.issues));
    const value = checked.value as Params;
    const stray = paths.find((field) => !this.#arePathsAllowed(value[field] ?? []));
    if (stray !== undefined) throw denial(name, `${stray} is outside the allowed paths`);

    const { maxActions = Infinity, timeoutMs } = this.rules;
    if (!action.isRepeat) {
      if (this.#admitted >= maxActions) throw denial(name, `the budget of actions (${maxActions}) is spent`);
      this.#admitted++;
    }
    return await withDeadline(name, timeoutMs, async (call) => {
      try {
        return await handler(value, call);
      } catch (cause) {
        if (cause instanceof Refused) throw new SandboxError('denied', name, cause.message);
        // Even a denial by another context is, for this call, an error.
        throw failed(name, cause);
      }
    });
  }
}

function failed(action: string, cause: unknown): SandboxError {
  return new SandboxError('error', action, `${action} failed: ${messageOf(cause)}`, { cause });
}
