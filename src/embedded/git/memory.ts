// What is remembered of a repository between runs. A command can commit any editor setting or hook, so only the
// commits that the user had before it ran can vouch for such a file.
import { runGit } from '../../base/host/git.js';
import { readRecord, recordPath, writeRecord } from '../../base/host/records.js';

export interface Memory {
  version: 1;
  /** The commits that branches and tags have pointed at through no sandbox's doing. */
  trusted: string[];
  /** The other ones, at the end of the last run. Unset until that run has ended in good order. */
  madeInside?: string[];
  /** Hashes of the sample files, such as .env.example, that a command could read or has written. */
  seenSamples: string[];
  /** The secret files in the history, and a hash of the commits and names that were searched. */
  history?: { searched: string; files: string[] };
}

/** Beside the current ones. They vouch for the branches that commands have moved on since. */
const MOST_EARLIER_TIPS = 100;

/** The commits that HEAD, branches and tags point at. */
export async function tipsOf(workTree: string): Promise<string[]> {
  const { stdout } = await runGit(workTree, ['show-ref', '--head', '--hash']);
  return [...new Set(stdout.split('\n').filter(Boolean))];
}

export function remember(data: string, memory: Memory): void {
  writeRecord(recordPath('repositories', data), memory);
}

/** The memory of the repository in `data`, for a run that starts with these tips. */
export function recall(data: string, tips: readonly string[]): Memory {
  const last = readRecord<Memory>(recordPath('repositories', data), 1);
  const doubtful = new Set(last ? (last.madeInside ?? tips) : []);
  const trusted = new Set([...tips.filter((tip) => !doubtful.has(tip)), ...(last?.trusted ?? [])]);
  const memory: Memory = {
    version: 1,
    trusted: [...trusted].slice(0, tips.length + MOST_EARLIER_TIPS),
    seenSamples: last?.seenSamples ?? [],
    history: last?.history,
  };
  remember(data, memory);
  return memory;
}
