// The server's side of the relay: which requests it still owes an answer, and whether it behaves.
import type { JsonObject } from '../../base/json.js';
import type { Id } from './messages.js';

const LIMITS = {
  /** How long a server that printed junk has to show that the junk was not its answer. */
  junkPatienceMs: 5000,
  junkLines: 1000,
  /** Messages that answer nothing, in a row and within a minute. */
  unasked: 100_000,
};

export interface Waiter {
  /** A request that is meant to stay open. */
  lasting?: boolean;
  answer(response: JsonObject, line: string): void;
  /** `silent` means that the client has lost interest. */
  fail(reason: string, silent?: boolean): void;
}

export class Upstream {
  readonly #waiting = new Map<Id, Waiter>();
  #junkLines = 0;
  #hasSpoken = false;
  #unasked = { count: 0, since: 0 };
  #gone: string | undefined;

  constructor(
    readonly name: string,
    readonly giveUp: (reason: string) => void,
    readonly warn: (message: string) => void,
  ) {}

  get isOwing(): boolean {
    return [...this.#waiting.values()].some(({ lasting }) => !lasting);
  }

  get hasSpoken(): boolean {
    return this.#hasSpoken;
  }

  has(id: Id): boolean {
    return this.#waiting.has(id);
  }

  expect(id: Id, waiter: Waiter): void {
    if (this.#gone) return waiter.fail(this.#gone);
    this.#waiting.set(id, waiter);
    if (this.#junkLines > 0 && !this.#hasSpoken) this.#doubt([id]);
  }

  /** Stops waiting, so that a late answer is dropped. */
  take(id: Id): Waiter | undefined {
    const waiter = this.#waiting.get(id);
    this.#waiting.delete(id);
    return waiter;
  }

  /** Counts a well-formed message. */
  heard(wasAwaited: boolean): void {
    this.#hasSpoken = true;
    this.#junkLines = 0;
    const now = performance.now();
    if (wasAwaited || now - this.#unasked.since > 60_000) this.#unasked = { count: 0, since: now };
    else if (++this.#unasked.count > LIMITS.unasked) {
      this.giveUp(`${this.name} flooded its output with more than ${LIMITS.unasked} messages.`);
    }
  }

  /** A banner or a stray log line is dropped; junk in place of an answer must not leave the client waiting. */
  junk(line: string): void {
    if (++this.#junkLines <= 3) {
      this.warn(
        `${this.name} printed a line that is not JSON-RPC, and it was dropped: ${line.slice(0, 200)}`,
      );
    }
    if (this.#junkLines <= LIMITS.junkLines) return this.#doubt([...this.#waiting.keys()]);
    this.giveUp(`${this.name} flooded its output with lines that are not JSON-RPC.`);
  }

  /** Fails what is waiting, and whatever is asked from now on. */
  close(reason: string): void {
    this.#gone ??= reason;
    for (const id of [...this.#waiting.keys()]) this.take(id)?.fail(this.#gone);
  }

  #doubt(ids: Id[]): void {
    const doubted = ids.map((id) => ({ id, waiter: this.#waiting.get(id) }));
    setTimeout(() => {
      for (const { id, waiter } of doubted) {
        if (waiter?.lasting || this.#waiting.get(id) !== waiter) continue;
        this.take(id)?.fail(`${this.name} printed something that is not JSON-RPC, and gave no answer.`);
      }
    }, LIMITS.junkPatienceMs).unref();
  }
}
