// What a sandbox must not read in the folders that it is shown.
import { entryAt, realPath } from '../../base/host/paths.js';
import { withoutLogins } from '../secret-files.js';
import { configFiles, readSettings } from './git.js';
import { type Scan, scanProject } from './scan.js';
import { existing } from './user-places.js';

export interface Secrets {
  /** The real paths of the files that hold configuration or keys. */
  files: string[];
  /** Those, and all else to hide, each with what it appears to hold. It fits `Confinement.hidden`. */
  hidden: { path: string; content?: string }[];
}

function hardLinksTo(files: readonly string[], scans: readonly Scan[]): string[] {
  const identities = new Set(
    files.flatMap((file) => {
      const entry = entryAt(file);
      return entry?.isFile() && entry.nlink > 1 ? [`${entry.dev} ${entry.ino}`] : [];
    }),
  );
  const links: string[] = [];
  if (identities.size === 0) return links;
  for (const { folder, skipped } of scans) {
    scanProject(folder, skipped, (path) => {
      const entry = entryAt(path);
      if (identities.has(`${entry?.dev} ${entry?.ino}`)) links.push(path);
    });
  }
  return links;
}

/** Tools that find a dw.json expect JSON in it. */
export function blankFor(path: string): string {
  return path.endsWith('.json') ? '{}\n' : '';
}

/** The secrets in these folders. `alsoFiles` hold secrets whatever their names are. */
export function secretsIn(scans: readonly Scan[], alsoFiles: readonly string[] = []): Secrets {
  const named = [...alsoFiles, ...scans.flatMap(({ secrets }) => secrets)];
  // A link's target is hidden only if it is a file: `.env` can also lead to a Python environment.
  const files = [...new Set(named.flatMap((path) => realPath(path) ?? []))].filter(
    (path) => !entryAt(path)?.isDirectory(),
  );
  const contents = new Map<string, string | undefined>();
  for (const { gitFolders, npmConfigs, unknown } of scans) {
    for (const path of unknown) contents.set(path, undefined);
    for (const path of [...npmConfigs, ...existing(gitFolders.flatMap(configFiles))]) {
      const text = readSettings(path);
      if (withoutLogins(text) !== text) contents.set(path, withoutLogins(text));
    }
  }
  for (const path of [...files, ...hardLinksTo(files, scans)]) contents.set(path, blankFor(path));
  return { files, hidden: [...contents].map(([path, content]) => ({ path, content })) };
}
