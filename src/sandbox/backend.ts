// What `agent run`, `agent status`, `agent doctor`, `agent remove` and the policy commands need of each kind of sandbox.
import type { Failure } from '../base/errors.js';
import type { SafetyLevel } from '../base/levels.js';
import type { Ui } from '../base/ui.js';
import { sandboxName } from '../config/sandbox-name.js';
import type { Instance, Settings } from '../config/types.js';
import type { BackendName, Choices } from './model.js';

export interface ManageChoices extends Choices {
  gateway?: string;
  workspace?: string;
  /** For a removal: whether to save the gateway's log first. */
  sync?: boolean;
  /** For a removal: only drop this machine's record. */
  forget?: boolean;
}

export interface StartChoices extends Choices {
  agent?: string;
  mcp?: boolean;
  /** The names of the host's variables to pass in. */
  env?: string[];
  read?: string[];
  publish?: number[];
  yes?: boolean;
  /** In seconds. */
  confirmTimeout?: number;
  upstreamTimeout?: number;
}

/** What a back end has on this machine under one name. */
export interface Trace {
  backend: BackendName;
  name: string;
  /** False for a sandbox that was removed, and for one of which there are only generated files. */
  exists: boolean;
  level?: SafetyLevel;
  /** The configured instance that it is for. */
  instance?: Instance;
  /** The entry of dw.json that it was made for, which may be gone. */
  entry?: string;
}

/** A project's instances and sandboxes, read so that a fault in one instance hides nothing else. */
export interface Inventory {
  choices: ManageChoices;
  project: string;
  /** The instance that the flags choose, or why there is none. */
  chosen: Instance | Failure;
  /** Every instance that can be read, the chosen one first. */
  instances: Instance[];
  /** Why an entry cannot be read, by its name. */
  faults: Map<string, Failure>;
  /** Why no entry can be read. */
  unreadable?: Failure;
  traces: Trace[];
}

export interface Drift {
  kind: 'policy' | 'secret' | 'image' | 'environment' | 'settings' | 'state' | 'instance' | 'owner' | 'limit';
  what: string;
  fix: string;
  /** For a policy: what the fix would allow and deny. */
  changes?: string[];
}

export interface SandboxStatus {
  name: string;
  kind: BackendName;
  instance?: string;
  gateway?: string;
  workspace?: string;
  /** OpenShell's phase, or `Missing`, `Foreign` or `Unknown`. An embedded sandbox is `Ready`. */
  state: string;
  safetyLevel?: SafetyLevel;
  editedPolicy?: boolean;
  drift: Drift[];
  notes: string[];
  /** Why it could not be compared in full. */
  error?: Failure;
}

export interface RemovalStep {
  /** Such as `delete-sandbox` or `forget-key`. */
  kind: string;
  subject: string;
  /** What it does, as an order. */
  what: string;
  argv?: string[];
  run(): Promise<unknown> | void;
}

/** Only `start` changes anything: a removal is a list of steps. */
export interface Backend {
  /** Runs a command, or the chosen coding agent, and gives its exit code. Words that start with a flag go to the agent. */
  start(words: readonly string[], instance: Instance, choices: StartChoices, ui: Ui): Promise<number>;
  traces(project: string, instances: Instance[]): Trace[];
  /** Of those of these sandboxes that it has. */
  status(names: string[], inventory: Inventory, ui: Ui): Promise<SandboxStatus[]> | SandboxStatus[];
  removal(name: string, inventory: Inventory, ui: Ui): Promise<RemovalStep[]> | RemovalStep[];
}

/** The instance after which a sandbox is named, else the first one whose settings fit. */
export function instanceFor(
  name: string,
  instances: Instance[],
  fits: (settings: Settings) => boolean,
): Instance | undefined {
  return (
    instances.find((instance) => sandboxName(instance) === name) ??
    instances.find(({ settings }) => fits(settings))
  );
}
