// What a consent covers, and what the user is told before they give it.
import { shellCommand } from '../../base/text.js';
import { type Grant, flagsOf, isLeftToClient } from '../request/grants.js';
import { type MCPManifest, origins } from '../request/manifest.js';
import { Permission } from '../request/permissions.js';
import { type ServerRequest, protectionsOf } from '../request/request.js';
import { homePathOf } from '../runtime/home.js';
import { grantedSecretFiles } from '../runtime/hiding.js';
import type { Runtime } from '../runtime/runtime.js';

/** A change to any of it needs a new consent. Its JSON is the consent's key, so a new key must be absent by default. */
export interface Terms {
  manifest: MCPManifest;
  grants: Grant[];
  runtime: string;
  image?: string;
  /** The files of a command that is already installed. */
  code: string[];
  /** Set where a write grant lets the server delete too, because this machine cannot prevent it. */
  writeDeletes?: true;
  pinTools?: true;
  hideSecretFiles?: true;
}

const LABELS: Record<string, string> = {
  read: 'read',
  write: 'read and write',
  delete: 'read, write and delete',
  env: 'see the variable',
  secret: 'connect and sign in, without seeing the secret, as',
  'allow-host': 'connect to',
  'install-host': 'while it installs, connect to',
};

const ENFORCED: Permission[] = [
  Permission.MCP_AC_FILESYSTEM_READ,
  Permission.MCP_AC_FILESYSTEM_WRITE,
  Permission.MCP_AC_NETWORK_CLIENT,
  Permission.MCP_AC_SYSTEM_ENV_READ,
];
const MAX_FILES_NAMED = 5;

export function termsOf(request: ServerRequest, { code, withholdsDelete }: Runtime): Terms {
  const { manifest, runtime, image } = request;
  const { pinTools, hideSecretFiles } = protectionsOf(request);
  const grants = flagsOf(request.grants);
  const writeDeletes = grants.some(({ flag }) => flag === 'write') && !withholdsDelete();
  return {
    ...{ manifest, grants, runtime, image, code },
    writeDeletes: writeDeletes || undefined,
    pinTools: pinTools || undefined,
    hideSecretFiles: hideSecretFiles || undefined,
  };
}

export function describeSource({ command, registry, package_name, version }: MCPManifest): string {
  if (command) return `the command ${shellCommand(command)}`;
  return `${package_name} ${version ?? '(latest version)'} from ${registry}`;
}

export function describeGrants({ grants }: Terms): string[] {
  return grants.map(
    ({ flag, value }) =>
      `${LABELS[flag]} ${isLeftToClient(value) ? `whichever folder the client gives for ${value}` : value}`,
  );
}

export function secretFileNotes({ grants }: ServerRequest, { hideSecretFiles }: Terms): string[] {
  const { files } = grantedSecretFiles(grants);
  if (files.length === 0) return [];
  const more = files.length > MAX_FILES_NAMED ? ` and ${files.length - MAX_FILES_NAMED} more` : '';
  const named = files.slice(0, MAX_FILES_NAMED).join(', ') + more;
  return hideSecretFiles
    ? [`Secret files appear empty to it, unless you grant one by name: ${named}.`]
    : [`Warning: it can read ${named}, which may hold secrets. --hide-secret-files hides them.`];
}

function permissionNotes(manifest: MCPManifest, runtime: Runtime): string[] {
  if (origins.get(manifest)?.target) return [];
  const enforced = runtime.withholdsDelete() ? [...ENFORCED, Permission.MCP_AC_FILESYSTEM_DELETE] : ENFORCED;
  const listed = (isEnforced: boolean): string =>
    manifest.permissions.filter((name) => enforced.includes(name) === isEnforced).join(', ') || 'none';
  return [
    `Permissions that this machine enforces: ${listed(true)}`,
    `Permissions that are only declared, and change nothing: ${listed(false)}`,
  ];
}

function writeNotes({ grants, writeDeletes }: Terms): string[] {
  if (writeDeletes) return ['Note: without Landlock, it can delete wherever it can write.'];
  if (!grants.some(({ flag }) => flag === 'write')) return [];
  return [
    'Note: to move or remove a file that it did not make itself, as git checkout does, it needs --delete.',
  ];
}

export function describeTerms(checked: {
  request: ServerRequest;
  runtime: Runtime;
  terms: Terms;
  identity: string;
}): string[] {
  const { request, terms, identity } = checked;
  const { manifest, runtime, image, code } = terms;
  const may = [...describeGrants(terms), ...code.map((path) => `load its code from ${path}`)];
  if (manifest.command && runtime === 'embedded')
    may.push('load the programs on your PATH, and their libraries');
  return [
    ...(manifest.description ? [`It says of itself: ${manifest.description.slice(0, 300)}`] : []),
    `It runs ${describeSource(manifest)}, in ${runtime === 'docker' ? `Docker${image ? ` (${image})` : ''}` : 'the embedded sandbox'}.`,
    ...(may.length > 0
      ? ['It may:', ...may.map((line) => `  ${line}`), 'It gets no other file, host or variable of yours.']
      : ['It gets no file, host or variable of yours.']),
    `Its own home is kept in ${homePathOf(manifest.name, identity)}. What it writes to /tmp is not kept.`,
    ...permissionNotes(manifest, checked.runtime),
    ...(terms.pinTools ? [] : ['A tool that changes later is only warned of. --pin-tools withholds it.']),
    ...writeNotes(terms),
    ...secretFileNotes(request, terms),
  ];
}
