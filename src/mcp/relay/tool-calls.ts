// Takes each `tools/call` through the guard. The guard's handler is the server.
import { messageOf } from '../../base/errors.js';
import type { JsonObject } from '../../base/json.js';
import { SandboxError } from '../../guard/error.js';
import { Refused } from '../../guard/pipeline.js';
import {
  CODES,
  type Id,
  errorReply,
  failureIn,
  lookalikeKey,
  paramsOf,
  toolErrorReply,
  withNote,
} from './messages.js';
import { OpenQuestions } from './questions.js';
import { type Tasks, taskIn } from './tasks.js';
import type { ToolList } from './tool-list.js';
import type { Upstream } from './upstream.js';

export interface CallOptions {
  toClient(line: string): void;
  /** Gives a promise if the sandbox is not ready for a call. */
  beforeCall(): Promise<unknown> | undefined;
  /** Lets the audit log get ready while the server works. */
  expectEntry(): void;
  /** Says which grant is missing, if a tool's failure shows that the sandbox refused it a file. */
  explain(failure: string, args: unknown): string | undefined;
}

/** How the wait for the server ended. Without `line`, the client has lost interest. */
interface Answer {
  line?: string;
  response: JsonObject;
  failure?: string;
}

export class ToolCalls {
  readonly #running = new Set<Promise<unknown>>();
  readonly #questions = new OpenQuestions();

  constructor(
    readonly tools: ToolList,
    readonly tasks: Tasks,
    readonly upstream: Upstream,
    readonly options: CallOptions,
  ) {}

  /** Resolves once every call so far is audited and answered. */
  async settled(): Promise<void> {
    await Promise.all(this.#running);
  }

  /** Audits a call that the relay refuses for its form. */
  refuse(request: JsonObject, refusal: string): void {
    const { name, arguments: params = {} } = paramsOf(request);
    const action = typeof name === 'string' && name ? name : 'tools/call';
    this.#track(this.tools.pipeline.run(action, params, { refusal }).catch(() => undefined));
  }

  call(id: Id, request: JsonObject, line: string): void {
    const params = paramsOf(request);
    const { name } = params;
    if (typeof name === 'string' && name && !lookalikeKey(params, ['name', 'arguments'])) {
      return this.#track(this.#guarded(id, name, request, line));
    }
    const problem = 'a tool call needs one name, and at most one set of arguments';
    this.refuse(request, problem);
    this.options.toClient(errorReply(id, CODES.params, `Invalid params: ${problem}.`));
  }

  #track(work: Promise<unknown>): void {
    this.#running.add(work);
    void work.finally(() => this.#running.delete(work));
  }

  #answerTo(id: Id): Promise<Answer> {
    return new Promise((resolve) => {
      this.upstream.expect(id, {
        answer: (response, line) => resolve({ line, response, failure: failureIn(response) }),
        fail: (failure, silent) =>
          resolve({
            line: silent ? undefined : errorReply(id, CODES.internal, failure),
            response: {},
            failure,
          }),
      });
    });
  }

  async #guarded(id: Id, name: string, request: JsonObject, line: string): Promise<void> {
    const { tools, tasks, upstream, options } = this;
    const params = paramsOf(request);
    const { timeoutMs } = tools.guard.rules;
    // The id is taken at once, so that the call can be cancelled while it waits for the list of tools.
    const answered = this.#answerTo(id);
    const listed = tools.prepareFor(name, request);
    if (listed) await Promise.race([listed, answered]);
    const readying = options.beforeCall();
    if (readying) await readying;

    let answer: Answer | undefined;
    let taskId: string | undefined;
    const handler = async (): Promise<void> => {
      if (upstream.has(id)) upstream.send(line);
      options.expectEntry();
      answer = await answered;
      this.#questions.note(params, answer.response);
      let { failure } = answer;
      taskId = timeoutMs === undefined ? undefined : taskIn(answer.response);
      if (taskId !== undefined && timeoutMs !== undefined) {
        if (answer.line) options.toClient(answer.line);
        failure = await tasks.follow(taskId, request, timeoutMs);
      }
      if (failure === undefined) return;
      const missing = options.explain(failure, params.arguments);
      if (missing) answer.line = withNote(answer.response, missing) ?? answer.line;
      throw missing ? new Refused(`${missing} The server said: ${failure}`) : new Error(failure);
    };
    let reply: string | undefined;
    try {
      const { paths, validator } = tools.guard.tool(name);
      await tools.pipeline.run(name, params.arguments ?? {}, {
        paths,
        validator,
        readOnly: tools.isReadOnly(name),
        refusal: tools.withheld(name),
        isRepeat: this.#questions.take(params),
        isRemote: true,
        handler,
      });
      reply = answer?.line;
    } catch (error) {
      const isLate = error instanceof SandboxError && error.outcome === 'timeout';
      if (isLate && taskId !== undefined) tasks.expire(taskId, request, error.message);
      const isOpen = answer === undefined && upstream.take(id) !== undefined;
      if (isLate && isOpen) upstream.cancel(id, 'The call timed out.');
      // The server's own errors pass as they are.
      reply = answer?.failure === undefined ? toolErrorReply(request, messageOf(error)) : answer.line;
    }
    if (reply !== undefined && taskId === undefined) options.toClient(reply);
  }
}
