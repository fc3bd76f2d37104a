// Runs each call through the stages, and sees to it that every denial and failure is recorded.
import type { RequestRecorder } from '../audit/requests.js';
import { formatTarget } from '../audit/target.js';
import { formatAddress } from '../base/address.js';
import { debug } from '../base/debug.js';
import { codeOf, messageOf } from '../base/errors.js';
import { DAV_READS } from '../catalog/operation.js';
import { parseQuery } from '../policy/canonical.js';
import type { Redactor } from './secrets/redactor.js';
import {
  type Call,
  type Client,
  type Outgoing,
  Refusal,
  type Reply,
  type Send,
  type Stage,
  refusal,
} from './stage.js';
import type { Tally } from './tally.js';
import { UpstreamFailure } from './upstream.js';

const OWN_CLIENT: Client = { isWaiting: () => true, askForBody() {}, onLeave() {} };

/** A log that cannot be written refuses the next request, and that is where it is reported. */
const ignore = (): void => undefined;

export function newCall(outgoing: Outgoing, client: Client): Call {
  const { address, secure, method, path, search } = outgoing;
  // The judge replaces this decision. It stands only for a request that a later stage sends.
  const effect = DAV_READS.some((read) => read === method) ? 'read' : undefined;
  return {
    request: {
      host: address.host,
      port: address.port,
      scheme: secure ? 'https' : 'http',
      method,
      path,
      query: parseQuery(search),
    },
    decision: { verdict: 'allow', rule: 'own request', reason: 'the sandbox itself sends it', path, effect },
    outgoing,
    client,
    isSent: false,
    details: [],
    facts: {},
    cleanUps: [],
  };
}

export class Pipeline {
  readonly #underWay = new Set<Promise<unknown>>();

  /** The last stage sends the call to the server. */
  constructor(
    private readonly stages: readonly Stage[],
    private readonly parts: { recorder: RequestRecorder; redactor: Redactor; tally: Tally },
  ) {}

  /** Gives what `deliver` makes of the reply. It rejects with a `Refusal` or an `UpstreamFailure`. */
  run<T>(call: Call, deliver: (reply: Reply) => T | Promise<T>, first = 0): Promise<T> {
    const work = this.#run(call, deliver, first);
    const forget = (): boolean => this.#underWay.delete(work);
    this.#underWay.add(work);
    work.then(forget, forget);
    return work;
  }

  /** Sends requests of our own from the stage `first` on. What a request leaves out is as in `like`. */
  sender(like: Pick<Outgoing, 'address' | 'secure' | 'headers'>, first = 0): Send {
    return ({ purpose, isVerbatim, address = like.address, secure = like.secure, ...request }, read) => {
      const {
        authorization,
        cookie,
        'x-dw-client-id': clientId,
      } = address === like.address ? like.headers : {};
      const all = { authorization, cookie, 'x-dw-client-id': clientId, ...request.headers };
      const headers = Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
      const outgoing = { search: '', ...request, address, secure, headers };
      return this.run({ ...newCall(outgoing, OWN_CLIENT), purpose, isVerbatim }, read, first);
    };
  }

  /** Waits for the calls under way, and closes the stages. */
  async close(): Promise<void> {
    while (this.#underWay.size > 0) await Promise.allSettled(this.#underWay);
    for (const stage of this.stages) await stage.close?.();
  }

  #through(call: Call, index: number): Promise<Reply> {
    const stage = this.stages[index];
    if (!stage) return Promise.reject(new Error('no stage answered'));
    const next = (): Promise<Reply> => this.#through(call, index + 1);
    const deny = (error: unknown): never => {
      const isServers = error instanceof UpstreamFailure && call.isSent;
      if (error instanceof Refusal || isServers || !call.client.isWaiting()) throw error;
      throw refusal(stage.name, `the ${stage.name} stage failed (${this.#describe(error)})`);
    };
    try {
      if (stage.concerns?.(call) === false) return next();
      return stage.handle(call, next, this.sender(call.outgoing, index + 1)).catch(deny);
    } catch (error) {
      return Promise.resolve(error).then(deny);
    }
  }

  #describe(error: unknown): string {
    return this.parts.redactor.text(messageOf(error).trim() || (codeOf(error) ?? ''));
  }

  async #run<T>(call: Call, deliver: (reply: Reply) => T | Promise<T>, first: number): Promise<T> {
    const { recorder, tally } = this.parts;
    const start = performance.now();
    try {
      return await deliver(await this.#through(call, first));
    } catch (error) {
      if (error instanceof Refusal) {
        call.decision = { ...call.decision, remedy: undefined, ...error.decision };
        debug(
          'proxy',
          () => `${formatTarget(call.request)} is denied by ${call.decision.rule}: ${error.message}`,
        );
        await recorder.decided(call.request, call.decision, call.purpose).catch(ignore);
        throw error;
      }
      const message = `${formatAddress(call.request)} failed: ${this.#describe(error)}.`;
      debug('proxy', () => `${formatTarget(call.request)}: ${message}`);
      if (call.client.isWaiting())
        await recorder.failed(call.request, message, performance.now() - start).catch(ignore);
      throw new UpstreamFailure(message, error instanceof UpstreamFailure && error.isTimeout);
    } finally {
      if (!call.purpose && (call.isSent || call.decision.verdict === 'deny'))
        tally.add(call.request, call.decision);
      if (Object.keys(call.facts).length > 0)
        recorder.ended(call.request, call.facts, performance.now() - start);
      for (const cleanUp of call.cleanUps) {
        try {
          const done = cleanUp();
          if (done instanceof Promise) await done;
        } catch (error) {
          debug('proxy', () => `a clean-up failed: ${this.#describe(error)}`);
        }
      }
    }
  }
}
