// The order of things for each request: judge, ask if need be, record, and only then forward.
import { type Address, formatAddress, sameAddress } from '../base/address.js';
import type { RequestRecorder } from '../audit/requests.js';
import { formatTarget } from '../audit/target.js';
import { codeOf, messageOf } from '../base/errors.js';
import { decideConnection } from '../policy/decide.js';
import type { AccessPolicy, Decision } from '../policy/model.js';
import type { Credentials } from './secrets/credentials.js';
import { answer } from './bodies.js';
import { type Judged, judge, refusal } from './stages/judge.js';
import { relay } from './relay.js';
import type { Exchange, Handler } from './listener/terminating-proxy.js';
import { type Upstream, UpstreamTimeout } from './upstream.js';

/** `action` is `METHOD URL`, without the query. A `confirm` has been settled by now. */
export interface DecisionEvent {
  action: string;
  decision: Decision;
}

export interface GateParts {
  policy: AccessPolicy;
  credentials: Credentials;
  upstream: Upstream;
  recorder: RequestRecorder;
  /** Turns a `confirm` into `allow` or `deny`. */
  confirm(judged: Judged, isWanted: () => boolean): Promise<Decision>;
  onDecision(event: DecisionEvent): void;
}

/** What an agent reads in a 403. */
function denial(action: string, { rule, reason, remedy }: Decision): object {
  const { text = 'Tell the user what was refused; do not try to get around it.', ...change } = remedy ?? {};
  return {
    error: 'denied_by_sandbox',
    message: `The b2c-openshell sandbox refused ${action}: ${reason}.`,
    request: action,
    rule,
    reason,
    ask_user: text,
    remedy: change,
  };
}

function failure(address: Address, error: unknown): string {
  const hint = /CERT|SIGNATURE|ISSUER/.test(codeOf(error) ?? '')
    ? ' Its certificate was not accepted. To trust a private authority, the user can set NODE_EXTRA_CA_CERTS on the host.'
    : '';
  return `${formatAddress(address)} failed: ${messageOf(error).trim() || codeOf(error)}.${hint}`;
}

export function gate(parts: GateParts): Handler {
  const { policy, credentials, upstream, recorder } = parts;
  const underWay = new Set<Promise<unknown>>();
  let isClosed = false;

  function track(work: Promise<void>): Promise<void> {
    underWay.add(work);
    return work.finally(() => underWay.delete(work));
  }

  async function settle(judged: Judged, exchange: Exchange): Promise<Decision> {
    const isWanted = (): boolean =>
      !isClosed && !exchange.request.socket.destroyed && exchange.request.socket.writable;
    const decision =
      judged.decision.verdict === 'confirm' ? await parts.confirm(judged, isWanted) : judged.decision;
    try {
      await recorder.decided(judged.request, decision);
      return decision;
    } catch (error) {
      const reason = `it could not be recorded (${messageOf(error)})`;
      return refusal(judged.request, 'audit log', reason, 'Make the audit log writable again.');
    }
  }

  async function handle(exchange: Exchange): Promise<void> {
    const judged = await judge(policy, credentials.tokens, exchange);
    const { request, outgoing } = judged;
    const action = formatTarget(request);
    const decision = await settle(judged, exchange);
    parts.onDecision({ action, decision });
    if (decision.verdict !== 'allow') {
      // The official CLI shows the status line of a failed upload, and not its body.
      exchange.response.statusMessage = `Forbidden by the sandbox: ${decision.rule.replace(/[^ -~]/g, '?')}`;
      return answer(exchange, 403, denial(action, decision));
    }
    if (exchange.request.socket.destroyed) return;

    const isExtra = policy.addresses.some((host) => sameAddress(host, request) && host.kind === 'extra');
    const start = performance.now();
    try {
      await relay(exchange, outgoing, upstream, isExtra ? undefined : credentials);
    } catch (error) {
      if (exchange.request.socket.destroyed || isClosed) return;
      const message = credentials.redactor.header(failure(request, error));
      const isTimeout = error instanceof UpstreamTimeout;
      // The request itself is on record, and a broken log refuses the next one.
      await recorder.failed(request, message, performance.now() - start).catch(() => undefined);
      answer(exchange, isTimeout ? 504 : 502, {
        error: isTimeout ? 'upstream_timeout' : 'upstream_failed',
        message,
        request: action,
      });
    }
  }

  return {
    request: (exchange) => track(handle(exchange)),
    emptyTunnel(address) {
      const decision = decideConnection(policy, address);
      if (decision.verdict === 'allow') return;
      parts.onDecision({ action: formatTarget(address), decision });
      track(recorder.decided(address, decision)).catch(() => undefined);
    },
    close() {
      isClosed = true;
      upstream.close();
    },
    idle: () => Promise.allSettled(underWay),
  };
}
