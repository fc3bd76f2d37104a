// The server's side of the relay: which requests it still owes an answer, and whether it behaves.
import { randomUUID } from 'node:crypto';
import type { JsonObject } from '../../base/json.js';
import { type Id, envelopeOf, parseLine } from './messages.js';

const LIMITS = {
  /** How long a request may go unanswered after a line that looks like a damaged answer to it. */
  damagedPatienceMs: 5000,
  /** How long a server that has printed nothing but junk has to show that it speaks the protocol. */
  startPatienceMs: 30_000,
  /** How long the relay waits for the answer to a request of its own. */
  ownPatienceMs: 10_000,
  /** Lines in a row, junk or messages, that answer nothing, within a minute. */
  unasked: 100_000,
};

export interface Waiter {
  /** A request that is meant to stay open. */
  lasting?: boolean;
  /** The task that the request is about. */
  taskId?: unknown;
  answer(response: JsonObject, line: string): void;
  /** `silent` means that the client has lost interest. */
  fail(reason: string, silent?: boolean): void;
}

export class Upstream {
  readonly #waiting = new Map<Id, Waiter>();
  #junkLines = 0;
  #unasked = { count: 0, since: 0 };
  hasSpoken = false;
  /** Why no more answers will come. */
  gone: string | undefined;

  constructor(
    readonly name: string,
    readonly send: (line: string) => void,
    readonly giveUp: (reason: string) => void,
    readonly warn: (message: string) => void,
  ) {}

  get isOwing(): boolean {
    return [...this.#waiting.values()].some(({ lasting }) => !lasting);
  }

  has(id: Id): boolean {
    return this.#waiting.has(id);
  }

  expect(id: Id, waiter: Waiter): void {
    if (this.gone) return waiter.fail(this.gone);
    this.#waiting.set(id, waiter);
  }

  /** Stops waiting, so that a late answer is dropped. */
  take(id: Id): Waiter | undefined {
    const waiter = this.#waiting.get(id);
    this.#waiting.delete(id);
    return waiter;
  }

  /** A request of the relay's own, in the era of the client's request `like`. Gives `{}` if no answer comes. */
  ask(method: string, params: JsonObject, like: JsonObject): Promise<JsonObject> {
    const id = randomUUID();
    return new Promise((resolve) => {
      this.expect(id, { answer: resolve, fail: () => resolve({}) });
      this.send(
        JSON.stringify({ jsonrpc: '2.0', id, method, params: { ...params, _meta: envelopeOf(like) } }),
      );
      setTimeout(() => this.take(id)?.fail('late'), LIMITS.ownPatienceMs).unref();
    });
  }

  cancel(requestId: Id, reason: string): void {
    this.send(
      JSON.stringify({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId, reason } }),
    );
  }

  failTask(taskId: string, reason: string): void {
    for (const [id, waiter] of this.#waiting) if (waiter.taskId === taskId) this.take(id)?.fail(reason);
  }

  /** Counts a well-formed message. */
  heard(wasAwaited: boolean): void {
    this.hasSpoken = true;
    this.#junkLines = 0;
    this.#count(wasAwaited);
  }

  /** A banner or a stray log line is dropped, and changes nothing. A damaged answer must not leave the client waiting. */
  junk(line: string): void {
    const problem = `${this.name} printed something that is not JSON-RPC, and gave no answer.`;
    if (++this.#junkLines <= 3) {
      this.warn(
        `${this.name} printed a line that is not JSON-RPC, and it was dropped: ${line.slice(0, 200)}`,
      );
    }
    if (this.#junkLines === 1 && !this.hasSpoken)
      setTimeout(
        () => !this.hasSpoken && this.isOwing && this.giveUp(problem),
        LIMITS.startPatienceMs,
      ).unref();
    const id = this.#damagedAnswerTo(line);
    const waiter = id === undefined ? undefined : this.#waiting.get(id);
    if (id !== undefined && waiter) {
      const fail = (): unknown => this.#waiting.get(id) === waiter && this.take(id)?.fail(problem);
      setTimeout(fail, LIMITS.damagedPatienceMs).unref();
    }
    this.#count(false);
  }

  /** Fails what is waiting, and whatever is asked from now on. */
  close(reason: string): void {
    this.gone ??= reason;
    for (const id of [...this.#waiting.keys()]) this.take(id)?.fail(this.gone);
  }

  /** JSON that is cut short answers the request that it names, or else the only one that there is. */
  #damagedAnswerTo(line: string): Id | undefined {
    // A log line may be a whole object that is not quite JSON, or quote the start of a request.
    const isLogLine =
      (line.endsWith('}') && !line.includes('"jsonrpc"')) || /^[^[]{0,80}"method":/.test(line);
    if (!line.startsWith('{"') || isLogLine || parseLine(line) !== undefined) return undefined;
    const named = /"id":\s*(\d+|"[^"\\]*")/.exec(line)?.[1];
    if (named) return parseLine(named) as Id;
    return this.#waiting.size === 1 ? [...this.#waiting.keys()][0] : undefined;
  }

  #count(wasAwaited: boolean): void {
    const now = performance.now();
    if (wasAwaited || now - this.#unasked.since > 60_000) this.#unasked = { count: 0, since: now };
    else if (++this.#unasked.count > LIMITS.unasked) {
      this.giveUp(
        `${this.name} flooded its output with more than ${LIMITS.unasked} lines that answer nothing.`,
      );
    }
  }
}
