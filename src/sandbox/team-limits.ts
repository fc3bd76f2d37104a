// The limits that the team's file had at the project's last real run or setup. They are kept for the project, so that
// neither a new sandbox nor the other back end can lose one unseen.
import { realPath } from '../base/host/paths.js';
import { readRecord, recordPath, writeRecord } from '../base/host/records.js';
import type { Ceiling } from '../config/guardrails/types.js';
import type { Instance } from '../config/types.js';

interface TeamLimits {
  version: 1;
  project: string;
  ceilings: Ceiling[];
}

const fileOf = (project: string): string => recordPath('team-limits', realPath(project) ?? project);

export function lastTeamLimits({ projectDirectory }: Instance): Ceiling[] {
  return readRecord<TeamLimits>(fileOf(projectDirectory), 1)?.ceilings ?? [];
}

/** Call it once the user has agreed to the run. */
export function rememberTeamLimits(instance: Instance): void {
  const project = instance.projectDirectory;
  const ceilings = instance.guardrails.ceilings.filter(({ owner }) => owner === 'team');
  if (JSON.stringify(ceilings) !== JSON.stringify(lastTeamLimits(instance)))
    writeRecord<TeamLimits>(fileOf(project), { version: 1, project, ceilings });
}
