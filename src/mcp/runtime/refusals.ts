// The kernel does not say when it refuses a file. But a tool that then fails quotes the system's error,
// and with the path and the grants that is enough to tell which grant is missing.
import { resolve } from 'node:path';
import { isWithin } from '../../base/host/paths.js';
import { SCRATCH_FOLDERS } from '../../confine/mount-plan.js';
import { isSystem } from '../../confine/programs.js';
import { stringsIn } from '../../guard/validator.js';
import type { FolderGrant } from '../request/grants.js';

const READ_ONLY = /\bEROFS\b|read-only file ?system|readonly database/i;
const FORBIDDEN = /\bE(ACCES|PERM)\b|permission denied|operation not permitted|unable to (unlink|write)/i;
const MISSING = /\bENOENT\b|no such file or directory|NoSuchPathError/i;

/** Where an error names its path: in quotes, bare as a shell's tools have it, or relative. */
const PATH_PLACES = [
  /(?<=['"‘`])\/[^'"’`]+(?=['"’`])/,
  /(?<=(?:open|mkdir|stat|scandir|unlink|rmdir|rename|remove|:) ['"‘])[^'"’]+(?=['"’])/,
  /(?<=^|\s)\/[^:]+(?=: [^:]+$)/,
];

/** The path in the error's own line or, failing that, one among the call's arguments. */
function pathIn(line: string, args: unknown): string | undefined {
  const named = PATH_PLACES.map((place) => place.exec(line)?.[0]).find(Boolean);
  const path = named ?? [...stringsIn(args)].find((text) => /^\/[^\n]{1,1000}$/.test(text));
  return path && resolve(path);
}

/** `own` is what the server has without a grant. */
export function explainRefusal(
  failure: string,
  args: unknown,
  { folders, own }: { folders: readonly FolderGrant[]; own: readonly string[] },
): string | undefined {
  // Other lines, such as a traceback's, name other paths.
  const lines = failure.slice(0, 4096).split('\n');
  const text = lines.find((line) => [READ_ONLY, FORBIDDEN, MISSING].some((error) => error.test(line)));
  if (text === undefined) return undefined;
  const path = pathIn(text, args);
  if (READ_ONLY.test(text))
    return `The sandbox refused to change ${path ?? 'a file'}: that needs a grant, such as --write.`;
  if (!path) return undefined;
  const grant = folders.findLast((each) => isWithin(path, each.path));
  if (grant?.level === 'write' && FORBIDDEN.test(text))
    return `The sandbox refused to delete or rename in ${grant.path}: that needs the grant --delete.`;
  const isShown =
    grant || isSystem(path) || SCRATCH_FOLDERS.includes(path) || own.some((folder) => isWithin(path, folder));
  if (!isShown && MISSING.test(text))
    return `The sandbox does not show ${path}: that needs a grant, such as --read.`;
  return undefined;
}
