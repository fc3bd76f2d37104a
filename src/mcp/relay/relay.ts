// Stands between an MCP client and a server, a line at a time. It keeps no state of the handshake,
// so it treats both eras of the protocol alike, and the first message like any other.
import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Pipeline, type Recorder } from '../../guard/pipeline.js';
import { type JsonObject, isObject } from '../../base/json.js';
import type { PinWatch } from '../pins/watch.js';
import type { Guard } from '../request/guard-file.js';
import {
  CODES,
  type Id,
  envelopeOf,
  errorReply,
  faithfulLine,
  isId,
  isMessage,
  lookalikeKey,
  paramsOf,
  parseLine,
  splitStray,
} from './messages.js';
import { Tasks } from './tasks.js';
import { type CallOptions, ToolCalls } from './tool-calls.js';
import { ToolList } from './tool-list.js';
import { Upstream } from './upstream.js';

export interface RelayOptions extends CallOptions {
  toServer: (line: string) => void;
  name: string;
  guard: Guard;
  pins: PinWatch;
  record: Recorder;
  /** The granted folders, which are the only roots that the server hears of. */
  folders: readonly string[];
  warn: (message: string) => void;
  /** The server is beyond use and must be stopped. */
  giveUp: (reason: string) => void;
}

export class Relay {
  readonly upstream: Upstream;
  readonly #wires: Pick<RelayOptions, 'toClient' | 'toServer'>;
  readonly #tasks: Tasks;
  readonly #tools: ToolList;
  readonly #calls: ToolCalls;
  readonly #roots: { roots: { uri: string; name: string }[] };

  constructor(options: RelayOptions) {
    const { name, guard, pins, record, folders, toServer, warn, giveUp } = options;
    const pipeline = new Pipeline(guard.rules, { source: 'mcp', actor: 'unknown' }, record);
    this.#wires = options;
    this.upstream = new Upstream(name, toServer, giveUp, warn);
    this.#tasks = new Tasks(this.upstream);
    this.#tools = new ToolList(guard, pipeline, pins, this.upstream);
    this.#calls = new ToolCalls(this.#tools, this.#tasks, this.upstream, options);
    this.#roots = { roots: folders.map((path) => ({ uri: pathToFileURL(path).href, name: basename(path) })) };
  }

  /** Resolves once every tool call so far is audited and answered. */
  settled(): Promise<void> {
    return this.#calls.settled();
  }

  fromClient(line: string): void {
    const message = parseLine(line);
    if (message === undefined) return this.#wires.toClient(errorReply(null, CODES.parse, 'Parse error.'));
    if (Array.isArray(message) && message.length > 0) {
      return message.forEach((each) => this.#refuse(each, 'batches are not supported'));
    }
    if (!isMessage(message) || lookalikeKey(message, ['jsonrpc', 'id', 'method', 'params'])) {
      return this.#refuse(message, 'it is not a JSON-RPC message');
    }
    let checked: string;
    try {
      checked = this.#replaceRoots(message) ? JSON.stringify(message) : faithfulLine(line, message);
    } catch {
      return this.#refuse(message, 'it is nested too deeply');
    }
    const { id, method } = message;
    if (method === undefined) return this.#wires.toServer(checked);
    if (id === undefined && method !== 'tools/call') return this.#notify(message, checked);
    if (!isId(id)) return this.#refuse(message, 'its id must be a string or an integer');
    if (this.upstream.has(id)) return this.#refuse(message, 'its id is in use');
    this.#request(id, message, checked);
  }

  fromServer(line: string): void {
    const parsed = parseLine(line);
    if (isMessage(parsed)) return this.#receive(parsed, line);
    const batch = Array.isArray(parsed) ? parsed.filter(isMessage) : [];
    if (batch.length > 0) return batch.forEach((message) => this.#receive(message, JSON.stringify(message)));
    const [stray = line, answer] = splitStray(line) ?? [];
    this.upstream.junk(stray);
    if (answer) this.fromServer(answer);
  }

  #refuse(message: unknown, problem: string): void {
    const request = isObject(message) ? message : {};
    if (request.method === 'tools/call') this.#calls.refuse(request, problem);
    this.#wires.toClient(errorReply(request.id, CODES.request, `Invalid request: ${problem}.`));
  }

  /** Since 2026-07-28 a client gives its roots inside the request that it repeats. */
  #replaceRoots(message: JsonObject): boolean {
    const { inputResponses } = paramsOf(message);
    if (!isObject(inputResponses)) return false;
    const answers = Object.values(inputResponses).filter(isObject);
    const withRoots = answers.filter((answer) => 'roots' in answer);
    for (const answer of withRoots) Object.assign(answer, this.#roots);
    return withRoots.length > 0;
  }

  #notify(notification: JsonObject, line: string): void {
    const { requestId } = paramsOf(notification);
    if (notification.method === 'notifications/cancelled' && isId(requestId)) {
      this.upstream.take(requestId)?.fail('the client cancelled it.', true);
    }
    this.#wires.toServer(line);
  }

  #request(id: Id, request: JsonObject, line: string): void {
    const { method } = request;
    const client =
      method === 'initialize'
        ? paramsOf(request).clientInfo
        : envelopeOf(request)?.['io.modelcontextprotocol/clientInfo'];
    if (isObject(client) && typeof client.name === 'string') {
      this.#tools.pipeline.author.actor = client.name.slice(0, 100);
    }
    if (method === 'tools/call') return this.#calls.call(id, request, line);
    const expiry = this.#tasks.expiry(request);
    if (expiry) return this.#wires.toClient(errorReply(id, CODES.internal, expiry));
    this.upstream.expect(id, {
      taskId: paramsOf(request).taskId,
      lasting: method === 'subscriptions/listen',
      answer: (response, answer) => {
        this.#tasks.observe(request, response);
        const filtered = method === 'tools/list' && this.#tools.filter(response);
        this.#wires.toClient(filtered ? JSON.stringify(filtered) : answer);
      },
      fail: (reason, silent) => silent || this.#wires.toClient(errorReply(id, CODES.internal, reason)),
    });
    this.#wires.toServer(line);
  }

  #receive(message: JsonObject, line: string): void {
    const { id, method } = message;
    const waiter = method === undefined && isId(id) ? this.upstream.take(id) : undefined;
    this.upstream.heard(waiter !== undefined);
    if (waiter) return waiter.answer(message, line);
    if ((method === undefined && isId(id)) || this.#tasks.expiry(message)) return;
    if (method === 'roots/list') {
      return this.#wires.toServer(JSON.stringify({ jsonrpc: '2.0', id, result: this.#roots }));
    }
    if (method === 'notifications/tools/list_changed') this.#tools.forget();
    this.#wires.toClient(line);
  }
}
