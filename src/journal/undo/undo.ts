// An undo from start to end: read, plan, ask, write, and note what is back.
import { type Change, type Remote, type Run, keyOf } from '../model.js';
import type { Contents } from '../store/contents.js';
import { applyPlan } from './apply.js';
import { observe } from './observe.js';
import { type Plan, type PlanOptions, chainsOf, planUndo } from './plan.js';

export interface UndoParts {
  remote: Remote;
  /** The origin of OCAPI. */
  instance?: string;
  /** Earlier undos that set out to take back some of the same changes. */
  attempts: readonly Run[];
  contents: Contents;
  force: boolean;
  refusalOf: PlanOptions['refusalOf'];
  /** Shows a plan. `asked` means that a person took time to agree, in which the instance may have changed. */
  approve(plan: Plan): Promise<'agreed' | 'asked' | 'declined'>;
  /** Runs work that reports how many of `total` resources it has dealt with. */
  progress<T>(
    doing: string,
    total: number,
    work: (advance: (amount: number) => void) => Promise<T>,
  ): Promise<T>;
}

const signatureOf = ({ key, from, to }: Plan['steps'][number]): string => `${key} ${from} ${to}`;

/** Gives what stays of each change, and why. A change that is not named is back whole. */
export async function undoChanges(changes: readonly Change[], parts: UndoParts): Promise<Plan['left']> {
  const { remote, contents, force, refusalOf } = parts;
  const chains = chainsOf(changes);
  const halfway = new Set(
    parts.attempts.flatMap(({ writes }) =>
      writes.flatMap(({ items, outcome }) =>
        outcome === 'none' ? [] : items.map((item) => `${keyOf(item)} ${item.after}`),
      ),
    ),
  );
  const options = {
    force,
    refusalOf,
    isKept: (hash: string) => contents.has(hash),
    isHalfway: (key: string, state: string | null) => halfway.has(`${key} ${state}`),
  };
  const makePlan = (): Promise<Plan> =>
    parts.progress('Reading the instance', chains.length, async (advance) =>
      planUndo(changes, await observe(chains, parts, () => advance(1)), options),
    );

  const tried = new Set<string>();
  for (let plan = await makePlan(); ;) {
    const approval = await parts.approve(plan);
    if (approval === 'declined') return plan.left;
    if (approval === 'asked') {
      const shown = new Set(plan.steps.map(signatureOf));
      plan = await makePlan();
      if (!plan.steps.every((step) => shown.has(signatureOf(step)))) continue;
    }
    const { steps, left } = plan;
    const hadConflicts = changes.some(
      ({ id, writes }) => left.has(id) && writes.some(({ items }) => items.some((item) => item.document)),
    );
    await parts.progress('Putting things back', steps.length, (onDone) =>
      applyPlan(plan, { remote, contents, onDone }),
    );
    for (const step of steps) tried.add(step.key);
    if (!hadConflicts || !steps.some(({ item }) => item.document)) return left;

    // One thing can have several addresses, as a product has in OCAPI and SCAPI. What stood in the way may now be gone.
    plan = await makePlan();
    if (plan.steps.length === 0 || plan.steps.some(({ key }) => tried.has(key))) return left;
  }
}
