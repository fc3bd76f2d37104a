// Removes the oldest runs, and the contents that only they needed.
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { MIB } from '../../base/host/files.js';
import { withLock } from '../../base/host/lock.js';
import { entriesOf } from '../../base/host/paths.js';
import { type Run, isContent } from '../model.js';
import { Contents } from './contents.js';
import { SMALL_BYTES } from './hasher.js';
import { type JournalFiles, journalFiles, journalNames } from './files.js';
import { isRunning, readRuns, runFile } from './runs.js';

const RETENTION = { ageMs: 30 * 24 * 3600 * 1000, bytes: 2048 * MIB };

const statsIn = (folder: string): { size: number; mtimeMs: number }[] =>
  entriesOf(folder).flatMap(({ name }) => statSync(join(folder, name), { throwIfNoEntry: false }) ?? []);

function hashesOf(run: Run): string[] {
  return run.writes.flatMap(({ items }) =>
    items.flatMap(({ before, after }) => [before, after].filter(isContent)),
  );
}

/** Leaves only the needed contents. The new index is on the disk before any old file goes. */
async function repack(files: JournalFiles, old: Contents, needed: Set<string>): Promise<void> {
  const fresh = new Contents(files);
  fresh.locations.clear();
  const spoiled = new Set(
    [...old.locations.values()].filter(({ hash }) => !needed.has(hash)).map(({ pack }) => pack),
  );
  for (const location of old.locations.values()) {
    if (!needed.has(location.hash)) continue;
    if (spoiled.has(location.pack) && location.size < SMALL_BYTES)
      await fresh.add(await old.read(location.hash));
    else fresh.list(location);
  }
  fresh.save();
  const kept = new Set([fresh.indexName, ...[...fresh.locations.values()].map(({ pack }) => pack)]);
  const unneeded = entriesOf(files.contents).filter(({ name }) => !kept.has(name));
  // Indexes go first, so that none ever names a pack that is gone.
  for (const ending of ['.index', '.pack'])
    for (const { name } of unneeded) if (name.endsWith(ending)) rmSync(join(files.contents, name));
}

/** Keeps the newest runs that fit the age and the size. The very newest is kept whatever its size. */
export async function prune(files: JournalFiles, { ageMs, bytes } = RETENTION): Promise<void> {
  const isOld = ({ mtimeMs }: { mtimeMs: number }): boolean => Date.now() - mtimeMs > ageMs;
  const stats = statsIn(files.runs);
  const total = [...stats, ...statsIn(files.contents)].reduce((sum, { size }) => sum + size, 0);
  if (total <= bytes && !stats.some(isOld)) return;

  await withLock(files.lock, async () => {
    const runs = readRuns(files).map((run) => ({ run, stat: statSync(runFile(files, run.id)) }));
    // A run under way may rely on any content. It prunes when it ends.
    if (runs.some(({ run, stat }) => isRunning(run) && !isOld(stat))) return;
    const contents = new Contents(files);
    const needed = new Set<string>();
    let used = 0;
    for (const [index, { run, stat }] of runs.sort((a, b) => b.stat.mtimeMs - a.stat.mtimeMs).entries()) {
      const added = [...new Set(hashesOf(run))].filter((hash) => !needed.has(hash));
      used += added.reduce((sum, hash) => sum + (contents.locations.get(hash)?.size ?? 0), stat.size);
      if (isOld(stat) || (used > bytes && index > 0)) rmSync(runFile(files, run.id));
      else for (const hash of added) needed.add(hash);
    }
    await repack(files, contents, needed);
  });
}

/** A sandbox that was removed, or is no longer used, has no run that would prune its journal. So each prunes them all. */
export async function pruneAll(own: string): Promise<void> {
  for (const name of journalNames().filter((each) => each !== own))
    await prune(journalFiles(name)).catch(() => undefined);
  await prune(journalFiles(own));
}
