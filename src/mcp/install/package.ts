// Reads what an installed package says about itself. None of its code runs here.
import { join } from 'node:path';
import { Failure, UsageError } from '../../base/errors.js';
import { readText, readJsonObject } from '../../base/host/files.js';
import { isObject } from '../../base/json.js';
import { entriesOf, entryAt } from '../../base/host/paths.js';
import type { MCPManifest } from '../request/manifest.js';

interface Package {
  version: string;
  programs: string[];
}

/** The name without npm's scope or PyPI's extras. */
export function bareName(name: string): string {
  return name.replace(/^.*\/|\[.*/g, '');
}

/** Spelt as PyPI compares names. */
function plain(name: string): string {
  return bareName(name)
    .replace(/[-_.]+/g, '-')
    .toLowerCase();
}

/** What npm or pip is told to install. */
export function packageSpec({ registry, package_name: name = '', version }: MCPManifest): string {
  if (registry === 'npm') return `${name}@${version ?? 'latest'}`;
  return version ? `${name}==${version}` : name;
}

function readNpm(name: string, folder: string): Package | undefined {
  const file = join(folder, 'node_modules', name, 'package.json');
  if (!entryAt(file)?.isFile()) return undefined;
  const { version, bin } = readJsonObject(file);
  const programs = typeof bin === 'string' ? [name] : Object.keys(isObject(bin) ? bin : {});
  return { version: String(version), programs: programs.map((program) => program.replace(/^.*\//, '')) };
}

export function sitePackages(folder: string): string {
  const lib = join(folder, 'venv/lib');
  return join(lib, entriesOf(lib)[0]?.name ?? '', 'site-packages');
}

function readPypi(name: string, folder: string): Package | undefined {
  const site = sitePackages(folder);
  for (const entry of entriesOf(site)) {
    const [, distribution = '', version] = /^(.+)-([^-]+)\.dist-info$/.exec(entry.name) ?? [];
    const record = join(site, entry.name, 'RECORD');
    if (!version || plain(distribution) !== plain(name) || !entryAt(record)?.isFile()) continue;
    return { version, programs: readText(record).match(/(?<=^\.\.\/\.\.\/\.\.\/bin\/)[^/,]+(?=,)/gm) ?? [] };
  }
  return undefined;
}

export function readPackage({ registry, package_name: name = '' }: MCPManifest, folder: string): Package {
  const found = (registry === 'npm' ? readNpm : readPypi)(name, folder);
  if (found) return found;
  throw new Failure(`${name} is not there after its install.`);
}

/** The path of the server's program within its install. */
export function chooseProgram(manifest: MCPManifest, programs: readonly string[]): string {
  const { registry, package_name: name = '', bin } = manifest;
  const fits = (program: string): boolean =>
    bin ? program === bin : programs.length === 1 || plain(program) === plain(name);
  const chosen = programs.find(fits);
  if (chosen) return `${registry === 'npm' ? 'node_modules/.bin' : 'venv/bin'}/${chosen}`;
  if (programs.length === 0)
    throw new UsageError(`${name} has no command to start.`, "Check the package's name.");
  throw new UsageError(
    bin ? `${name} has no command ${bin}.` : `${name} has several commands.`,
    `Set "bin" in the manifest to one of: ${programs.join(', ')}. Without a manifest, use --bin.`,
  );
}
