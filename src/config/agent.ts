// Which coding agent is meant, how it signs in, and how it starts the B2C MCP server.
import type { AgentLogin, CodingAgent, McpServerCommand } from '../catalog/agents/coding-agent.js';
import { CODING_AGENTS } from '../catalog/agents/built-in.js';
import { UsageError } from '../base/errors.js';
import { didYouMean } from '../base/suggest.js';
import { FIELDS } from './fields.js';
import { text } from './values.js';

/** How either sandbox leads a Node program to its proxy, and what it tells the B2C tools beside the settings. */
const SANDBOX_VARIABLES = [
  'HTTPS_PROXY',
  'HTTP_PROXY',
  'NO_PROXY',
  'NODE_USE_ENV_PROXY',
  'NODE_OPTIONS',
  'NODE_EXTRA_CA_CERTS',
  'SFCC_SAFETY_LEVEL',
  'SFCC_SAFETY_CONFIG',
  'SFCC_CONFIG',
  'SFCC_CLIENT_AUTH_METHOD',
  'SFCC_DISABLE_TELEMETRY',
];

export const B2C_MCP_PACKAGE = '@salesforce/b2c-dx-mcp';

/** It names every variable that a sandbox could have, so that one image serves all instances. */
export const B2C_MCP_SERVER: McpServerCommand = {
  name: 'b2c-dx-mcp',
  command: 'b2c-dx-mcp',
  // Releases up to 2.1 hide some tools without this. Its flag would stop some later ones from starting.
  env: { SFCC_ALLOW_NON_GA_TOOLS: 'true' },
  variables: [
    ...new Set([
      ...Object.values(FIELDS).flatMap(({ variables }) => variables[0] ?? []),
      ...SANDBOX_VARIABLES,
    ]),
  ],
};

/** `where` names the flag or key for the error. */
export function codingAgent(name: string, where = '--agent'): CodingAgent {
  const agent = CODING_AGENTS.find((known) => known.name === name.trim().toLowerCase());
  if (agent) return agent;
  const names = CODING_AGENTS.map((known) => known.name);
  throw new UsageError(`${where}: "${name}" is not a known agent.`, didYouMean(name, names));
}

/** The first login whose variable is set, with its secret. */
export function findLogin(
  { logins }: { logins: readonly AgentLogin[] },
  env: NodeJS.ProcessEnv,
): { login: AgentLogin; secret: string } | undefined {
  const login = logins.find(({ variable }) => env[variable]?.trim());
  return login && { login, secret: text({ value: env[login.variable], where: login.variable }) };
}

export function missingLogin({ title, logins }: CodingAgent): UsageError {
  const ways = logins.map(({ variable, description }) => `${variable} to ${description}`);
  return new UsageError(`${title} has no way to sign in.`, `In your shell, set ${ways.join(', or ')}.`);
}

/** What follows `npm install --global`. Newer npm releases want an install script allowed by name. */
export function installArguments({ npmPackage, needsInstallScript }: CodingAgent): string {
  return needsInstallScript ? `--allow-scripts=${npmPackage} ${npmPackage}` : npmPackage;
}
