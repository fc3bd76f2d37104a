// Keeps customer data out of replies, and masks out of writes. What `block` refuses never gets this far.
import { type Address, isAmong } from '../../../base/address.js';
import { PASSWORD_PREFERENCES, type Source } from '../../../catalog/customer-data/sources.js';
import { type Job, type Masker, Unmaskable } from '../../../masking/job.js';
import { newJob } from '../../../masking/masker.js';
import { sourceFinder, withAdvice } from '../../../policy/customer-data.js';
import type { AccessPolicy } from '../../../policy/model.js';
import { type Call, type Outgoing, Refusal, type Stage } from '../../stage.js';
import { requireMaskedDestination } from './moves.js';
import { takeRange } from './ranges.js';
import { type Masking, maskedHeaders, maskedReply } from './replies.js';
import { requireNoMask } from './writes.js';

/** Services that answer with pages, source code or files of the shop, also when they report an error. */
const WITHOUT_RECORDS = ['Storefront', 'Documentation', 'WebDAV'];

function askForHiddenPasswords(outgoing: Outgoing): void {
  const parameter = PASSWORD_PREFERENCES.find(({ path }) => path.test(outgoing.path))?.parameter;
  if (!parameter) return;
  const others = outgoing.search
    .slice(1)
    .split('&')
    .filter((pair) => pair && !new URLSearchParams(pair).has(parameter));
  outgoing.search = `?${[...others, `${parameter}=true`].join('&')}`;
}

export function maskStage(policy: AccessPolicy, masker: Masker, onMasked: (count: number) => void): Stage {
  const sourceOf = sourceFinder(policy);
  const b2cHosts: Address[] = policy.addresses.filter(({ kind }) => kind === 'b2c');
  const hasTeamFields = Boolean(policy.input.customerData?.fields?.mask.length);

  /** What to look for in a reply, if anything. */
  function scopeOf(call: Call, source: Source | undefined, status: number): Job['scope'] | undefined {
    if (source?.holds === 'staff' || (source && call.request.method === 'PROPFIND')) return 'staff';
    if (source && source.holds !== 'tokens') return 'all';
    if (WITHOUT_RECORDS.includes(call.decision.service ?? '')) return undefined;
    if (status >= 400) return source ? 'all' : 'staff';
    return hasTeamFields ? 'named' : undefined;
  }

  function refusalOf(error: unknown, call: Call): unknown {
    if (!(error instanceof Unmaskable)) return error;
    const done = call.decision.effect === 'read' ? 'its' : 'the request was carried out, but its';
    const reason = `${done} answer can hold customer data and cannot be masked, as ${error.message}`;
    return new Refusal(withAdvice(policy.input, reason, 'allow'));
  }

  return {
    name: 'mask',
    async handle(call, next) {
      if (call.purpose || !isAmong(call.request, b2cHosts)) return next();
      const source = sourceOf(call.request);
      askForHiddenPasswords(call.outgoing);
      if (source) requireMaskedDestination(call, source, sourceOf);
      if (call.decision.effect !== 'read') await requireNoMask(call, source, newJob(masker));
      const range = scopeOf(call, source, 200) && takeRange(call.outgoing, source);

      const reply = await next();
      const scope = scopeOf(call, source, reply.status);
      if (!scope) return reply;
      const job = newJob(masker, reply.status < 300 ? call.request.path : '', scope);
      const note = (): void => {
        if (job.count > 0) call.facts.masked = job.count;
      };
      call.cleanUps.push(() => onMasked(job.count));
      const masking: Masking = {
        call,
        job,
        source,
        range,
        note,
        refusalOf: (error) => refusalOf(error, call),
      };
      try {
        return await maskedReply({ ...reply, headers: maskedHeaders(reply.headers, job) }, masking);
      } catch (error) {
        job.count = 0;
        throw refusalOf(error, call);
      } finally {
        note();
      }
    },
  };
}
