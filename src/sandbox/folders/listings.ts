// What each folder of a large project held at the last start. Any change to a folder's entries changes its time,
// which no program can set back, so only the folders with a new time need to be read again.
import { statfsSync } from 'node:fs';
import { unlessThrown } from '../../base/errors.js';
import { writeAtomic } from '../../base/host/files.js';
import { entryAt, realHome } from '../../base/host/paths.js';
import { readRecord, recordPath, sha256 } from '../../base/host/records.js';
import { privateFolder, statePath } from '../../base/host/state.js';
import { NAME_RULES } from '../secret-files.js';
import type { Findings } from './scan.js';

export interface Listing {
  name: string;
  /** The folder's inode and time. Empty where those cannot vouch for the rest. */
  stamp: string;
  found: [kind: keyof Findings, name: string][];
  subfolders: Listing[];
}

interface Stored {
  version: 1;
  rules: string;
  top: Listing;
}

/** Times are coarse, so what has just changed could change again and keep its time. */
export const SETTLED_MS = 2000;

/** The type numbers of ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs. A network drive's times can lag. */
const LOCAL_FILE_SYSTEMS = [0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0x01021994, 0x794c7630];

/** The device of a folder, if the times of its folders can be relied on. */
export function reliableDevice(folder: string): number | undefined {
  const device = entryAt(folder)?.dev;
  const isReliable =
    process.platform === 'linux'
      ? LOCAL_FILE_SYSTEMS.includes(unlessThrown(() => statfsSync(folder).type) ?? 0)
      : device === entryAt(realHome())?.dev;
  return isReliable ? device : undefined;
}

// Both only save time, so a fault in either is no reason to stop.

export function storedListing(folder: string): Listing | undefined {
  const stored = unlessThrown(() => readRecord<Stored>(recordPath('listings', folder), 1));
  return stored?.rules === sha256(NAME_RULES) ? stored.top : undefined;
}

export function storeListing(folder: string, top: Listing): void {
  const stored: Stored = { version: 1, rules: sha256(NAME_RULES), top };
  unlessThrown(() => {
    privateFolder(statePath('listings'));
    writeAtomic(recordPath('listings', folder), JSON.stringify(stored), 0o600);
  });
}
