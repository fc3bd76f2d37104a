// `agent pull`: brings what was done to a sandbox's project into the project here.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Failure, UsageError } from '../../base/errors.js';
import { isWithin } from '../../base/host/paths.js';
import { count } from '../../base/text.js';
import { type Ui, requireConsent } from '../../base/ui.js';
import type { Choices } from '../../sandbox/model.js';
import { agentKeys } from '../wanted/agent.js';
import { recordWork } from '../apply/apply-log.js';
import { withSandboxLock } from '../apply/sandbox-lock.js';
import { type Session, openSession } from '../run/session.js';
import { withParents } from '../upload/ignored.js';
import { selectUpload } from '../upload/selection.js';
import { baselineFolder } from './baseline.js';
import { type Change, fetchChanges } from './fetch.js';
import { type Hold, OVERRULABLE, type Surroundings, holdBack, placeHold } from './hold-back.js';
import { type Merged, merge } from './merge.js';
import { surroundingsOf } from './surroundings.js';
import { type Version, isSame, readVersion, writeVersion } from './version.js';

export interface PullChoices extends Choices {
  dryRun?: boolean;
  yes?: boolean;
  /** Paths in the project to apply although they would be held back. */
  include?: string[];
}

export interface PlannedChange extends Change, Merged {
  heldBack?: Hold;
  /** The project's file at the time of planning. Unset for what is held back. */
  here?: Version;
}

export interface Pull {
  name: string;
  changes: PlannedChange[];
  applied: boolean;
}

async function planChanges(
  changes: Change[],
  root: string,
  surroundings: Surroundings,
  include: string[],
): Promise<PlannedChange[]> {
  const paths = withParents(changes.map(({ path }) => path));
  const isTaken = (path: string): boolean => paths.has(path) || surroundings.kindAt(path) !== undefined;
  const isIncluded = (path: string): boolean =>
    include.some((given) => isWithin(join(root, path), resolve(root, given)));
  const planned: PlannedChange[] = [];
  for (const change of changes) {
    const heldBack = holdBack(change, surroundings);
    if (heldBack && !(OVERRULABLE.includes(heldBack) && isIncluded(change.path))) {
      planned.push({ ...change, heldBack, writes: [] });
      continue;
    }
    const here = readVersion(root, change.path);
    planned.push({ ...change, here, ...(await merge(change, here, isTaken)) });
  }
  return planned;
}

/** The baseline follows each file, so that the next pull shows only newer work. */
function applyChanges(
  changes: PlannedChange[],
  root: string,
  surroundings: Surroundings,
  baseline: string,
): void {
  // While the question waited, a folder may even have become a link.
  const touched = changes.find(
    (change) =>
      placeHold(change, surroundings) ||
      (change.here && !isSame(change.here, readVersion(root, change.path))),
  );
  if (touched)
    throw new Failure(`${touched.path} was changed meanwhile. Nothing was applied.`, 'Run this again.');
  // Deletions come first: where case makes no difference, one may remove the file that a renamed one is written to.
  const isDeletion = ({ inside }: Change): number => Number(inside.kind === 'deleted');
  for (const { path, inside, writes } of changes.toSorted((a, b) => isDeletion(b) - isDeletion(a))) {
    for (const [target, version] of writes)
      if (!isSame(version, readVersion(root, target))) writeVersion(root, target, version);
    writeVersion(baseline, path, inside);
  }
}

function requireBaseline({ gatewayId, sandbox, setup }: Session): string {
  const baseline = baselineFolder(gatewayId, sandbox.name);
  if (existsSync(baseline)) return baseline;
  throw new UsageError(
    `This machine has no copy of what was uploaded to ${sandbox.name}, so it cannot tell what was changed there.`,
    `To save the sandbox's files, run: ${setup} --save FOLDER\nTo upload the project, run: ${setup} --upload`,
  );
}

/** `review` shows the plan, before the question. */
export async function pullWork(choices: PullChoices, ui: Ui, review: (pull: Pull) => void): Promise<Pull> {
  const session = await openSession(choices, ui);
  const { instance, client, log } = session;
  const { name } = session.sandbox;
  return withSandboxLock(name, ui, async () => {
    const baseline = requireBaseline(session);
    const fetched = await fetchChanges(client, name, baseline);
    const selection = await selectUpload(
      instance,
      agentKeys().map(({ value }) => value),
    );
    const surroundings = await surroundingsOf(
      selection,
      instance.guardrails.files.map(({ path }) => path),
    );
    const changes = await planChanges(fetched, selection.root, surroundings, choices.include ?? []);
    review({ name, changes, applied: false });
    const taken = changes.filter(({ heldBack }) => !heldBack);
    if (choices.dryRun || taken.length === 0) return { name, changes, applied: false };
    await requireConsent(ui, `Apply ${count(taken.length, 'change')} to ${selection.root}?`, choices.yes);
    const params = {
      applied: taken.length,
      conflicts: taken.filter(({ conflict }) => conflict).length,
      held_back: changes.length - taken.length,
      included: choices.include,
    };
    await recordWork(log, 'agent pull', params, () =>
      Promise.resolve(applyChanges(taken, selection.root, surroundings, baseline)),
    );
    return { name, changes, applied: true };
  });
}
