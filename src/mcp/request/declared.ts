// Which of a manifest's permissions each kind of grant needs.
import { UsageError } from '../../base/errors.js';
import { type GrantFlags, type Grants, flagsOf } from './grants.js';
import type { MCPManifest } from './manifest.js';
import type { Permission } from './permissions.js';

const NEEDS: Record<string, Permission[]> = {
  read: ['mcp.ac.filesystem.read'],
  write: ['mcp.ac.filesystem.read', 'mcp.ac.filesystem.write'],
  delete: ['mcp.ac.filesystem.read', 'mcp.ac.filesystem.write', 'mcp.ac.filesystem.delete'],
  env: ['mcp.ac.system.env.read'],
  secret: ['mcp.ac.system.env.read', 'mcp.ac.network.client'],
  'allow-host': ['mcp.ac.network.client'],
};

/** The permissions of a server that has no manifest. */
export function permissionsFor(flags: GrantFlags): Permission[] {
  const given: Partial<Record<string, readonly string[]>> = { ...flags, 'allow-host': flags.allowHost };
  return Object.entries(NEEDS).flatMap(([flag, needs]) => (given[flag]?.length ? needs : []));
}

/** A server gets only what is both granted and in its manifest. A grant beyond that is a mistake in one of them. */
export function requireDeclared(manifest: MCPManifest, grants: Grants): void {
  for (const { flag, value } of flagsOf(grants)) {
    const missing = (NEEDS[flag] ?? []).filter((permission) => !manifest.permissions.includes(permission));
    if (missing.length === 0) continue;
    throw new UsageError(
      `--${flag} ${value} needs ${missing.join(' and ')}, which the manifest of ${manifest.name} does not list.`,
      'Leave out the grant, or add the permission to the manifest.',
    );
  }
}
