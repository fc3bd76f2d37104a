import type { SafetyLevel, SafetyRule } from '../safety.js';

/** An instance's settings that are no secret. A host is `name` or `name:port`, in lower case. */
export interface Settings {
  hostname?: string;
  webdavHostname?: string;
  codeVersion?: string;
  username?: string;
  clientId?: string;
  accountManagerHost?: string;
  shortCode?: string;
  /** As in `abcd_001`. */
  tenantId?: string;
  siteId?: string;
  sandboxApiHost?: string;
  cipHost?: string;
  mrtProject?: string;
  mrtEnvironment?: string;
  /** As in `https://cloud.mobify.com`. */
  mrtOrigin?: string;
}

export interface Secrets {
  clientSecret?: string;
  password?: string;
  mrtApiKey?: string;
  slasClientSecret?: string;
  certificatePassphrase?: string;
  jwtPassphrase?: string;
}

/** Absolute paths of key material, which stays on the host. */
export interface KeyFiles {
  /** A PKCS #12 client certificate for WebDAV. */
  certificate?: string;
  jwtCert?: string;
  jwtKey?: string;
}

export interface Safety {
  /** Unset where no source chose one. */
  level?: SafetyLevel;
  confirm: boolean;
  rules: SafetyRule[];
}

/** One B2C Commerce instance, as all sources of configuration together describe it. */
export interface Instance {
  /** From `--instance` or the entry's `name`. */
  name?: string;
  projectDirectory: string;
  settings: Settings;
  secrets: Secrets;
  keyFiles: KeyFiles;
  safety: Safety;
  /** Absolute paths of the files that hold configuration or keys, and that a sandbox must therefore not read. */
  privateFiles: string[];
  /** Hosts that only package.json named. */
  packageJsonHosts: string[];
  warnings: string[];
}
