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

/** The path that the error quotes or, failing that, one among the call's arguments. */
function pathIn(failure: string, args: unknown): string | undefined {
  const quoted = /(?:open|mkdir|stat|scandir|unlink|rmdir|rename|:) ['"]([^'"\n]+)['"]/.exec(failure)?.[1];
  const absolute = /(?<=['"])\/[^'"\n]+(?=['"])/.exec(failure)?.[0];
  const path = absolute ?? quoted ?? [...stringsIn(args)].find((text) => /^\/[^\n]{1,1000}$/.test(text));
  return path && resolve(path);
}

/** `own` is what the server has without a grant. */
export function explainRefusal(
  failure: string,
  args: unknown,
  { folders, own }: { folders: readonly FolderGrant[]; own: readonly string[] },
): string | undefined {
  const text = failure.slice(0, 4096);
  const path = [READ_ONLY, FORBIDDEN, MISSING].some((error) => error.test(text)) && pathIn(text, args);
  if (!path) return undefined;
  const grant = folders.findLast((each) => isWithin(path, each.path));
  if (READ_ONLY.test(text))
    return `The sandbox refused to change ${path}: that needs a grant, such as --write.`;
  if (grant?.level === 'write' && FORBIDDEN.test(text))
    return `The sandbox refused to delete or rename in ${grant.path}: that needs the grant --delete.`;
  const isShown =
    grant || isSystem(path) || SCRATCH_FOLDERS.includes(path) || own.some((folder) => isWithin(path, folder));
  if (!isShown && MISSING.test(text))
    return `The sandbox does not show ${path}: that needs a grant, such as --read.`;
  return undefined;
}
