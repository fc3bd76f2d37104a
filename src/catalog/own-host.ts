import type { Address } from '../base/address.js';
import type { SafetyLevel } from '../base/levels.js';

/** In the path, `*` stands for any text within a segment, and `**` for any number of segments. */
export interface RequestPattern {
  method: string;
  path: string;
}

/** A secret of the user's own, whose placeholder is replaced in one header of requests to one host. */
export interface OwnSecret {
  variable: string;
  header: string;
  prefix?: string;
  /** An exact path, or a prefix followed by `/**`. */
  path: string;
  /** Set for a server on this machine that has no TLS. */
  plainHttp?: boolean;
}

/** A host that is no part of B2C Commerce, as guardrails.yaml declares it. */
export interface OwnHost extends Address {
  /** Unset, the sandbox's applies. */
  level?: SafetyLevel;
  /** What passes whatever the level. */
  allow: RequestPattern[];
  secrets: OwnSecret[];
}

export function isRequestPath(path: string): boolean {
  return path.length <= 500 && /^(\/(\*\*|(?:[\w.~%:@+=,!$&'()-]|\*(?!\*))*))+$/.test(path);
}
