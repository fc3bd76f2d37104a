import { dirname, resolve } from 'node:path';
import { UsageError } from '../../base/errors.js';
import { readJsonObject } from '../../base/host/files.js';
import { isObject, parseJson } from '../../base/json.js';
import { nearest } from '../../base/suggest.js';
import type { Permission, Registry } from './permissions.js';
import { manifestSchema, parseWith } from './schemas.js';

/** A manifest as its JSON has it. It needs `registry` and `package_name`, or `command`. */
export interface ManifestFields {
  name: string;
  description: string;
  registry?: Registry;
  package_name?: string;
  version?: string;
  bin?: string;
  command?: string | readonly string[];
  args?: readonly string[];
  permissions?: readonly Permission[];
}

/** A name and perhaps a version. Anything else that npm and pip would take, such as a URL or a flag, is refused. */
const PACKAGE = {
  npm: /^((?:@\w[\w.-]*\/)?\w[\w.-]*)(?:@([A-Za-z\d][\w.+-]*))?$/,
  pypi: /^([A-Za-z\d][\w.-]*(?:\[[\w.,-]+\])?)(?:==(\d[\w.+!-]*))?$/,
};

interface Origin {
  file?: string;
  /** For one that was made from the arguments of `mcp run`: the words that make it again. */
  target?: { words: string[]; programArgs: string[] };
  /** What was odd about it. */
  warnings: string[];
}

/** Where each manifest came from. It is kept apart, as a consent covers all of a manifest's own fields. */
export const origins = new WeakMap<MCPManifest, Origin>();

/** `exec_command` is from GuardiAgent's manifest for a server under development. */
const ALIASES = new Map([
  ['packageName', 'package_name'],
  ['exec_command', 'command'],
]);

function tidy(fields: object): object {
  const tidied = Object.entries(fields).map(([key, value]: [string, unknown]) => {
    const clean = (text: unknown): unknown => {
      if (typeof text !== 'string') return text ?? undefined;
      return key === 'registry' || key === 'permissions' ? text.trim().toLowerCase() : text.trim();
    };
    const name = ALIASES.get(key) ?? key;
    return [name, key === 'permissions' && Array.isArray(value) ? value.map(clean) : clean(value)];
  });
  return Object.fromEntries(tidied) as object;
}

/** Other tools put their own keys into a manifest, so these are no error. */
function unknownKeys(fields: object, source: string): string[] {
  const known = Object.keys(manifestSchema.shape);
  return Object.keys(fields)
    .filter((key) => key !== '$schema' && !known.includes(key))
    .map((key) => {
      const guess = nearest(key, known);
      return `${source}: the key "${key}" is ignored.${guess ? ` Did you mean ${guess}?` : ''}`;
    });
}

function wordsOf(command: string | string[], source: string): string[] {
  if (Array.isArray(command)) return command;
  if (!/["'$|&;<>`]/.test(command)) return command.split(/\s+/);
  throw new UsageError(`${source}: no shell reads the command.`, 'Give it as an array of words.');
}

/** Says what a server is and what it may ask for. It grants nothing. */
export class MCPManifest {
  readonly name: string;
  readonly description: string;
  readonly registry?: Registry;
  readonly package_name?: string;
  readonly version?: string;
  readonly bin?: string;
  readonly command?: readonly string[];
  readonly permissions: readonly Permission[];

  /** `source` names the manifest in errors. */
  constructor(fields: ManifestFields, source = 'The manifest') {
    if (!isObject(fields)) throw new UsageError(`${source} must be a JSON object.`);
    const tidied = tidy(fields);
    const parsed = parseWith(manifestSchema, tidied, source);
    this.name = parsed.name;
    this.description = parsed.description;
    this.registry = parsed.registry;
    this.bin = parsed.bin;
    this.permissions = [...new Set(parsed.permissions)].sort();
    const warnings = unknownKeys(tidied, source);
    origins.set(this, { warnings });

    const { registry, package_name: spec, version, command, args } = parsed;
    if (command) {
      this.package_name = spec;
      this.version = version;
      this.command = [...wordsOf(command, source), ...(args ?? [])];
      const [fetcher] = /(?<=^|\/)(npx|uvx|pipx|bunx)$/.exec(this.command[0] ?? '') ?? [];
      if (fetcher) {
        warnings.push(
          `${source}: ${fetcher} cannot download in the sandbox. Give registry and package_name in place of command.`,
        );
      }
      return;
    }
    if (args?.length) {
      throw new UsageError(
        `${source}: args needs a command.`,
        "Give a package's arguments after --, or as runtimeArgs.",
      );
    }
    if (!registry || !spec) {
      throw new UsageError(
        `${source}: ${registry ? 'package_name' : 'registry'} is missing.`,
        'Give registry (npm or pypi) and package_name, or a command that is already installed.',
      );
    }
    const [, name, pinned] = PACKAGE[registry].exec(spec) ?? [];
    if (!name || (pinned && version && pinned !== version)) {
      throw new UsageError(
        `${source}: package_name "${spec}" is not the name of a package in ${registry}.`,
        'Give the name alone, and an exact version under "version".',
      );
    }
    this.package_name = name;
    this.version = version ?? pinned;
  }

  static fromJson(json: string | object): MCPManifest {
    const fields = typeof json === 'string' ? parseJson(json, 'The manifest') : json;
    return new MCPManifest(fields as ManifestFields);
  }

  /** Relative paths in its `command` start at the file's folder. */
  static fromFile(file: string): MCPManifest {
    const manifest = new MCPManifest(readJsonObject(file) as unknown as ManifestFields, file);
    origins.set(manifest, { file: resolve(file), warnings: origins.get(manifest)?.warnings ?? [] });
    return manifest;
  }
}

/** The folder at which the relative paths of a manifest's command start. */
export function folderOf(manifest: MCPManifest): string {
  const file = origins.get(manifest)?.file;
  return file ? dirname(file) : process.cwd();
}
