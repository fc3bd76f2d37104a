// The form of the catalogue's entries. Configuration fields, flags, logins, the places of secrets and tokens,
// placeholders and OpenShell's providers all derive from them.
import type { Operation } from './operation.js';

/** One part of B2C Commerce. */
export interface Entry {
  /** What the user configures for it, by name. None is a secret. */
  settings?: Record<string, Field>;
  credentials?: Credential[];
  services: ServiceEntry[];
}

/** Configured values, by the names of their fields. */
export type Values = Partial<Record<string, string>>;

/** One thing that can be configured. In JSON, its key is its name in camelCase or kebab-case. */
export interface Field {
  /** Strongest first. The first is the one that a sandbox gets. */
  variables: [string, ...string[]];
  /** In camelCase, without dashes. */
  flags?: string[];
  /** The short form of the first flag. */
  letter?: string;
  /** Further keys in JSON. */
  keys?: string[];
  /** How a value is checked. The default is plain text. */
  kind?:
    'host' | 'origin' | 'shortCode' | 'tenantId' | 'list' | 'cartridgePath' | 'toggle' | 'path' | 'secret';
}

/**
 * Where a request carries a secret. With `oauth`, it is the client secret of a token request.
 * `any login` is for a service that we do not know: any header or parameter that is named like a login.
 */
export type Place = 'basic' | 'bearer' | 'oauth' | 'any login' | { header: string; prefix?: string };

/** A secret that stays outside the sandbox, which gets a placeholder in the field's first variable. */
export interface Credential extends Field {
  /** The name of its field. */
  name: string;
  /** What services call it. Stored records hold this name. */
  login: string;
  title: string;
  shortTitle?: string;
  place: Place;
  /** The setting without which it is of no use, such as the user of a password. */
  user?: string;
  /** The hosts that get it at most customers. The default is the default hosts of its services. */
  usualHosts?: RegExp;
  /** Its names under OpenShell. By default they follow the variable's. */
  provider?: { suffix: string; profile: string; credential: string };
  /** The warning of `setup openshell` if it is not configured. */
  whenMissing?: string;
}

/** Where a service answers. */
export interface Host {
  /** The first of these settings that has a value names the host. */
  settings?: string[];
  defaults?: string[];
  /** Makes the host from a value that is only a part of it. */
  from?: (value: string) => string;
}

/** A kind of token that a server issues. The sandbox gets it sealed, and it opens only at services that take it. */
export interface Token {
  name: string;
  issuer: Host;
  /** The paths that issue one, at the issuer or at a service that takes it. */
  grant: RegExp;
  place: 'bearer' | { query: string };
}

export interface ServiceEntry {
  name: string;
  /** The key of its host in an OpenShell policy, which the log shows. */
  key: string;
  host: Host;
  /** Any one of these opens it. */
  logins: string[];
  /** By login: the paths to which its secret may go. Each is exact, or a prefix followed by `/**`. */
  secrets?: Record<string, SecretPath[]>;
  token?: Token;
  /** The first match gives a request's effect. */
  operations: Operation[] | ((settings: Values) => Operation[]);
  /** What counts when no service of the host has a match. */
  otherwise?: Operation[];
  /** Requests that no level or rule opens, as a server could read them otherwise than we do. */
  refused?: Required<Pick<Operation, 'methods' | 'paths' | 'about'>>;
  /** Whether its ids can hold a slash, as `%2F`. */
  encodedSlash?: boolean;
}

/** `embeddedOnly` marks a path that the official CLI never uses, so that OpenShell leaves it out. */
export type SecretPath = string | { path: string; embeddedOnly: true };
