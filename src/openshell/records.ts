// What the state folder, which no sandbox can reach, remembers about OpenShell sandboxes.
import { createHmac, randomBytes } from 'node:crypto';
import { dirname } from 'node:path';
import type { PolicyInput } from '../policy/model.js';
import { listRecords, readRecord, recordPath } from '../base/host/records.js';
import type { SandboxOptions } from './wanted/options.js';
import type { Secret } from './gateway/programs.js';
import type { SafetyLevel } from '../base/levels.js';

/** What the user last agreed to, for one project and sandbox. */
export interface Agreed {
  version: 1;
  projectDirectory: string;
  name: string;
  /** The name of the instance's entry, if it has one. */
  instance?: string;
  options: SandboxOptions;
  input: PolicyInput;
  policy: string;
  edited: boolean;
  /** What had been applied before. It is set until this has been applied in full. */
  replaces?: { level: SafetyLevel; edited: boolean };
  /** Set once the sandbox was removed. What was agreed to outlasts it. */
  removed?: boolean;
}

/** What this machine has put on one gateway for one sandbox, where the gateway cannot be asked. */
export interface Applied {
  version: 1;
  salt: string;
  /** Set from the start of `sandbox create` until the sandbox has been ready. */
  unfinished?: boolean;
  /** The project of the last run that finished. Two checkouts can share a sandbox. */
  projectDirectory?: string;
  policy?: string;
  env?: Record<string, string>;
  /** The digest of the uploaded safety.json. */
  safety?: string;
  /** The digest of the uploaded dw.json. */
  dwJson?: string;
  /** The digest of the coding agent's uploaded settings. */
  agentSettings?: string;
  /** The stamp of the uploaded project. */
  project?: string;
  ocsf?: boolean;
  /** The fingerprint of each stored secret, by its variable. */
  [secret: `secret:${string}`]: string | undefined;
}

export function agreedPath(projectDirectory: string, name: string): string {
  return recordPath('openshell-agreed', projectDirectory, name);
}

export function readAgreed(projectDirectory: string, name: string): Agreed | undefined {
  return readRecord<Agreed>(agreedPath(projectDirectory, name), 1);
}

/** Every sandbox that was set up from a project, or from any. */
export function listAgreed(projectDirectory?: string): Agreed[] {
  const records = listRecords<Agreed>(dirname(agreedPath('', '')), 1);
  return records.filter((record) => !projectDirectory || record.projectDirectory === projectDirectory);
}

/** `gatewayId` is what `checkGateway` gives. */
export function appliedPath(gatewayId: string, name: string): string {
  return recordPath('openshell-applied', gatewayId, name);
}

export function readApplied(gatewayId: string, name: string): Applied {
  return (
    readRecord<Applied>(appliedPath(gatewayId, name), 1) ?? {
      version: 1,
      salt: randomBytes(16).toString('hex'),
    }
  );
}

/** By variable. */
export function fingerprintsOf({ salt }: Applied, secrets: readonly Secret[]): Record<string, string> {
  return Object.fromEntries(
    secrets.map(({ variable, value }) => [variable, createHmac('sha256', salt).update(value).digest('hex')]),
  );
}
