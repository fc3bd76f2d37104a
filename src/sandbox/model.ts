import type { Address } from '../base/address.js';
import type { CustomerDataMode, SafetyLevel } from '../base/levels.js';
import type { Ceiling } from '../config/guardrails/types.js';
import type { InstanceOptions } from '../config/types.js';
import type { AccessPolicy, ModelAccess, PolicyInput } from '../policy/model.js';

export type BackendName = 'embedded' | 'openshell';

/** What this very run asks for, which needs no consent. Each key has the name of its flag. */
export interface Choices extends InstanceOptions {
  name?: string;
  safetyLevel?: SafetyLevel;
  customerData?: CustomerDataMode;
  allowHost?: Address[];
  /** Names a coding agent, or takes one back. */
  agent?: string | false;
  /** False keeps a list of the writes, but not what they replaced. */
  undo?: boolean;
}

/** The choices, with what the back end has made of them. */
export interface BackendChoices extends Choices {
  /** Unset where a sandbox is only described, as by `policy check`. `broker` is OpenShell with our proxy on the host. */
  backend?: BackendName | 'broker';
  /** The model API of the sandbox's coding agent. */
  model?: ModelAccess;
}

/** What a back end has kept of a sandbox's earlier runs. */
export interface Remembered {
  level?: SafetyLevel;
  customerData?: CustomerDataMode;
  extraHosts?: Address[];
  /** What the user last agreed to. Anything beyond it that no flag asks for is a question. */
  agreed?: PolicyInput;
  /** What the team's file held when any sandbox of the project last ran. */
  teamLimits?: Ceiling[];
}

/** What one sandbox may do. The back ends and the proxy enforce this, and work none of it out again. It holds no secret. */
export interface Sandbox {
  id: { project: string; name: string };
  policy: AccessPolicy;
  /** Where the level came from. Unset while it is NONE only because nothing sets one. */
  levelSource?: string;
  /** The mode that was chosen, if any. The policy may enforce a stricter one. */
  customerData?: CustomerDataMode;
  /** The variables that configure the official CLI inside. */
  env: Record<string, string>;
  /** What needs the user's consent before a real run. */
  questions: string[];
  warnings: string[];
}
