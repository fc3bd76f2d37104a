// The secret files that a server does not see in its granted folders. They are those that `agent run` hides.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { unlessThrown } from '../../base/errors.js';
import { atExit } from '../../base/host/ending.js';
import { MIB, readText, writeAtomic } from '../../base/host/files.js';
import { entryAt, isWithin, realHome, realPath } from '../../base/host/paths.js';
import { sha256 } from '../../base/host/records.js';
import { cachePath, privateFolder } from '../../base/host/state.js';
import type { Hidden } from '../../confine/confinement.js';
import { type Secrets, secretsIn } from '../../sandbox/folders/hiding.js';
import { scanProject } from '../../sandbox/folders/scan.js';
import { userPlaces } from '../../sandbox/folders/user-places.js';
import { type IndexEntry, indexEntries } from '../../sandbox/git/index-entries.js';
import { type Checkout, disguised, settingsInside } from '../../sandbox/git/inside.js';
import { type Grants, ownFolders } from '../request/grants.js';
import { looksSecret } from '../request/secrets.js';
import { wrappedFiles } from '../wrap/originals.js';

export interface Hiding {
  hidden: Hidden[];
  /** The folder of git's settings, which the server must be shown, and the variables that name it. */
  readable: string[];
  env: Record<string, string>;
  /** The folders with an `.openshell` that the search came across. */
  projects: string[];
}

export const NO_HIDING: Hiding = { hidden: [], readable: [], env: {}, projects: [] };

/** A client's list of servers often holds their tokens. */
function spellsOutSecret(file: string): boolean {
  const text =
    (entryAt(realPath(file) ?? file)?.isFile() && unlessThrown(() => readText(file, 64 * MIB))) || '';
  const settings = text.matchAll(/"([\w-]{1,100})"\s*:\s*"(?![^"]*\$\{)[^"]/g);
  return [...settings].some(([, name = '']) => looksSecret(name));
}

/** The secret files in the granted folders, without those that are granted by name. */
export function grantedSecretFiles({
  folders,
}: Grants): Secrets & Record<'gitFolders' | 'projects', string[]> {
  const granted = folders.map(({ path }) => path);
  const roots = granted.filter((path) => entryAt(path)?.isDirectory());
  const isHidden = (path: string): boolean =>
    !granted.includes(path) && roots.some((root) => isWithin(path, root));
  const places = userPlaces(realHome(), granted).filter(
    (path) => isHidden(path) && !ownFolders().includes(path),
  );
  const scans = roots.map((root) =>
    scanProject(root, [...ownFolders(), ...places, ...roots.filter((other) => other !== root)]),
  );
  const settings = scans.flatMap((scan) => scan.settings);
  const clientFiles = [
    ...settings.map((path) => (path.endsWith('/.mcp.json') ? path : join(path, 'mcp.json'))),
    ...wrappedFiles().filter(isHidden),
  ];
  const { files, hidden } = secretsIn(scans, clientFiles.filter(spellsOutSecret));
  const keyFolders = hidden.map(({ path }) => path).filter((path) => path.endsWith('/.ssh'));
  return {
    files: [...files, ...keyFolders, ...places].filter(isHidden),
    hidden: [...hidden, ...places.map((path) => ({ path }))].filter(({ path }) => isHidden(path)),
    gitFolders: scans.flatMap((scan) => scan.gitFolders).filter((path) => basename(path) === '.git'),
    projects: settings.filter((path) => basename(path) === '.openshell').map((path) => dirname(path)),
  };
}

async function checkoutAt(gitFolder: string, hidden: readonly Hidden[]): Promise<Checkout> {
  const workTree = dirname(gitFolder);
  const inside = hidden
    .map(({ path }) => path)
    .filter((path) => isWithin(path, workTree) && !isWithin(path, gitFolder));
  const folders = inside.filter((path) => entryAt(path)?.isDirectory());
  const files = inside.filter((path) => !folders.includes(path));
  const tracked = files.length > 0 ? await indexEntries(workTree, files).catch(() => undefined) : undefined;
  return { workTree, gitFolder, folders, files, tracked: tracked ?? new Map<string, IndexEntry>() };
}

/** Git would take a hidden file for one that was emptied, and commit that. So it gets settings that pass them by. */
export async function hideSecretFilesIn(grants: Grants): Promise<Hiding> {
  const { hidden, gitFolders, projects } = grantedSecretFiles(grants);
  if (hidden.length === 0 || gitFolders.length === 0) return { ...NO_HIDING, hidden, projects };
  const checkouts = await Promise.all(gitFolders.map((folder) => checkoutAt(folder, hidden)));
  const tracked = new Map(checkouts.flatMap((checkout) => [...checkout.tracked]));
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'b2c-git-')));
  atExit(() => rmSync(folder, { recursive: true, force: true }));
  return {
    hidden: hidden.map((file) => disguised(file, tracked.get(file.path))),
    readable: [folder],
    projects,
    env: settingsInside(folder, new Map(), checkouts).env,
  };
}

/** A file or an empty folder for Docker to mount over a hidden path. */
export function standInFor({ path, content = '' }: Hidden): string {
  if (entryAt(path)?.isDirectory()) return privateFolder(cachePath('stand-ins', 'empty'));
  const file = join(privateFolder(cachePath('stand-ins')), sha256(content).slice(0, 16));
  writeAtomic(file, content);
  return file;
}
