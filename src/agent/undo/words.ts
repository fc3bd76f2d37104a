// The plan of an undo, for the person who is asked.
import { count } from '../../base/text.js';
import { countFiles } from '../../journal/describe.js';
import type { Change } from '../../journal/model.js';
import { remarkOn } from '../../journal/summary.js';
import type { Plan, Step } from '../../journal/undo/plan.js';

const MAX_REASONS = 5;

export function reasonLines(reasons: readonly string[] = []): string[] {
  const more = reasons.length > MAX_REASONS ? [`and ${reasons.length - MAX_REASONS} more`] : [];
  return [...reasons.slice(0, MAX_REASONS), ...more].map((reason) => `    ${reason}`);
}

/** One line for each change, newest first, with what stays of it and why. */
export function planLines(changes: readonly Change[], { steps, left }: Plan): string[] {
  const busy = new Set(steps.flatMap(({ links }) => links.map(({ change }) => change.id)));
  return changes.toReversed().flatMap((change) => {
    const reasons = left.get(change.id);
    const verb = busy.has(change.id)
      ? reasons
        ? 'undo in part'
        : 'undo'
      : reasons
        ? 'leave'
        : 'nothing to do';
    const remark = reasons ? undefined : remarkOn(change);
    return [`${change.id}  ${verb}: ${change.what}${remark ? ` [${remark}]` : ''}`, ...reasonLines(reasons)];
  });
}

/** "14 files changed, 2 removed, and 1 other thing". */
export function countSteps(steps: readonly Step[]): string {
  const files = steps
    .filter(({ item }) => !item.document)
    .map(({ item, from, to }) => ({ ...item, before: from, after: to }));
  const documents = steps.length - files.length;
  const parts = [
    files.length > 0 && countFiles(files),
    documents > 0 && `${count(documents, 'record or setting', 'records or settings')} put back`,
  ];
  return parts.filter(Boolean).join('; ');
}
