import type { AuditEvent } from '../audit/entry.js';
import type { ChainedLog } from '../audit/log.js';
import { messageOf } from '../base/errors.js';
import { AuditLog, type GuardEntry } from './audit-log.js';
import { SandboxError } from './error.js';
import { type Action, Pipeline } from './pipeline.js';
import { SandboxPolicy, rulesOf, shadowedAllows, stringList } from './policy.js';
import type { Params, Schema } from './validator.js';

export interface ActionOptions<P = Params> {
  /** An action mutates unless this is true. */
  readOnly?: boolean;
  /** The parameters that hold a path, or an array of paths. */
  paths?: readonly string[];
  /** An `InputValidator` or a zod schema. The handler gets what the schema gives. */
  validator?: Schema<P>;
}

/** How many entries stay in memory; past that the oldest tenth goes. A lasting log has them all on disk. */
const KEPT = { alone: 1_000_000, besideDisk: 10_000 };

/** Runs registered actions under a policy, and audits every call. Contexts share nothing. */
export class SandboxContext {
  readonly #entries: GuardEntry[] = [];
  readonly #actions = new Map<string, Action>();
  readonly #listeners = new Set<(entry: GuardEntry) => unknown>();
  readonly #pipeline: Pipeline;
  readonly #logName: string | undefined;
  #log: ChainedLog | undefined;
  #seq = 0;
  readonly auditLog: AuditLog = new AuditLog(this.#entries);

  /** Takes the policy as it is now. With `log`, entries also go to the lasting chained log of that name. */
  constructor(policy: SandboxPolicy = new SandboxPolicy(), options: { log?: string } = {}) {
    this.#logName = options.log;
    for (const warning of shadowedAllows(rulesOf(policy))) process.emitWarning(warning);
    const author = { source: 'guard', actor: 'unknown' };
    this.#pipeline = new Pipeline(rulesOf(policy), author, (event) => this.#record(event));
  }

  /** Who makes the calls from now on. The budget stays as it is. */
  setActor(actor: string): this {
    this.#pipeline.author.actor = actor;
    return this;
  }

  register<P = Params>(
    action: string,
    handler: (params: P, call: { readonly signal: AbortSignal }) => unknown,
    { readOnly, paths = [], validator }: ActionOptions<P> = {},
  ): this {
    if (this.#actions.has(action)) throw new Error(`The action ${action} is registered already.`);
    if (typeof handler !== 'function') throw new TypeError(`The handler of ${action} must be a function.`);
    if (validator && !validator['~standard']) {
      throw new TypeError(`The validator of ${action} must be an InputValidator or a zod schema.`);
    }
    this.#actions.set(action, {
      handler: handler as Action['handler'],
      readOnly: readOnly === true,
      paths: stringList(paths, 'paths'),
      validator,
    });
    return this;
  }

  /** Gives the handler's result, or rejects with a `SandboxError`. */
  execute(action: string, params: object = {}): Promise<unknown> {
    return this.#run(action, params, this.#actions.get(action) ?? {});
  }

  /** `execute`, with the parameters and the result as JSON text. */
  async executeJson(action: string, json = '{}'): Promise<string> {
    const registered = this.#actions.get(action) ?? {};
    let params: unknown;
    try {
      params = JSON.parse(json);
    } catch {
      await this.#run(action, null, { refusal: 'the parameters are not valid JSON' });
    }
    const { handler } = registered;
    // A result that cannot be written as JSON fails inside the call, so that its entry says so.
    const asJson: Action['handler'] =
      handler && (async (...args) => JSON.stringify(await handler(...args)) ?? 'null');
    return (await this.#run(action, params, { ...registered, handler: asJson })) as string;
  }

  /** Whether the lists of actions and read-only mode admit it. Budget and parameters are not looked at. */
  isAllowed(action: string): boolean {
    return this.#pipeline.refusal(action, this.#actions.get(action)?.readOnly) === undefined;
  }

  isPathAllowed(path: string): boolean {
    return this.#pipeline.isPathAllowed(path);
  }

  /** How many calls succeeded. */
  get actionCount(): number {
    return this.#pipeline.successes;
  }

  /** Calls the listener with the entry of each denial, until the returned function is called. */
  onDenied(listener: (entry: GuardEntry) => unknown): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Waits until the lasting log is safe on disk. */
  async close(): Promise<void> {
    await this.#log?.close();
  }

  #run(name: string, params: unknown, action: Action): Promise<unknown> {
    const run = (): Promise<unknown> => this.#pipeline.run(String(name), params, action);
    return this.#logName === undefined || this.#log ? run() : this.#open(this.#logName, name).then(run);
  }

  async #open(logName: string, action: string): Promise<void> {
    try {
      const log = await (await import('../audit/log.js')).openLog(logName);
      this.#log ??= log;
    } catch (cause) {
      throw new SandboxError('error', action, `${action} was not run: ${messageOf(cause)}`, { cause });
    }
  }

  #record(event: AuditEvent): Promise<void> | undefined {
    const entry: GuardEntry = Object.freeze({ v: 1, seq: ++this.#seq, ...event, mac: null });
    const kept = this.#log ? KEPT.besideDisk : KEPT.alone;
    if (this.#entries.push(entry) > kept) this.#entries.splice(0, kept / 10);
    if (entry.outcome === 'denied') for (const listener of this.#listeners) void alert(listener, entry);
    return this.#log?.append(event);
  }
}

/** A listener that fails changes nothing about the call. */
async function alert(listener: (entry: GuardEntry) => unknown, entry: GuardEntry): Promise<void> {
  try {
    await listener(entry);
  } catch (error) {
    process.emitWarning(`A listener for denials failed: ${messageOf(error)}`);
  }
}
