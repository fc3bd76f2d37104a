/** One way for a coding agent to sign in to its model. */
export interface AgentLogin {
  /** Holds the secret on the host, and a placeholder in the sandbox. */
  variable: string;
  /** What the secret is and where to get it, for messages. */
  description: string;
  /** The header that carries it. In `authorization` it follows `Bearer`. */
  header: 'x-api-key' | 'authorization';
}

/** An MCP server that the agent starts and talks to over stdio. */
export interface McpServerCommand {
  name: string;
  command: string;
  env: Record<string, string>;
  /** The variables that the server needs, as some agents pass on only those named. */
  variables: string[];
}

/** All that a sandbox needs to know about a coding agent. */
export interface CodingAgent {
  /** The value of `--agent`. */
  name: string;
  title: string;
  npmPackage: string;
  /** Whether the program is in place only after the package's own install script has run. */
  needsInstallScript: boolean;
  /** The command that users type. */
  program: string;
  /** Real paths of what opens the connections, below `npm root --global`: one for each processor type, if they differ. */
  executables: string[];
  /** The first whose variable is set is used. */
  logins: [AgentLogin, ...AgentLogin[]];
  /** What the model needs, and no more of its maker's API. This is `endpoints` of the policy's `ModelAccess`. */
  endpoints: {
    host: string;
    port: number;
    requests: { method: string; path: string }[];
    authenticated: boolean;
  }[];
  /** Turns off telemetry, updates and whatever else would only be denied. */
  environment: Record<string, string>;
  /** Files for the sandbox's home folder, by relative path: settings that no variable makes, and the MCP server. */
  homeFiles(server?: McpServerCommand): Record<string, string>;
}
