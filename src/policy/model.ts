import type { Address } from '../base/address.js';
import type { ModelAccess } from '../catalog/agents/model-api.js';
import type { Effect } from '../catalog/effects.js';
import type { Place } from '../catalog/entry.js';
import type { Operation } from '../catalog/operation.js';
import type { OwnHost, RequestPattern } from '../catalog/own-host.js';
import type { Service } from '../catalog/services.js';
import type { Settings } from '../config/types.js';
import type { CustomerDataMode, SafetyLevel, SafetyRule } from '../base/levels.js';
import type { Ceiling, Sourced } from '../config/guardrails/types.js';
import type { TeamFields } from '../catalog/customer-data/names.js';

export type { ModelAccess };

/** How customer data is kept from a sandbox. */
export interface CustomerData {
  mode: Exclude<CustomerDataMode, 'allow'>;
  /** Set where `mask` was chosen, and became `block` because no proxy of ours sees the answers. */
  isForWantOfProxy?: boolean;
  limit?: Sourced<CustomerDataMode>;
  fields: TeamFields;
}

/** All that a policy is made from: plain data without secrets, so that it can be stored and compared. */
export interface PolicyInput {
  settings: Settings;
  /** The credentials that are configured, by `login`. */
  logins: string[];
  level: SafetyLevel;
  /** Whether what the level refuses becomes a question. */
  confirm: boolean;
  rules: SafetyRule[];
  extraHosts: Address[];
  /** The hosts that guardrails.yaml declares. */
  ownHosts?: OwnHost[];
  /** What the project's file asks for with its hosts. Each line needs consent once. */
  asks?: string[];
  model?: ModelAccess;
  /** Unset where it is allowed. */
  customerData?: CustomerData;
  /** The limits on this instance. */
  ceilings?: Ceiling[];
  /** The limits on other instances, which an extra host or another tenant's address could reach. */
  otherCeilings?: Ceiling[];
}

/** A place to which a secret may be sent. */
export interface SecretBinding extends Address {
  /** Holds its placeholder in the sandbox. */
  variable: string;
  /** Where in a request the placeholder is replaced. */
  places: Place[];
  /** An exact path, or a prefix followed by `/**`. */
  path: string;
  /** Set where only clients other than the official CLI need it, so that OpenShell leaves it out. */
  embeddedOnly?: boolean;
  /** Set for a server on this machine that has no TLS. */
  plainHttp?: boolean;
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

/** An item of `hosts` in guardrails.yaml. */
export interface HostEntry {
  host: string;
  level?: SafetyLevel;
  allow?: RequestPattern[];
}

/** The least change that would allow a denied request. */
export interface Remedy {
  /** In words, for a person. Lines to paste follow on lines of their own. */
  text: string;
  allowHost?: string;
  hostEntry?: HostEntry;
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

/** One step of a host's policy. The first clause that matches a request decides it. */
export interface Clause {
  verdict: Decision['verdict'];
  /** Why it is there: a spelling that is never let through, a rule, what keeps a rule whole, a missing login, the level. */
  origin: 'spelling' | 'customerData' | 'rule' | 'guard' | 'login' | 'level' | 'model';
  methods: readonly string[];
  /** Globs as OpenShell reads them. */
  paths: readonly string[];
  /** A refusal needs one value of each name to match, and a permission needs all of them to. */
  query?: Record<string, string>;
  /** Its name in decisions and warnings. */
  rule: string;
  /** The level that it comes from, which may be a host's own. */
  level?: SafetyLevel;
  /** The file and line of the limit that it stands for. */
  source?: string;
  /** What it covers, for a reviewer. */
  about?: string;
  /** The service and the operation that it stands for. Safety Mode rules have neither. */
  service?: string;
  operation?: Operation;
}

export interface HostPolicy extends Address {
  kind: 'b2c' | 'extra' | 'model';
  /** The key of the host in an OpenShell policy. */
  key: string;
  encodedSlash: boolean;
  clauses: Clause[];
  ceiling?: HostCeiling;
}

/** A host as the limits alone would have it. A request must pass here too. */
export interface HostCeiling {
  host: HostPolicy;
  input: PolicyInput;
  /** The file and line of each limit, by the `rule` of its clauses. */
  sources: Map<string, string>;
}

/** What a sandbox may do. `decide` gives its meaning; both sandboxes enforce it. */
export interface AccessPolicy {
  input: PolicyInput;
  /** All of B2C Commerce, open or not. */
  services: Service[];
  /** The hosts that can be reached. */
  addresses: HostPolicy[];
  secrets: SecretBinding[];
  warnings: string[];
}
