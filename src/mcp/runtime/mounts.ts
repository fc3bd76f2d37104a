import { join } from 'node:path';
import type { Hidden, Mount } from '../../confine/confinement.js';
import { writablePaths } from '../../confine/mount-plan.js';
import { gitSettings, hookFolders } from '../../sandbox/folders/git.js';
import { type Secrets, secretsIn } from '../../sandbox/folders/hiding.js';
import { scanProject } from '../../sandbox/folders/scan.js';
import { runsOnHost } from '../../sandbox/secret-files.js';
import { entriesOf, entryAt, isWithin, realPath } from '../../base/host/paths.js';
import { MIB, readText, writeAtomic } from '../../base/host/files.js';
import { unlessThrown } from '../../base/errors.js';
import { sha256 } from '../../base/host/records.js';
import { cachePath, privateFolder } from '../../base/host/state.js';
import { type Grants, ownFolders } from '../request/grants.js';
import { origins } from '../request/manifest.js';
import type { ServerRequest } from '../request/request.js';
import { looksSecret } from '../request/secrets.js';
import { wrappedFiles } from '../wrap/originals.js';
import { guardrailsPaths } from '../../sandbox/folders/guardrails.js';

export const readOnly = (path: string): Mount => ({ path, access: 'read' });

/** What git, an editor or an MCP client would run outside any sandbox, at the top of this folder. */
function runFromHost(folder: string): string[] {
  const settings = entriesOf(folder).filter(({ name }) => runsOnHost(name));
  const git = join(folder, '.git');
  return [...settings.map(({ name }) => join(folder, name)), ...hookFolders(git), ...gitSettings(git)];
}

/** The granted folders. What would let a server loosen its next run stays read-only, unless granted by name. */
export function grantedMounts({ manifest, grants, guard }: ServerRequest): Mount[] {
  const mounts = grants.folders.map(({ path, level }): Mount => ({ path, access: level }));
  const writable = writablePaths(mounts);
  const guarded = [
    origins.get(manifest)?.file,
    guard,
    ...writable.flatMap(guardrailsPaths),
    ...wrappedFiles(),
    ...writable.flatMap(runFromHost),
  ]
    .flatMap((path) => (typeof path === 'string' ? (realPath(path) ?? []) : []))
    .filter((path) => writable.some((folder) => isWithin(path, folder)))
    .filter((path) => !mounts.some((mount) => mount.path === path));
  return [...mounts, ...[...new Set(guarded)].map(readOnly)];
}

/** A client's list of servers often holds their tokens. */
function spellsOutSecret(file: string): boolean {
  const text =
    (entryAt(realPath(file) ?? file)?.isFile() && unlessThrown(() => readText(file, 64 * MIB))) || '';
  const settings = text.matchAll(/"([\w-]{1,100})"\s*:\s*"(?![^"]*\$\{)[^"]/g);
  return [...settings].some(([, name = '']) => looksSecret(name));
}

/** The secret files in the granted folders, without those that are granted by name. */
export function grantedSecretFiles({ folders }: Grants): Secrets {
  const granted = folders.map(({ path }) => path);
  const roots = granted.filter((path) => entryAt(path)?.isDirectory());
  const scans = roots.map((root) => scanProject(root, [...ownFolders(), ...roots]));
  const settings = scans.flatMap((scan) => scan.settings);
  const clientFiles = [
    ...settings.map((path) => (path.endsWith('/.mcp.json') ? path : join(path, 'mcp.json'))),
    ...wrappedFiles(),
  ];
  const { files, hidden } = secretsIn(scans, roots.length > 0 ? clientFiles.filter(spellsOutSecret) : []);
  const isHidden = (path: string): boolean =>
    !granted.includes(path) && roots.some((root) => isWithin(path, root));
  const keyFolders = hidden.map(({ path }) => path).filter((path) => path.endsWith('/.ssh'));
  return {
    files: [...files, ...keyFolders].filter(isHidden),
    hidden: hidden.filter(({ path }) => isHidden(path)),
  };
}

/** A file or an empty folder for Docker to mount over a hidden path. */
export function standInFor({ path, content = '' }: Hidden): string {
  if (entryAt(path)?.isDirectory()) return privateFolder(cachePath('stand-ins', 'empty'));
  const file = join(privateFolder(cachePath('stand-ins')), sha256(content).slice(0, 16));
  writeAtomic(file, content);
  return file;
}
