import type { Grants } from './grants.js';
import type { MCPManifest } from './manifest.js';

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
}
