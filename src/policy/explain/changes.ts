// A comparison of two policies, as lines for a person: `+` for a widening and `-` for a narrowing.
import { count } from '../../base/text.js';
import type { Change, PolicyDiff } from '../openshell/diff/diff.js';
import type { PolicyDocument } from '../openshell/document.js';
import { gainedAbilities } from './abilities.js';
import { formatRequest } from './requests.js';

/** So few changed rules fit on a screen, and tell more than a summary would. */
const MAX_LISTED_RULES = 6;

function listed(sign: '+' | '-', changes: readonly Change[]): string[] {
  return changes.flatMap(({ what, request }) => [
    `${sign} ${what}`,
    ...(request ? [`    for example ${formatRequest(request)}`] : []),
  ]);
}

function summedUp(
  sign: '+' | '-',
  changes: readonly Change[],
  narrow: PolicyDocument,
  wide: PolicyDocument,
): string[] {
  const examples = changes.flatMap(({ request }) => request ?? []);
  const abilities = examples.length > 0 ? gainedAbilities(narrow, wide, examples) : [];
  const can = sign === '+' ? 'can now' : 'can no longer';
  const others = changes.filter(({ isRule }) => !isRule);
  return [
    ...[...abilities].map(([service, words]) => `${sign} ${service}: ${can} ${words.join('; ')}`),
    ...listed(sign, others),
  ];
}

/** What the sandbox can now do and no longer do. Single rules are listed if they are few, or with `verbose`. */
export function formatDiff({ widened, narrowed, before, after }: PolicyDiff, verbose = false): string[] {
  const rules = [...widened, ...narrowed].filter(({ isRule }) => isRule).length;
  if (verbose || rules <= MAX_LISTED_RULES) return [...listed('+', widened), ...listed('-', narrowed)];
  return [
    ...summedUp('+', widened, before, after),
    ...summedUp('-', narrowed, after, before),
    `This sums up ${count(rules, 'changed rule')}. With --verbose, setup and policy diff list each.`,
  ];
}
