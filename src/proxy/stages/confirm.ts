import { formatTarget } from '../../audit/target.js';
import type { Decision } from '../../policy/model.js';
import type { Ui } from '../../base/ui.js';
import { MAX_WAITING, askHost } from '../approvals.js';
import type { GateParts } from '../gate.js';

/** Holds each request that needs a confirmation until the user answers with `b2c agent approve`. */
export function confirmer(
  run: { sandbox: string; project: string; seconds: number },
  ui: Ui,
): GateParts['confirm'] {
  const { sandbox, project, seconds } = run;
  let waiting = 0;
  return async ({ request, decision, outgoing }, isWanted) => {
    const needs = `${decision.rule} needs the user's confirmation`;
    const denied = (why: string, text: string): Decision => ({
      ...decision,
      verdict: 'deny',
      reason: `${needs}, and ${why}`,
      remedy: { text },
    });
    if (waiting >= MAX_WAITING) {
      return denied(
        `${MAX_WAITING} requests already wait for one`,
        'Answer the waiting requests with "b2c agent approve".',
      );
    }
    // What the request really does must be in front of whoever approves it.
    const shown = [
      formatTarget(request) + outgoing.search,
      request.overrides?.length ? `(as ${request.overrides.join(', ')})` : '',
      request.operation === undefined ? '' : `(operation: ${request.operation || 'unreadable'})`,
    ];
    const question = { sandbox, project, request: shown.filter(Boolean).join(' '), reason: `${needs}.` };
    const onWaiting = (id: string): void =>
      ui.warn(
        `${formatTarget(request)} is held as ${id}. Within ${seconds} seconds, run "b2c agent approve" in another terminal.`,
      );
    waiting += 1;
    const answer = await askHost(question, { seconds, onWaiting, isWanted }).finally(() => (waiting -= 1));
    if (answer === 'approved')
      return { ...decision, verdict: 'allow', rule: `${decision.rule}, confirmed by the user` };
    if (answer === 'refused') return denied('the user refused', 'The user said no. Ask before trying again.');
    return denied(
      isWanted() ? `no answer came within ${seconds} seconds` : 'the client left before an answer came',
      'Have "b2c agent approve" run on the host while the request is sent again.',
    );
  };
}
