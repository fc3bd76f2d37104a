import type { SafetyLevel, SafetyRule } from '../base/levels.js';
import type { SettingName } from '../catalog/entries.js';
import type { Values } from '../catalog/entry.js';
import type { Declared } from './declared/load.js';
import type { KEY_FILES, PREFERENCES } from './fields.js';
import type { Guardrails } from './guardrails/types.js';

/** An instance's settings that are no secret. A host is `name` or `name:port`, in lower case. */
export type Settings = Partial<Record<SettingName, string>>;

export interface Safety {
  /** Unset where no source chose one. */
  level?: SafetyLevel;
  /** The key or variable that chose it, with its file. */
  levelSource?: string;
  confirm: boolean;
  rules: SafetyRule[];
}

/** One B2C Commerce instance, as all sources of configuration together describe it. */
export interface Instance {
  /** From `--instance` or the entry's `name`. */
  name?: string;
  projectDirectory: string;
  settings: Settings;
  preferences: Partial<Record<keyof typeof PREFERENCES, string>>;
  /** What its entry in dw.json says of cartridges and content, as written. Variables cannot carry all of that. */
  fileSettings: Record<string, unknown>;
  secrets: Values;
  /** Every secret that a source holds, also those of other instances and those that a stronger source replaced. */
  knownSecrets: string[];
  /** Absolute paths. */
  keyFiles: Partial<Record<keyof typeof KEY_FILES, string>>;
  safety: Safety;
  guardrails: Guardrails;
  /** The hosts and agents that the guardrails files declare. */
  declared: Declared;
  /** Its hostnames and tenants in every spelling, by which a limit can name it. */
  knownAs: string[];
  /** The same for all entries of dw.json, if the project has a guardrails file. */
  othersKnownAs: string[];
  /** Absolute paths of the existing files that hold configuration or keys, and that a sandbox must therefore not read. */
  privateFiles: string[];
  /** Hosts that only package.json named. */
  packageJsonHosts: string[];
  warnings: string[];
}

/** What flags say about the configuration, under the official CLI's names. The flags of all other fields arrive here too. */
export interface InstanceOptions {
  instance?: string;
  config?: string;
  projectDirectory?: string;
  /** Another name for `projectDirectory`. */
  workingDirectory?: string;
  /** Empty turns .env off. */
  dotenvFile?: string;
  credentialsFile?: string;
  server?: string;
  webdavServer?: string;
  accountManagerHost?: string;
  cloudOrigin?: string;
}
