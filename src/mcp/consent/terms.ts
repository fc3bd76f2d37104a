// What a user is told before they consent.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { shellCommand } from '../../base/text.js';
import type { Grants } from '../request/grants.js';
import type { MCPManifest } from '../request/manifest.js';
import { Permission } from '../request/permissions.js';

/** All that a consent covers. A change to any of it needs a new one. */
export interface Terms {
  manifest: MCPManifest;
  grants: { flag: string; value: string }[];
  runtime: string;
  image?: string;
  /** The files of a command that is already installed. */
  code: string[];
  /** Set where a write grant lets the server delete too, because this machine cannot prevent it. */
  writeDeletes?: true;
}

const LABELS: Record<string, string> = {
  read: 'read',
  write: 'read and write',
  delete: 'read, write and delete',
  env: 'see the variable',
  'allow-host': 'connect to',
  'install-host': 'while it installs, connect to',
};

const ENFORCED: Permission[] = [
  Permission.MCP_AC_FILESYSTEM_READ,
  Permission.MCP_AC_FILESYSTEM_WRITE,
  Permission.MCP_AC_NETWORK_CLIENT,
  Permission.MCP_AC_SYSTEM_ENV_READ,
];

export function describeSource({ command, registry, package_name, version }: MCPManifest): string {
  if (command) return `the command ${shellCommand(command)}`;
  return `${package_name} ${version ?? '(latest version)'} from ${registry}`;
}

export function describeGrants({ grants }: Terms): string[] {
  return grants.map(({ flag, value }) => `${LABELS[flag]} ${value}`);
}

function secretFiles({ folders }: Grants): string[] {
  const candidates = folders.flatMap(({ path }) =>
    ['dw.json', '.env', '.ssh'].map((name) => join(path, name)),
  );
  return candidates.filter((file) => existsSync(file));
}

export function describeTerms(terms: Terms, grants: Grants, withholdsDelete: boolean): string[] {
  const { manifest, runtime, image, code } = terms;
  const enforced = withholdsDelete ? [...ENFORCED, Permission.MCP_AC_FILESYSTEM_DELETE] : ENFORCED;
  const listed = (isEnforced: boolean): string =>
    manifest.permissions.filter((name) => enforced.includes(name) === isEnforced).join(', ') || 'none';
  const may = [...describeGrants(terms), ...code.map((path) => `load its code from ${path}`)];
  if (manifest.command && runtime === 'embedded')
    may.push('load the programs on your PATH, and their libraries');
  return [
    `It says of itself: ${manifest.description.slice(0, 300)}`,
    `It runs ${describeSource(manifest)}, in ${runtime === 'docker' ? `Docker${image ? ` (${image})` : ''}` : 'the embedded sandbox'}.`,
    ...(may.length > 0
      ? ['It may:', ...may.map((line) => `  ${line}`), 'It gets no other file, host or variable of yours.']
      : ['It gets no file, host or variable of yours.']),
    `Permissions that this machine enforces: ${listed(true)}`,
    `Permissions that are only declared, and change nothing: ${listed(false)}`,
    ...(terms.writeDeletes ? ['Note: without Landlock, it can delete wherever it can write.'] : []),
    ...secretFiles(grants).map((file) => `Note: it can read ${file}, which may hold secrets.`),
  ];
}
