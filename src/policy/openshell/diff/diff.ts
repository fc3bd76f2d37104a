import { formatAddress } from '../../../base/address.js';
import { type Gain, requestGains } from './requests.js';
import { opaqueChanges, settingGains } from './settings.js';
import type { PolicyDocument } from '../document.js';
import type { ProgramRequest, Verdict } from '../evaluate.js';

export interface Change {
  what: string;
  /** A request that only the wider of the two policies allows. */
  request?: ProgramRequest;
  /** Whether it comes from one allow or deny rule, of which a change of level has a hundred. */
  isRule?: boolean;
}

export interface PolicyDiff {
  widened: Change[];
  narrowed: Change[];
  before: PolicyDocument;
  after: PolicyDocument;
}

/** Why one side lets through what the other does not, in words that suit either direction. */
function describe({ request, open, closed }: Gain, isGain: boolean): string {
  const host = formatAddress(request);
  const now = isGain ? 'now' : 'no longer';
  const then = isGain ? 'no longer' : 'now';
  if (closed.by === 'host') return `${host} is ${now} reachable`;
  if (closed.by === 'program') return `${host} is ${now} open to the program ${request.binary}`;
  if (open.by === 'audit') return `${host} is ${then} enforced: ${isGain ? '' : 'until now, '}${open.reason}`;
  if (open.by === 'uninspected')
    return `${host} is ${then} inspected: ${isGain ? '' : 'until now, '}${open.reason}`;
  if (closed.by === 'path') return `${host} ${now} takes an encoded slash in a path`;
  const ruleOf = ({ reason }: Verdict): string => reason.replace(/ matches$/, '');
  if (closed.by === 'deny') return `${host}: ${ruleOf(closed)} ${then} denies requests`;
  return `${host}: ${ruleOf(open)} ${now} allows requests`;
}

/** One change for each cause, with the first example of it. */
function toChanges(gains: readonly Gain[], isGain: boolean): Change[] {
  const changes = new Map<string, Change>();
  for (const gain of gains) {
    const what = describe(gain, isGain);
    const isRule = gain.open.by === 'allow' && ['deny', 'default'].includes(gain.closed.by);
    if (!changes.has(what)) changes.set(what, { what, request: gain.request, isRule });
  }
  return [...changes.values()];
}

/** What each policy allows that the other does not. Where that cannot be decided, a possible widening is reported. */
export function diffPolicies(before: PolicyDocument, after: PolicyDocument): PolicyDiff {
  const { gains, isComplete } = requestGains(before, after);
  // A comparison that has already proved too long is not run a second time.
  const losses = isComplete ? requestGains(after, before).gains : [];
  const doubts = [
    ...opaqueChanges(before, after),
    ...(isComplete ? [] : ['the rules are too complex to compare in full']),
  ];
  return {
    before,
    after,
    widened: [
      ...toChanges(gains, true),
      ...settingGains(before, after).map((gain) => ({ what: `now ${gain}` })),
      ...doubts.map((doubt) => ({ what: `possible widening: ${doubt}` })),
    ],
    narrowed: [
      ...toChanges(losses, false),
      ...settingGains(after, before).map((loss) => ({ what: `no longer: ${loss}` })),
    ],
  };
}
