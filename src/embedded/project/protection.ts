import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { UsageError } from '../../base/errors.js';
import { entriesOf, entryAt, isWithin, realHome, realPath } from '../../base/host/paths.js';
import { cachePath, statePath } from '../../base/host/state.js';
import type { Hidden } from '../../confine/confinement.js';
import { REDIRECTIONS, gitSettings, hookFolders } from '../../sandbox/folders/git.js';
import { RESERVED, RESERVED_IN_HOME, START_UP_FILES } from '../../sandbox/secret-files.js';
import { secretsIn } from '../../sandbox/folders/hiding.js';
import { type Scan, scanProject } from '../../sandbox/folders/scan.js';

/** What a sandbox that can write to the project must still be kept from. */
export interface Protection {
  project: string;
  hidden: Hidden[];
  /** Those of the hidden paths that hold configuration or keys. */
  secretFiles: string[];
  readOnly: string[];
  /** Read-only too, but absent or empty: on Linux each needs an empty folder to mount. */
  reserved: string[];
  /** Absent files that must stay so. */
  forbidden: string[];
  /** Links to protected paths. No mount can keep a link in place, so they are watched. */
  links: string[];
  /** What was found, and what was not searched, to compare with after the run. */
  scan: Scan;
  skipped: string[];
}

const existing = (paths: readonly (string | undefined)[]): string[] => [
  ...new Set(paths.flatMap((path) => (path ? (realPath(path) ?? []) : []))),
];

/** The user's own credentials and ours. They are out of sight anyway, unless a mount happens to hold them. */
function userPlaces(home: string, shown: readonly string[]): string[] {
  const { XDG_CONFIG_HOME, XDG_DATA_HOME, XDG_RUNTIME_DIR, B2C_CONFIG_DIR, B2C_DATA_DIR, SSH_AUTH_SOCK } =
    process.env;
  const dotted = shown.some((folder) => isWithin(home, folder))
    ? entriesOf(home).filter(({ name }) => (name.startsWith('.') && name !== '.git') || name === 'Library')
    : [];
  return existing([
    ...dotted.map(({ name }) => join(home, name)),
    ...[XDG_CONFIG_HOME, XDG_DATA_HOME, XDG_RUNTIME_DIR, B2C_CONFIG_DIR, B2C_DATA_DIR, SSH_AUTH_SOCK],
    ...[XDG_CONFIG_HOME ?? join(home, '.config'), XDG_DATA_HOME ?? join(home, '.local/share')].map((base) =>
      join(base, 'b2c'),
    ),
    ...[statePath(), cachePath()],
  ]).filter((place) => !shown.includes(place));
}

/** This program, where the project holds it: it decides the next run. */
function ownCode(project: string): string[] {
  const root = dirname(dirname(fileURLToPath(import.meta.url)));
  return root === project ? [join(root, 'bin'), join(root, 'dist')] : [root];
}

/** To reserve `a/b/c` where there is no `a`, it is `a` that must be reserved. */
function outermostAbsent(path: string): string {
  return entryAt(dirname(path)) ? path : outermostAbsent(dirname(path));
}

/**
 * Surveys the project. `privateFiles` are the configuration's, `privateFolders` more of our own,
 * and `readable` the other folders that the user shows to the sandbox.
 */
export function protectionOf(
  project: string,
  {
    privateFiles,
    privateFolders,
    readable,
  }: Record<'privateFiles' | 'privateFolders' | 'readable', readonly string[]>,
): Protection {
  const home = realHome();
  const shown = [project, ...readable];
  const ours = existing([statePath(), ...privateFolders]);
  const clash = project === '/' ? project : shown.find((folder) => ours.some((own) => isWithin(folder, own)));
  if (clash) {
    throw new UsageError(
      `A sandbox cannot be given ${clash}.`,
      'Run this in your project, or name it with --project-directory.',
    );
  }
  const skipped = [...userPlaces(home, shown), ...ours];
  const scan = scanProject(project, skipped);
  const beside = readable
    .filter((folder) => entryAt(folder)?.isDirectory())
    .map((folder) => scanProject(folder, skipped));
  const secrets = secretsIn([scan, ...beside], privateFiles);

  const inProject = (path: string): boolean => path !== project && isWithin(path, project);
  const isAbsent = (path: string): boolean =>
    inProject(path) && !entryAt(path) && realPath(dirname(path)) === dirname(path);
  const inHome = (names: string[]): string[] => names.map((name) => join(home, name));
  const hooks = scan.gitFolders.flatMap(hookFolders);
  const guarded = [
    ...scan.settings,
    ...scan.gitPointers,
    ...hooks,
    ...scan.gitFolders.flatMap(gitSettings),
    ...ownCode(project),
  ];
  const hidden = [...secrets.hidden, ...skipped.map((path) => ({ path }))];
  const isHidden = (path: string): boolean =>
    hidden.some((other) => isWithin(path, other.path) && inProject(other.path));
  const redirections = scan.gitFolders.flatMap((folder) =>
    [...REDIRECTIONS, 'config'].map((name) => join(folder, name)),
  );
  // An empty one may be another run's, and gone before this one starts.
  const isVacant = (path: string): boolean =>
    isAbsent(path) ||
    (inProject(path) &&
      realPath(path) === path &&
      Boolean(entryAt(path)?.isDirectory()) &&
      entriesOf(path).length === 0);
  const reserved = [
    ...RESERVED.map((name) => join(project, name)),
    ...hooks.map(outermostAbsent),
    ...inHome(RESERVED_IN_HOME),
  ].filter(isVacant);
  return {
    project,
    hidden,
    secretFiles: secrets.files,
    readOnly: existing(guarded).filter(
      (path) => inProject(path) && !isHidden(path) && !reserved.includes(path),
    ),
    reserved,
    forbidden: [...redirections, ...inHome(START_UP_FILES)].filter(isAbsent),
    links: [...privateFiles, ...scan.secrets, ...guarded, ...inHome(START_UP_FILES)].filter(
      (path) => inProject(path) && entryAt(path)?.isSymbolicLink(),
    ),
    scan,
    skipped,
  };
}
