// What a stage of the proxy works with. `stages/list.ts` gives their order, and `pipeline.ts` runs them.
import type { OutgoingHttpHeaders } from 'node:http';
import type { Readable, Writable } from 'node:stream';
import type { Address } from '../base/address.js';
import type { Decision, Request } from '../policy/model.js';

/** A body that is kept in a private file. The file is removed when its call ends. */
export interface Spooled {
  file: string;
  size: number;
}

/** A request as it will leave the proxy. Until the last stage it holds placeholders, and no secret. */
export interface Outgoing {
  address: Address;
  secure: boolean;
  method: string;
  path: string;
  /** With its `?`, or empty. */
  search: string;
  /** By lower-case name. */
  headers: OutgoingHttpHeaders;
  body?: Buffer | Spooled | Readable;
  /** The protocol to which the client asks to switch. Only `websocket` is passed on. */
  upgrade?: string;
}

export interface Reply {
  status: number;
  headers: OutgoingHttpHeaders;
  /** A buffer if it has arrived whole. After status 101, the frames that the server sends. */
  body: Buffer | Readable;
  /** After status 101, where the client's frames go. */
  socket?: Writable;
}

/** Whoever waits for the reply. */
export interface Client {
  isWaiting(): boolean;
  /** Tells a client that waits for `100 Continue` to send its body. */
  askForBody(): void;
  onLeave(giveUp: () => void): void;
}

/** One request on its way through the stages, which may change all of it. */
export interface Call {
  /** What the policy judges and the audit log names. After the judge, its path is canonical. */
  request: Request & { scheme: 'http' | 'https' };
  outgoing: Outgoing;
  decision: Decision;
  client: Client;
  /** Set on a request of our own: what it is for. The audit entry says so. */
  purpose?: string;
  /** Set on a request of our own whose reply no sandbox will see, so that secrets in its body stay as they are. */
  isVerbatim?: boolean;
  /** Set once the request is on record and on its way to the server. */
  isSent: boolean;
  /** Lines for whoever is asked to confirm the request. */
  details: string[];
  /** If there are any when the reply has ended, they get an audit entry of their own. */
  facts: Record<string, string | number | boolean>;
  cleanUps: (() => unknown)[];
}

/** Sends a request of our own, and gives what `read` makes of the reply. It rejects with a `Refusal` or a failure. */
export type Send = <T>(
  request: Pick<Outgoing, 'method' | 'path'> & Partial<Outgoing> & { purpose: string; isVerbatim?: boolean },
  read: (reply: Reply) => T | Promise<T>,
) => Promise<T>;

export interface Stage {
  name: string;
  /** A call for which this is false passes the stage by, and at no cost. */
  concerns?(call: Call): boolean;
  /**
   * `next` passes the call to the later stages and the server. `send` passes another request to them, by default
   * to the call's host and with its login. A stage that throws denies the call, also after it has seen the reply.
   */
  handle(call: Call, next: () => Promise<Reply>, send: Send): Promise<Reply>;
  /** Called when the last call has ended. */
  close?(): Promise<void> | void;
}

/** A denial. To refuse in the middle of a reply, destroy its stream with one. */
export class Refusal extends Error {
  readonly decision: Omit<Decision, 'path'>;

  /** `loginFault` is the server's own answer to a login that it rejects. The client gets it, and can sign in again. */
  constructor(
    decision: Omit<Decision, 'path' | 'verdict'>,
    readonly loginFault?: { headers: OutgoingHttpHeaders; body: Buffer },
  ) {
    super(decision.reason);
    this.decision = { ...decision, verdict: 'deny' };
  }
}

/** `rule` names what refuses, `reason` ends the sentence "The sandbox refused it: …", and `advice` is for the user. */
export function refusal(rule: string, reason: string, advice?: string): Refusal {
  return new Refusal({ rule, reason, remedy: advice ? { text: advice } : undefined });
}
