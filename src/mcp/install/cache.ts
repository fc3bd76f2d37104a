// Each attempt installs into a new folder, and a record names it once it is complete. So an install that was
// cut short is never used, and two at once need no lock.
import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { entriesOf, entryAt } from '../../base/host/paths.js';
import { readRecord, sha256, writeRecord } from '../../base/host/records.js';
import { cachePath, privateFolder } from '../../base/host/state.js';
import type { Ui } from '../../base/ui.js';
import type { MCPManifest } from '../request/manifest.js';
import { bareName, chooseProgram, readPackage } from './package.js';

export interface Installer {
  /** What, besides the package, decides whether an install can be used again. */
  key(): string[];
  /** Gives the host's Python, if the install is tied to one. */
  install(folder: string): Promise<string | undefined>;
}

export interface Installed {
  folder: string;
  version: string;
  /** The server's program, relative to the folder. */
  program: string;
  python?: string;
}

interface InstallRecord {
  version: 1;
  folder: string;
  package: { version: string; programs: string[] };
  python?: string;
}

const DAY_MS = 24 * 60 * 60 * 1000;

function usableRecord(home: string): InstallRecord | undefined {
  const record = readRecord<InstallRecord>(join(home, 'installed.json'), 1);
  if (!record || !existsSync(join(home, record.folder))) return undefined;
  return record.python === undefined || existsSync(record.python) ? record : undefined;
}

function sweep(home: string): void {
  for (const { name } of entriesOf(home)) {
    const age = Date.now() - (entryAt(join(home, name))?.mtimeMs ?? 0);
    if (age > DAY_MS) rmSync(join(home, name), { recursive: true, force: true });
  }
}

async function install(home: string, manifest: MCPManifest, installer: Installer): Promise<InstallRecord> {
  sweep(home);
  const folder = mkdtempSync(join(home, 'files-'));
  let record: InstallRecord | undefined;
  try {
    const python = await installer.install(folder);
    record = usableRecord(home);
    record ??= { version: 1, folder: basename(folder), package: readPackage(manifest, folder), python };
    writeRecord(join(home, 'installed.json'), record);
    return record;
  } finally {
    if (record?.folder !== basename(folder)) rmSync(folder, { recursive: true, force: true });
  }
}

export async function installOnce(
  manifest: MCPManifest,
  installer: Installer,
  ui: Pick<Ui, 'step'>,
): Promise<Installed> {
  const { registry, package_name: name = '', version } = manifest;
  const key = sha256(JSON.stringify([registry, name, version, installer.key()])).slice(0, 12);
  const label = bareName(name).slice(0, 40);
  const home = realpathSync(privateFolder(cachePath('mcp', `${label}-${key}`)));
  let record = usableRecord(home);
  if (!record) {
    ui.step(`Installing ${name} from ${registry}, confined`);
    record = await install(home, manifest, installer);
    ui.step(`Installed ${name} ${record.package.version}`);
  }
  return {
    folder: join(home, record.folder),
    version: record.package.version,
    program: chooseProgram(manifest, record.package.programs),
    python: record.python,
  };
}
