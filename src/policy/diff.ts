import { formatAddress } from '../address.js';
import { compareRequests } from './diff-requests.js';
import { opaqueChanges, settingGains } from './diff-settings.js';
import type { PolicyDocument } from './document.js';
import type { ProgramRequest, Verdict } from './evaluate.js';
import { formatRequest } from './requests.js';

export interface Change {
  what: string;
  /** A request that only the wider of the two policies allows. */
  request?: ProgramRequest;
}

export interface PolicyDiff {
  widened: Change[];
  narrowed: Change[];
}

/** Why one side lets through what the other does not, in words that suit either direction. */
function describe(request: ProgramRequest, open: Verdict, closed: Verdict, isGain: boolean): string {
  const host = formatAddress(request);
  const [now, then] = isGain ? ['now', 'no longer'] : ['no longer', 'now'];
  if (closed.by === 'host') return `${host} is ${now} reachable`;
  if (closed.by === 'program') return `${host} is ${now} open to the program ${request.binary}`;
  if (open.by === 'audit') return `${host} is ${then} enforced: ${isGain ? '' : 'until now, '}${open.reason}`;
  if (open.by === 'uninspected')
    return `${host} is ${then} inspected: ${isGain ? '' : 'until now, '}${open.reason}`;
  if (closed.by === 'path') return `${host} ${now} takes an encoded slash in a path`;
  const cause = closed.by === 'deny' ? closed : open;
  return `${host}: ${cause.reason.replace(/ matches$/, '')} ${cause === open ? now : then} ${cause === open ? 'allows' : 'denies'} requests`;
}

/** What each policy allows that the other does not. Where that cannot be decided, a possible widening is reported. */
export function diffPolicies(before: PolicyDocument, after: PolicyDocument): PolicyDiff {
  const [widened, narrowed] = [new Map<string, Change>(), new Map<string, Change>()];
  const isComplete = compareRequests(before, after, ({ request, before: was, after: is }) => {
    const changes = is.allowed ? widened : narrowed;
    const what = is.allowed ? describe(request, is, was, true) : describe(request, was, is, false);
    if (!changes.has(what)) changes.set(what, { what, request });
  });
  const doubts = [
    ...opaqueChanges(before, after),
    ...(isComplete ? [] : ['the rules are too complex to compare in full']),
  ];
  return {
    widened: [
      ...widened.values(),
      ...settingGains(before, after).map((gain) => ({ what: `now ${gain}` })),
      ...doubts.map((doubt) => ({ what: `possible widening: ${doubt}` })),
    ],
    narrowed: [
      ...narrowed.values(),
      ...settingGains(after, before).map((loss) => ({ what: `no longer: ${loss}` })),
    ],
  };
}

/** One line for each change, `+` for a widening and `-` for a narrowing, with its example below it. */
export function formatDiff({ widened, narrowed }: PolicyDiff): string[] {
  const lines = (sign: string, changes: Change[]): string[] =>
    changes.flatMap(({ what, request }) => [
      `${sign} ${what}`,
      ...(request ? [`    for example ${formatRequest(request)}`] : []),
    ]);
  return [...lines('+', widened), ...lines('-', narrowed)];
}
