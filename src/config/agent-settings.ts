// A coding agent's variables and files, for one login and one model.
import { type CodingAgent } from '../catalog/agents/coding-agent.js';
import type { ModelApi } from '../catalog/agents/model-api.js';
import { FIELDS } from './fields.js';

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

/** Every variable that a sandbox could have, so that one file serves all instances. */
const MCP_VARIABLES = [
  ...new Set([...Object.values(FIELDS).map(({ variables }) => variables[0]), ...SANDBOX_VARIABLES]),
];

export interface AgentSettings {
  environment: Record<string, string>;
  /** By path below the sandbox's home. */
  homeFiles: Record<string, string>;
}

function fileText(...parts: (string | object | undefined)[]): string {
  const objects = parts.filter((part) => typeof part === 'object');
  if (objects.length === 0) return parts.filter((part) => typeof part === 'string').join('');
  return `${JSON.stringify(Object.assign({}, ...objects), null, 2)}\n`;
}

export function agentSettings(
  { environment, files, mcpFiles }: CodingAgent,
  { model, variable, mcp }: { model: ModelApi; variable: string; mcp?: boolean },
): AgentSettings {
  const fill = (text: string): string =>
    text
      .replaceAll('{{url}}', model.url)
      .replaceAll('{{key}}', variable)
      .replaceAll('{{variables}}', JSON.stringify(MCP_VARIABLES));
  const added = mcp ? mcpFiles : undefined;
  const url = model.isFixed && model.urlVariable ? { [model.urlVariable]: model.url } : {};
  return {
    environment: {
      ...url,
      ...Object.fromEntries(Object.entries(environment).map(([name, value]) => [name, fill(value)])),
    },
    homeFiles: Object.fromEntries(
      Object.keys({ ...files, ...added }).map((path) => [path, fill(fileText(files[path], added?.[path]))]),
    ),
  };
}
