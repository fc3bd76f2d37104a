// The form of a coding agent. Users declare theirs in the same form, under `agents` in guardrails.yaml.
import type { ModelApi } from './model-api.js';

/** One way for a coding agent to sign in to its model. */
export interface AgentLogin {
  /** Holds the secret on the host. */
  env: string;
  /** Holds the placeholder in the sandbox, if that is another variable. */
  as?: string;
  /** What the secret is and where to get it, for messages. */
  description?: string;
  header: string;
  prefix?: string;
  /** Set where the agent itself takes this login before the earlier ones. */
  isPreferred?: boolean;
  /** For an agent that works with the models of several makers. */
  model?: ModelApi;
}

/** By path below the sandbox's home: text, or an object that is written as JSON. */
export type AgentFiles = Record<string, string | Record<string, unknown>>;

/**
 * All that a sandbox needs to know about a coding agent. In `environment` and in files, `{{url}}` stands for the
 * model's URL, `{{key}}` for the login's variable, and `{{variables}}` for a list of those that the MCP server needs.
 */
export interface CodingAgent {
  /** The value of `--agent`. */
  name: string;
  title: string;
  /** The command that users type. */
  program: string;
  npmPackage?: string;
  /** Whether the program is in place only after the package's own install script has run. */
  needsInstallScript?: boolean;
  /** Real paths of what opens the connections: absolute, or below `npm root --global`. */
  executables: string[];
  /** The first whose variable is set is used. */
  logins: [AgentLogin, ...AgentLogin[]];
  model: ModelApi;
  /** Switches that send the agent to a cloud whose sign-in no placeholder can stand in for. */
  unsupported?: string[];
  /** Turns off telemetry, updates and whatever else would only be denied. */
  environment: Record<string, string>;
  /** Settings that no variable makes. */
  files: AgentFiles;
  /** What registers the B2C MCP server: text is appended to its file, and an object's keys are added. */
  mcpFiles?: AgentFiles;
}

export const BEARER = { header: 'authorization', prefix: 'Bearer ' };

export const B2C_MCP_SERVER = {
  package: '@salesforce/b2c-dx-mcp',
  command: 'b2c-dx-mcp',
  // Releases up to 2.1 hide some tools without this. Its flag would stop some later ones from starting.
  env: { SFCC_ALLOW_NON_GA_TOOLS: 'true' },
};
