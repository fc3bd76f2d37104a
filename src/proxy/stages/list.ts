import type { RequestRecorder } from '../../audit/requests.js';
import type { ProxyOptions } from '../proxy.js';
import type { Credentials } from '../secrets/credentials.js';
import type { Stage } from '../stage.js';
import type { Upstream } from '../upstream.js';
import { confirmStage } from './confirm.js';
import { credentialsStage } from './credentials.js';
import type { JournalStages } from './journal/stages.js';
import { judgeStage } from './judge.js';
import { recordStage } from './record.js';
import { scopesStage } from './scopes.js';

/**
 * Requests pass the stages from first to last, and replies in reverse. Whatever can refuse a request comes
 * before `record`, so that the log has one verdict for it. No stage before `credentials` sees a secret.
 */
export function stagesFor(
  options: ProxyOptions,
  {
    credentials,
    recorder,
    upstream,
    journal,
    mask,
  }: {
    credentials: Credentials;
    recorder: RequestRecorder;
    upstream: Upstream;
    journal: JournalStages;
    mask?: Stage;
  },
): Stage[] {
  return [
    judgeStage(options.policy, credentials.tokens),
    journal.preview,
    confirmStage(options),
    ...(options.policy.input.ceilings?.length ? [scopesStage(options.policy)] : []),
    ...(mask ? [mask] : []),
    journal.keep,
    recordStage(recorder),
    credentialsStage(options.policy, credentials),
    upstream,
  ];
}
