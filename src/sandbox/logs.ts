// Which audit log is a sandbox's. Two projects can use one name, so a log belongs to a project and a name.
// The first project keeps the plain name. Another one's log is called NAME@TAG, with a tag made from its path.
import { existsSync, statSync } from 'node:fs';
import { logNames } from '../audit/store/files.js';
import { UsageError, unlessThrown } from '../base/errors.js';
import { withLock } from '../base/host/lock.js';
import { realPath } from '../base/host/paths.js';
import { readRecord, recordFiles, recordPath, sha256, writeRecord } from '../base/host/records.js';
import { statePath } from '../base/host/state.js';

interface SandboxId {
  project: string;
  name: string;
}

interface LogOwner {
  version: 1;
  project: string;
}

/** What the records of both back ends say about who has used a name. */
interface UseRecord {
  version: 1;
  project?: string;
  sandboxes?: { name: string }[];
  projectDirectory?: string;
  name?: string;
}

const ownerPath = (log: string): string => recordPath('audit-owners', log);
const real = (project: string): string => realPath(project) ?? project;
const tagged = ({ project, name }: SandboxId): string => `${name}@${sha256(real(project)).slice(0, 8)}`;

/**
 * Release 0.1.0 noted no owner. Such a log goes to the project with the oldest record of its name,
 * unless that project has moved.
 */
function earliestUser(name: string): string | undefined {
  const files = ['embedded', 'openshell-agreed'].flatMap((kind) => recordFiles(statePath(kind)));
  const uses = files.flatMap((file) => {
    const record = unlessThrown(() => readRecord<UseRecord>(file, 1));
    const project = record?.project ?? record?.projectDirectory;
    const isUse = record?.name === name || record?.sandboxes?.some((sandbox) => sandbox.name === name);
    return project && isUse && existsSync(project)
      ? { project: real(project), time: statSync(file).mtimeMs }
      : [];
  });
  return uses.sort((a, b) => a.time - b.time)[0]?.project;
}

/** The project that a log belongs to. A log that was only filled from a saved file has none. */
export function ownerOf(log: string): string | undefined {
  const noted = readRecord<LogOwner>(ownerPath(log), 1)?.project;
  return noted ?? (logNames().includes(log) ? earliestUser(log) : undefined);
}

/** The name of a sandbox's log, which need not exist yet. */
export function logOf(id: SandboxId): string {
  const owner = ownerOf(id.name);
  return owner === undefined || owner === real(id.project) ? id.name : tagged(id);
}

/** The same, for a log that is about to be written. From now on it is this project's. */
export async function claimLog(id: SandboxId): Promise<string> {
  const project = real(id.project);
  if (readRecord<LogOwner>(ownerPath(id.name), 1)?.project === project) return id.name;
  return withLock(statePath('locks', 'audit-owners.lock'), () => {
    const first = ownerOf(id.name) ?? project;
    writeRecord<LogOwner>(ownerPath(id.name), { version: 1, project: first });
    if (first === project) return id.name;
    writeRecord<LogOwner>(ownerPath(tagged(id)), { version: 1, project });
    return tagged(id);
  });
}

/** The sandbox's name in a log's. */
export function withoutTag(log: string): string {
  return log.replace(/@[\da-f]{8}$/, '');
}

/** A name that picks this log from any folder. */
function fullName(log: string): string {
  const project = ownerOf(log);
  return project === undefined ? log : tagged({ project, name: withoutTag(log) });
}

/** The existing log that a typed name means: this project's, else the only one of that name. */
export function findLog(id: SandboxId): string | undefined {
  const logs = logNames().filter((log) => withoutTag(log) === withoutTag(id.name));
  if (withoutTag(id.name) !== id.name)
    return logs.find((log) => log === id.name || fullName(log) === id.name);
  if (logs.length < 2) return logs[0];
  const own = logs.find((log) => ownerOf(log) === real(id.project));
  if (own) return own;
  const choices = logs.map((log) => `  --name ${fullName(log)}   ${ownerOf(log) ?? ''}`.trimEnd());
  throw new UsageError(
    `Several projects have an audit log named "${id.name}".`,
    ["Run this in the project's folder, or choose one:", ...choices].join('\n'),
  );
}
