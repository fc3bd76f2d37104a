// From the writes that were sent to the changes that people see.
import { isArchive, isBelow } from './dav/urls.js';
import { describe } from './describe.js';
import { type Change, type Run, type Write, keyOf } from './model.js';

/** The archive that a write makes, if any. */
function archiveOf({ method, url, what }: Write): string | undefined {
  if (what !== undefined) return undefined;
  return method === 'ZIP' ? `${url}.zip` : method === 'PUT' && isArchive(url) ? url : undefined;
}

/** Whether the writes make an archive where none was, use it, and delete it as it was made. */
function isTemporary(url: string, writes: Write[]): boolean {
  const moves = writes.flatMap(({ items }) => items.filter((item) => item.url === url));
  const isUsed = writes.some(({ method }) => method === 'UNZIP' || method === 'ZIP');
  if (writes.some(({ reason, method }) => reason && method !== 'UNZIP'))
    return isUsed && moves.every(({ before }) => before === null);
  const madeFolders = writes.some(({ items }) => items.some((item) => item.url !== url));
  return (
    (isUsed || !madeFolders) &&
    moves.every(({ before }, index) => before === (moves[index - 1]?.after ?? null))
  );
}

/** Leaves out the archives that came and went. The folders that were made for one count as its UNZIP's. */
function withoutTemporaryArchives(writes: Write[]): Write[][] {
  const groups = new Map(writes.map((write) => [write, [write]]));
  const lives = new Map<string, Write[]>();
  for (const write of writes) {
    const made = archiveOf(write);
    if (made && !lives.has(made)) lives.set(made, []);
    const url = made ?? write.url;
    const life = made || ['UNZIP', 'DELETE'].includes(write.method) ? lives.get(url) : undefined;
    for (const item of write.items) if (!life || item.url !== url) lives.delete(item.url);
    life?.push(write);
    if (!life || write.method !== 'DELETE' || write.outcome !== 'done') continue;
    lives.delete(url);
    if (!isTemporary(url, life)) continue;
    const others = life.filter(({ method }) => method !== 'UNZIP');
    const folders = others.map((each) => ({
      ...each,
      reason: undefined,
      items: each.items.filter((item) => item.url !== url),
    }));
    groups
      .get(life.find(({ method }) => method === 'UNZIP') ?? write)
      ?.unshift(...folders.filter(({ items }) => items.length > 0));
    for (const other of others) groups.delete(other);
  }
  return [...groups.values()];
}

/** Some clients delete a file or a cartridge just before they upload it. */
function refills(write: Write, [deletion, ...rest]: Write[]): boolean {
  if (deletion?.method !== 'DELETE' || deletion.what || deletion.reason || rest.length > 0) return false;
  if (write.what || write.reason) return false;
  if (write.method === 'PUT') return write.url === deletion.url;
  return write.method === 'UNZIP' && write.items.some(({ url }) => isBelow(url, deletion.url));
}

function changeOf(run: Run, writes: Write[]): Change {
  const { number, timestamp_ms, outcome, status, method } = writes.at(-1) as Write;
  const doubt = `${status ? `the server answered ${status}` : 'no answer came'}, so this may not have happened`;
  const open = writes.some(({ isOpen }) => isOpen) ? 'what it made is not known' : undefined;
  const reason = writes.find((write) => write.reason)?.reason ?? open;
  const what = describe(writes) + (outcome === 'unknown' && method !== 'SNAPSHOT' ? ` (${doubt})` : '');
  return {
    id: `${run.id}-${number}`,
    run: run.id,
    timestamp_ms,
    what,
    undoable: !reason,
    undone: false,
    reason,
    writes,
  };
}

function changesOfRun(run: Run): Change[] {
  const groups: Write[][] = [];
  for (const group of withoutTemporaryArchives(run.writes.filter(({ outcome }) => outcome !== 'none'))) {
    while (refills(group.at(-1) as Write, groups.at(-1) ?? [])) group.unshift(...(groups.pop() ?? []));
    groups.push(group);
  }
  return groups.map((writes) => changeOf(run, writes));
}

const keysOf = ({ writes }: Change): string[] => writes.flatMap(({ items }) => items.map(keyOf));

/** The changes of these runs, oldest first. An undo counts only while it has not been undone itself. */
export function changesOf(runs: readonly Run[]): Change[] {
  const byRun = new Map(runs.map((run) => [run, changesOfRun(run)]));
  const changes = [...byRun.values()].flat();
  const byId = new Map(changes.map((change) => [change.id, change]));
  for (const run of runs.toReversed()) {
    const redone = new Set(
      byRun
        .get(run)
        ?.filter(({ undone }) => undone)
        .flatMap(keysOf),
    );
    for (const change of run.undone.flatMap((id) => byId.get(id) ?? []))
      change.undone ||= !keysOf(change).some((key) => redone.has(key));
  }
  return changes;
}
