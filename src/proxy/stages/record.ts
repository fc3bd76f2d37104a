import type { RequestRecorder } from '../../audit/requests.js';
import { formatTarget } from '../../audit/target.js';
import { debug } from '../../base/debug.js';
import { messageOf } from '../../base/errors.js';
import { type Stage, refusal } from '../stage.js';

/** No request leaves before it is in the audit log. */
export function recordStage(recorder: RequestRecorder): Stage {
  return {
    name: 'record',
    async handle(call, next) {
      debug('proxy', () => `${formatTarget(call.request)} is allowed by ${call.decision.rule}`);
      let noteStatus: ((status: number) => void) | void;
      try {
        noteStatus = await recorder.decided(call.request, call.decision, call.purpose);
      } catch (error) {
        const reason = `it could not be recorded (${messageOf(error)})`;
        throw refusal('audit log', reason, 'Make the audit log writable again.');
      }
      call.isSent = true;
      const reply = await next();
      const note = (): void => noteStatus?.(reply.status);
      // A reply that is here whole goes to the client first. A stream may stay open for long.
      if (Buffer.isBuffer(reply.body)) call.cleanUps.push(note);
      else note();
      return reply;
    },
  };
}
