import { resolve } from 'node:path';
import { actionMatcher } from '../audit/read/glob.js';
import { realLocation } from './paths.js';

/** What a policy says, as data. An absent list or limit restricts nothing. */
export interface Rules {
  readonly allowed?: readonly string[];
  readonly denied: readonly string[];
  readonly folders?: readonly string[];
  readonly timeoutMs?: number;
  readonly maxActions?: number;
  readonly readOnly: boolean;
}

/** The longest delay that a timer can hold. */
export const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/** A string where a list belongs would be taken letter by letter, and so match nothing. */
export function stringList(list: readonly string[], method: string): string[] {
  const given: unknown = list;
  if (Array.isArray(given) && given.every((item) => typeof item === 'string' && item !== ''))
    return [...list];
  throw new TypeError(`${method} takes an array of strings that are not empty.`);
}

function wholeNumber(value: number, min: number, max: number, method: string): number {
  if (Number.isInteger(value) && value >= min && value <= max) return value;
  throw new RangeError(`${method} takes a whole number from ${min} to ${max}, not ${String(value)}.`);
}

function realFolder(path: string): string {
  const real = realLocation(resolve(path));
  if (real === undefined) throw new Error(`allowPaths cannot tell where ${path} leads.`);
  return real;
}

/** A warning for each allowed pattern that a denied one covers in full, as it does if it matches its very text. */
export function shadowedAllows({ allowed = [], denied }: Rules): string[] {
  return allowed.flatMap((allow) => {
    const deny = denied.find((pattern) => actionMatcher(pattern)(allow));
    return deny === undefined
      ? []
      : `"${allow}" in allowActions can never apply: "${deny}" in denyActions covers it, and deny wins.`;
  });
}

/** The policy's rules as they are now; later changes to the policy leave them alone. */
export let rulesOf: (policy: SandboxPolicy) => Rules;

/** What a `SandboxContext` admits. A new policy admits everything. */
export class SandboxPolicy {
  #rules: Rules = { denied: [], readOnly: false };

  static {
    rulesOf = (policy) => policy.#rules;
  }

  #set(change: Partial<Rules>): this {
    this.#rules = { ...this.#rules, ...change };
    return this;
  }

  /** Admits only these actions, in place of any earlier list. `*` stands for any characters. */
  allowActions(patterns: readonly string[]): this {
    return this.#set({ allowed: stringList(patterns, 'allowActions') });
  }

  /** Adds actions to refuse, whatever `allowActions` says. */
  denyActions(patterns: readonly string[]): this {
    return this.#set({ denied: [...this.#rules.denied, ...stringList(patterns, 'denyActions')] });
  }

  /** Adds folders or files that path parameters may name. They are resolved now, links included. */
  allowPaths(paths: readonly string[]): this {
    const added = stringList(paths, 'allowPaths').map(realFolder);
    return this.#set({ folders: [...(this.#rules.folders ?? []), ...added] });
  }

  /** A call that takes longer is rejected, and its signal aborted. */
  setTimeoutMs(milliseconds: number): this {
    return this.#set({ timeoutMs: wholeNumber(milliseconds, 1, MAX_TIMEOUT_MS, 'setTimeoutMs') });
  }

  /** How many calls may reach a handler, whether or not they then succeed. */
  setMaxActions(limit: number): this {
    return this.#set({ maxActions: wholeNumber(limit, 0, Number.MAX_SAFE_INTEGER, 'setMaxActions') });
  }

  /** Refuses every action that is not registered as read-only. */
  setReadOnly(readOnly = true): this {
    if (typeof readOnly !== 'boolean') throw new TypeError('setReadOnly takes true or false.');
    return this.#set({ readOnly });
  }

  get isReadOnly(): boolean {
    return this.#rules.readOnly;
  }
}
