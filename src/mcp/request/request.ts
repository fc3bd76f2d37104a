import type { Grants } from './grants.js';
import { type MCPManifest, origins } from './manifest.js';

export const RUNTIMES = ['embedded', 'docker'] as const;

/** A server and how the user wants it run, from flags or from code. */
export interface ServerRequest {
  manifest: MCPManifest;
  args: readonly string[];
  grants: Grants;
  /** A guard file, or what one would hold. */
  guard?: string | object;
  runtime: (typeof RUNTIMES)[number];
  /** For the Docker runtime: an image that extends ours. */
  image?: string;
  /** Consent, given beforehand. */
  yes?: boolean;
  /** These two are on by default for a server without a manifest: see `protectionsOf`. */
  pinTools?: boolean;
  hideSecretFiles?: boolean;
  /** The values of `--xdg`, which say where the consent is kept. */
  xdg?: string[];
}

export function protectionsOf(request: ServerRequest): { pinTools: boolean; hideSecretFiles: boolean } {
  const byDefault = origins.get(request.manifest)?.target !== undefined;
  return { pinTools: request.pinTools ?? byDefault, hideSecretFiles: request.hideSecretFiles ?? byDefault };
}

/** What tells one server's home and pins from another's. A new version or new grants leave it the same. */
export function identityOf(
  { name, registry, package_name, command }: MCPManifest,
  code: readonly string[],
): string {
  const scripts = code.filter((path) => !/\/(node_modules|package\.json)$/.test(path));
  return JSON.stringify([name, command ? (scripts.at(-1) ?? command[0]) : `${registry}:${package_name}`]);
}

/** `mcp-` and the server's name, as a word that is easy to type. */
export function logNameOf(server: string): string {
  const words = server.toLowerCase().match(/[a-z\d_.]+/g) ?? ['server'];
  return `mcp-${words.join('-')}`;
}
