import { formatTarget } from '../../audit/target.js';
import { CONFIRM_SECONDS, MAX_WAITING, askHost } from '../approvals.js';
import type { ProxyOptions } from '../proxy.js';
import { type Call, Refusal, type Stage } from '../stage.js';

/** What the request really does must be in front of whoever approves it. */
function describe({ request, outgoing }: Call): string {
  const { overrides, operation } = request;
  const erases = operation === 'reset' ? ", which erases the sandbox's data" : '';
  return [
    formatTarget(request) + outgoing.search,
    ...(overrides?.length ? [`(as ${overrides.join(', ')})`] : []),
    ...(operation === undefined
      ? []
      : [`(operation: ${operation || 'unreadable, so it may be a reset'}${erases})`]),
  ].join(' ');
}

/** Holds each request that needs a confirmation until the user answers with `b2c agent approve`. */
export function confirmStage({
  sandbox,
  confirmSeconds: seconds = CONFIRM_SECONDS,
  ui,
}: ProxyOptions): Stage {
  let waiting = 0;
  return {
    name: 'confirm',
    concerns: ({ decision }) => decision.verdict === 'confirm',
    async handle(call, next) {
      const { request, decision, client, details } = call;
      const needs = `${decision.rule} needs the user's confirmation`;
      const denied = (why: string, text: string): Refusal =>
        new Refusal({ ...decision, reason: `${needs}, and ${why}`, remedy: { text } });
      if (waiting >= MAX_WAITING)
        throw denied(
          `${MAX_WAITING} requests already wait for one`,
          'Answer the waiting requests with "b2c agent approve".',
        );

      const question = {
        sandbox: sandbox.name,
        project: sandbox.project,
        request: describe(call),
        reason: `${needs}.`,
        details,
      };
      const onWaiting = (id: string): void =>
        ui.warn(
          `${formatTarget(request)} is held as ${id}. Within ${seconds} seconds, run "b2c agent approve" in another terminal.`,
        );
      waiting += 1;
      const answer = await askHost(question, {
        seconds,
        onWaiting,
        isWanted: () => client.isWaiting(),
      }).finally(() => (waiting -= 1));
      if (answer === 'refused')
        throw denied('the user refused', 'The user said no. Ask before trying again.');
      if (answer === 'unanswered') {
        throw denied(
          client.isWaiting()
            ? `no answer came within ${seconds} seconds`
            : 'the client left before an answer came',
          'Have "b2c agent approve" run on the host while the request is sent again.',
        );
      }
      call.decision = { ...decision, verdict: 'allow', rule: `${decision.rule}, confirmed by the user` };
      return next();
    },
  };
}
