import type { Address } from '../address.js';
import type { Effect } from '../b2c/effects.js';
import type { Settings } from '../config/types.js';
import type { SafetyLevel, SafetyRule } from '../safety.js';

/** A way to sign in. Each opens only the services that accept it. */
export type Login = 'oauth' | 'webdav' | 'mrt';

/** The model API of a coding agent, which is open at every level. */
export interface ModelAccess {
  /** The variable that holds the agent's key or token. */
  secretVariable: string;
  /** In a path, `*` is one segment and `**` any number. The secret goes where `authenticated` is set. */
  endpoints: (Address & { requests: { method: string; path: string }[]; authenticated: boolean })[];
}

/** All that a policy is made from: plain data without secrets, so that it can be stored and compared. */
export interface PolicyInput {
  settings: Settings;
  logins: Login[];
  level: SafetyLevel;
  /** Whether what the level refuses becomes a question. */
  confirm: boolean;
  rules: SafetyRule[];
  extraHosts: Address[];
  model?: ModelAccess;
}

/** A place to which a secret may be sent. */
export interface SecretBinding extends Address {
  /** `SFCC_CLIENT_SECRET`, `SFCC_PASSWORD`, `MRT_API_KEY` or the coding agent's variable. */
  variable: string;
  /** An exact path, or a prefix followed by `/**`. */
  path: string;
}

export interface Request extends Address {
  method: string;
  /** As sent, without the query. */
  path: string;
  query?: Record<string, string[]>;
  /** Methods named by an override header or form field, which only the embedded sandbox sees. */
  overrides?: string[];
  /** The `operation` in the body of an on-demand sandbox operation, which only the embedded sandbox sees. */
  operation?: string;
}

/** The least change that would allow a denied request. */
export interface Remedy {
  /** In words, for a person. */
  text: string;
  allowHost?: string;
  rule?: SafetyRule;
  level?: SafetyLevel;
}

export interface Decision {
  verdict: 'allow' | 'deny' | 'confirm';
  /** What decided, such as `level READ_ONLY` or `Safety Mode rule 2`. */
  rule: string;
  reason: string;
  /** The canonical path that was judged, which is the one to forward. */
  path: string;
  /** The service's name for people, if the request belongs to one. */
  service?: string;
  effect?: Effect;
  remedy?: Remedy;
}
