import type { SafetyLevel, SafetyRule } from '../base/levels.js';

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

/** Settings that bear on no policy, spelt as their variables are: lists with commas, switches as `true`. */
export interface Preferences {
  slasClientId?: string;
  oauthScopes?: string;
  /** `user` and `implicit` are browser logins. */
  authMethods?: string;
  clientAuthMethod?: string;
  selfSigned?: string;
  cipStaging?: string;
  cartridges?: string;
  catalogs?: string;
  libraries?: string;
  assetQuery?: string;
  importSetExclude?: string;
  docsCategories?: string;
  apiBackend?: string;
  mrtBackend?: string;
  scapiSchemas?: string;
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
  preferences: Preferences;
  secrets: Secrets;
  /** Every secret that a source holds, also those of other instances and those that a stronger source replaced. */
  knownSecrets: string[];
  keyFiles: KeyFiles;
  safety: Safety;
  /** Absolute paths of the existing files that hold configuration or keys, and that a sandbox must therefore not read. */
  privateFiles: string[];
  /** Hosts that only package.json named. */
  packageJsonHosts: string[];
  warnings: string[];
}

/** What flags can say about the configuration. Each has the name of the official CLI's flag, and none is a secret. */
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
  codeVersion?: string;
  username?: string;
  clientId?: string;
  authScope?: string[];
  accountManagerHost?: string;
  shortCode?: string;
  tenantId?: string;
  /** Another name for `tenantId`. */
  tenant?: string;
  siteId?: string;
  sandboxApiHost?: string;
  cipHost?: string;
  project?: string;
  environment?: string;
  cloudOrigin?: string;
  certificate?: string;
  jwtCert?: string;
  jwtKey?: string;
}
