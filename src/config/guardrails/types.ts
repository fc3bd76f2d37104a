import type { Parsed } from './parse.js';
import type { Defaults, LimitEntry } from './schema.js';

/** The team's file lies in the project, so it is the one that is not trusted. */
export type Owner = 'company' | 'user' | 'team';

/** A value, with the file and line that set it. */
export interface Sourced<Value> {
  value: Value;
  source: string;
}

export type LimitKey = Exclude<keyof LimitEntry, 'instances'>;

/** One entry of `limits`. It is plain data, and is stored with what the user agreed to. */
export interface Ceiling extends LimitEntry {
  /** Unset for a limit that no file holds, but that follows from another. */
  owner?: Owner;
  /** The file and line of the entry. */
  source: string;
  /** The same for each of its keys. */
  sources: Partial<Record<keyof LimitEntry, string>>;
  /** The same for each of its rules. */
  ruleSources?: string[];
}

export interface GuardrailsFile extends Parsed {
  owner: Owner;
  path: string;
  text: string;
}

export interface Guardrails {
  /** Those that exist: the team's, the user's, then the company's. */
  files: GuardrailsFile[];
  /** The limits of all files, whichever instance they are for. */
  ceilings: Ceiling[];
  defaults: { [Key in keyof Defaults]?: Sourced<NonNullable<Defaults[Key]>> };
  warnings: string[];
}
