// `agent pull`: brings what was done to a sandbox's project into the project here.
import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { Failure, UsageError } from '../../base/errors.js';
import { entryAt, isWithin } from '../../base/host/paths.js';
import { count } from '../../base/text.js';
import { type Ui, requireConsent } from '../../base/ui.js';
import { gitSettings, hookFolders } from '../../sandbox/folders/git.js';
import type { Choices } from '../../sandbox/model.js';
import { agentKeys } from '../agent.js';
import { recordWork } from '../apply/apply-log.js';
import { withSandboxLock } from '../apply/sandbox-lock.js';
import { type Session, openSession } from '../run/session.js';
import { type UploadSelection, selectUpload } from '../upload/selection.js';
import { baselineFolder } from './baseline.js';
import { type Change, fetchChanges } from './fetch.js';
import { type Hold, OVERRULABLE, type Surroundings, belowAnyOf, holdBack } from './hold-back.js';
import { type Merged, merge } from './merge.js';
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

function surroundingsOf({ root, leftOut }: UploadSelection): Surroundings {
  // The project may be one folder of a larger repository.
  let top = root;
  while (!existsSync(join(top, '.git')) && top !== dirname(top)) top = dirname(top);
  const gitFolder = join(top, '.git');
  return {
    kindAt(path) {
      const entry = entryAt(join(root, path));
      return entry && (entry.isSymbolicLink() ? 'link' : entry.isDirectory() ? 'folder' : 'file');
    },
    isLeftOut: belowAnyOf(leftOut.map(({ path }) => path)),
    isReadByGit: belowAnyOf(
      [...hookFolders(gitFolder), ...gitSettings(gitFolder)].map((path) => relative(root, path)),
    ),
  };
}

async function planChanges(
  changes: Change[],
  selection: UploadSelection,
  include: string[],
): Promise<PlannedChange[]> {
  const { root } = selection;
  const surroundings = surroundingsOf(selection);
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
    planned.push({ ...change, here, ...(await merge(change, here)) });
  }
  return planned;
}

/** The baseline follows each file, so that the next pull shows only newer work. */
function applyChanges(changes: PlannedChange[], root: string, baseline: string): void {
  const touched = changes.find(({ path, here }) => here && !isSame(here, readVersion(root, path)));
  if (touched)
    throw new Failure(`${touched.path} was changed meanwhile. Nothing was applied.`, 'Run this again.');
  // A deletion can make room for another change.
  const isDeletion = ({ inside }: Change): number => Number(inside.kind === 'deleted');
  for (const { path, inside, writes } of changes.toSorted((a, b) => isDeletion(b) - isDeletion(a))) {
    for (const [target, version] of writes) writeVersion(root, target, version);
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
    const changes = await planChanges(fetched, selection, choices.include ?? []);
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
      Promise.resolve(applyChanges(taken, selection.root, baseline)),
    );
    return { name, changes, applied: true };
  });
}
