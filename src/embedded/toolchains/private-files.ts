// Secrets that users keep among their tools. Those folders are too large to search, so only the usual places count.
import { join } from 'node:path';
import { entriesOf } from '../../base/host/paths.js';
import type { Hidden } from '../../confine/confinement.js';
import { isSystem } from '../../confine/programs.js';
import { readSettings } from '../../sandbox/folders/git.js';
import { blankFor } from '../../sandbox/folders/hiding.js';
import { existing } from '../../sandbox/folders/user-places.js';
import { kindByName, withoutLogins } from '../../sandbox/secret-files.js';

/** Where the shown folders of nvm, asdf, mise, Volta and nodenv have one folder for each version of Node. */
const NODE_VERSIONS = ['node', 'installs/nodejs', 'installs/node', 'image/node', 'versions'];

/** `programFolders` are those on the PATH, and `managed` those of the version managers. */
export function privateFilesAmong(programFolders: readonly string[], managed: readonly string[]): Hidden[] {
  const versions = existing(managed.flatMap((folder) => NODE_VERSIONS.map((part) => join(folder, part))));
  const prefixes = [
    ...programFolders.map((folder) => join(folder, '..')),
    ...versions.flatMap((folder) => entriesOf(folder).map(({ name }) => join(folder, name))),
  ];
  // `npm login --global` writes there.
  const npmConfigs = existing(prefixes.map((prefix) => join(prefix, 'etc/npmrc'))).flatMap((path) => {
    const text = readSettings(path);
    return withoutLogins(text) === text ? [] : { path, content: withoutLogins(text) };
  });
  const besideScripts = programFolders
    .filter((folder) => !isSystem(folder))
    .flatMap((folder) =>
      entriesOf(folder).flatMap((entry) =>
        entry.isFile() && kindByName(entry.name) ? join(folder, entry.name) : [],
      ),
    );
  return [...npmConfigs, ...besideScripts.map((path) => ({ path, content: blankFor(path) }))];
}
