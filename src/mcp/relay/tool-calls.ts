// Takes each `tools/call` through the guard. The guard's handler is the server.
import { randomUUID } from 'node:crypto';
import { messageOf } from '../../base/errors.js';
import { SandboxError } from '../../guard/error.js';
import { type JsonObject, isObject } from '../../base/json.js';
import {
  CODES,
  type Id,
  envelopeOf,
  errorReply,
  failureIn,
  lookalikeKey,
  paramsOf,
  toolErrorReply,
} from './messages.js';
import type { ToolList } from './tool-list.js';
import type { Upstream } from './upstream.js';

export interface Wires {
  toClient(line: string): void;
  toServer(line: string): void;
}

const MAX_PAGES = 100;
const HINT_PATIENCE_MS = 10_000;

export class ToolCalls {
  readonly #running = new Set<Promise<unknown>>();

  constructor(
    readonly tools: ToolList,
    readonly upstream: Upstream,
    readonly wires: Wires,
  ) {}

  /** Resolves once every call so far is audited and answered. */
  async settled(): Promise<void> {
    await Promise.all(this.#running);
  }

  /** Audits a call that the relay refuses for its form. */
  refuse(request: JsonObject, malformed: string): void {
    const { name, arguments: params = {} } = paramsOf(request);
    const action = typeof name === 'string' && name ? name : 'tools/call';
    this.#track(this.tools.pipeline.run(action, params, { malformed }).catch(() => undefined));
  }

  call(id: Id, request: JsonObject, line: string): void {
    const params = paramsOf(request);
    const { name } = params;
    if (typeof name === 'string' && name && !lookalikeKey(params, ['name', 'arguments'])) {
      return this.#track(this.#guarded(id, name, request, line));
    }
    const problem = 'a tool call needs one name, and at most one set of arguments';
    this.refuse(request, problem);
    this.wires.toClient(errorReply(id, CODES.params, `Invalid params: ${problem}.`));
  }

  #track(work: Promise<unknown>): void {
    this.#running.add(work);
    void work.finally(() => this.#running.delete(work));
  }

  async #guarded(id: Id, name: string, request: JsonObject, line: string): Promise<void> {
    const { tools, upstream, wires } = this;
    let reply: string | undefined;
    let silent = false;
    // The id is taken at once, so that the call can be cancelled while it waits for hints.
    const ended = new Promise<string | undefined>((resolve) => {
      upstream.expect(id, {
        answer(response, answer) {
          reply = answer;
          resolve(failureIn(response));
        },
        fail(reason, cancelled = false) {
          reply = errorReply(id, CODES.internal, reason);
          silent = cancelled;
          resolve(reason);
        },
      });
    });
    if (tools.lacksHint(name)) await Promise.race([this.#fetchHints(request), ended]);

    let failure: string | undefined;
    const handler = async (): Promise<void> => {
      if (reply === undefined) wires.toServer(line);
      failure = await ended;
      if (failure !== undefined) throw new Error(failure);
    };
    try {
      const action = { ...tools.guard.tool(name), readOnly: tools.isReadOnly(name), handler };
      await tools.pipeline.run(name, paramsOf(request).arguments ?? {}, action);
    } catch (error) {
      const isOpen = reply === undefined && upstream.take(id) !== undefined;
      if (isOpen && error instanceof SandboxError && error.outcome === 'timeout') this.#cancel(id);
      // The server's own errors pass as they are.
      if (failure === undefined) reply = toolErrorReply(request, messageOf(error));
    }
    if (!silent && reply !== undefined) wires.toClient(reply);
  }

  #cancel(requestId: Id): void {
    const params = { requestId, reason: 'The call timed out.' };
    this.wires.toServer(JSON.stringify({ jsonrpc: '2.0', method: 'notifications/cancelled', params }));
  }

  /** A client need not list the tools before it calls one. A tool whose hint we cannot get counts as mutating. */
  async #fetchHints(call: JsonObject): Promise<void> {
    let cursor: unknown;
    for (let page = 0; page < MAX_PAGES && (page === 0 || typeof cursor === 'string'); page++) {
      const id = randomUUID();
      const params = { cursor, _meta: envelopeOf(call) };
      const response = await new Promise<JsonObject>((resolve) => {
        this.upstream.expect(id, { answer: resolve, fail: () => resolve({}) });
        this.wires.toServer(JSON.stringify({ jsonrpc: '2.0', id, method: 'tools/list', params }));
        setTimeout(() => this.upstream.take(id)?.fail('late'), HINT_PATIENCE_MS).unref();
      });
      this.tools.filter(response);
      cursor = isObject(response.result) ? response.result.nextCursor : undefined;
    }
  }
}
