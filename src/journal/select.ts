// Which changes a command is about.
import { UsageError } from '../base/errors.js';
import type { Change, Run } from './model.js';

const LIST = '"b2c changes list" shows them all. Old runs are removed after 30 days, or beyond 2 GiB.';

/** `last` is the latest run of an agent that changed something. An undo is named by its id. */
export function runNamed(
  typed: string,
  runs: readonly Run[],
  changes: readonly Change[],
): string | undefined {
  const wanted = typed.trim().toLowerCase();
  if (wanted !== 'last') return wanted;
  const undos = new Set(runs.flatMap(({ id, undoes }) => (undoes ? id : [])));
  return changes
    .filter(({ run }) => !undos.has(run))
    .sort((a, b) => a.timestamp_ms - b.timestamp_ms)
    .at(-1)?.run;
}

/** The changes with these ids, else those of the run, else all. */
export function selectChanges(
  runs: readonly Run[],
  changes: readonly Change[],
  choice: { ids?: string[]; run?: string },
): Change[] {
  let chosen = [...changes];
  if (choice.run !== undefined) {
    const id = runNamed(choice.run, runs, changes);
    if (id !== undefined && !runs.some((run) => run.id === id))
      throw new UsageError(
        `The journal has no run "${choice.run}". A run that wrote nothing is not in it.`,
        LIST,
      );
    chosen = chosen.filter(({ run }) => run === id);
  }
  const ids = new Set(choice.ids?.map((id) => id.trim().toLowerCase()));
  const known = new Set(chosen.map(({ id }) => id));
  for (const id of [...ids].filter((each) => !known.has(each))) {
    const hint = runs.some((run) => run.id === id) ? `That is a run: use --run ${id}.` : LIST;
    throw new UsageError(`There is no change "${id}"${choice.run ? ' in that run' : ''}.`, hint);
  }
  return ids.size > 0 ? chosen.filter(({ id }) => ids.has(id)) : chosen;
}

/** The undos that set out to take back one of these changes, which is still there. */
export function attemptsAt(changes: readonly Change[], runs: readonly Run[]): Run[] {
  const ids = new Set(changes.map(({ id }) => id));
  return runs.filter(({ undoes, undone }) => undoes?.some((id) => ids.has(id) && !undone.includes(id)));
}

/** The temporary archives that such undos left on the instance when they were cut short. */
export function leftoversOf(attempts: readonly Run[], changes: readonly Change[]): Change[] {
  const isTemporary = ({ method, url }: Change['writes'][number]): boolean =>
    method === 'SNAPSHOT' || (method === 'PUT' && /\/_upload-\d+\.zip$/.test(url));
  return changes.filter(
    ({ run, undone, writes }) =>
      !undone && attempts.some(({ id }) => id === run) && writes.every(isTemporary),
  );
}
