// A server's own home, which lasts from one run to the next.
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../base/host/records.js';
import { privateFolder } from '../../base/host/state.js';
import { gitIdentity } from '../../sandbox/git/identity.js';
import { withHomeFiles } from '../../confine/home-files.js';
import { serverHomes } from '../request/grants.js';
import { knownServer } from '../request/known-servers.js';
import { type ServerRequest, logNameOf } from '../request/request.js';

export interface Home {
  path: string;
  env: Record<string, string>;
  /** The command, after a step that sets the home up. */
  enter(command: readonly string[]): readonly string[];
}

export function homePathOf(name: string, identity: string): string {
  return join(serverHomes(), `${logNameOf(name).slice(4, 44)}-${sha256(identity).slice(0, 12)}`);
}

/** A server that can write may commit, so it learns the user's name and address, and no other git setting. */
export async function openHome({ manifest, grants }: ServerRequest, identity: string): Promise<Home> {
  const path = realpathSync(privateFolder(homePathOf(manifest.name, identity)));
  const writable = grants.folders.find(({ level }) => level !== 'read');
  const author = writable && (await gitIdentity(writable.path));
  const files = Object.entries(knownServer(manifest.package_name).homeFiles ?? {});
  return {
    path,
    env: { HOME: path, ...Object.fromEntries(files.map(([name, file]) => [name, join(path, file)])) },
    enter: (command) => withHomeFiles(command, author ? { '.config/git/config': author } : undefined),
  };
}
