import { B2C_MCP_SERVER, BEARER, type CodingAgent } from './coding-agent.js';

const { command, env } = B2C_MCP_SERVER;

export const CLAUDE: CodingAgent = {
  name: 'claude',
  title: 'Claude Code',
  program: 'claude',
  npmPackage: '@anthropic-ai/claude-code',
  needsInstallScript: true,
  // A native program, and so named on Linux too.
  executables: ['@anthropic-ai/claude-code/bin/claude.exe'],
  logins: [
    { env: 'ANTHROPIC_API_KEY', description: 'an API key from the Claude Console', header: 'x-api-key' },
    {
      env: 'CLAUDE_CODE_OAUTH_TOKEN',
      description: 'a subscription token from "claude setup-token"',
      ...BEARER,
    },
    { env: 'ANTHROPIC_AUTH_TOKEN', description: "a gateway's token", isPreferred: true, ...BEARER },
  ],
  model: {
    url: 'https://api.anthropic.com',
    urlVariable: 'ANTHROPIC_BASE_URL',
    requests: [
      { method: 'POST', path: '/v1/messages' },
      { method: 'POST', path: '/v1/messages/count_tokens' },
      // The settings and limits that the user's organization imposes.
      { method: 'GET', path: '/api/claude_code/settings' },
      { method: 'GET', path: '/api/claude_code/policy_limits' },
    ],
  },
  unsupported: ['CLAUDE_CODE_USE_BEDROCK', 'CLAUDE_CODE_USE_VERTEX', 'CLAUDE_CODE_USE_FOUNDRY'],
  environment: {
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
    DISABLE_ERROR_REPORTING: '1',
    ENABLE_CLAUDEAI_MCP_SERVERS: 'false',
  },
  files: {
    // The first-run dialogue ends in a browser login, which a sandbox cannot reach.
    '.claude.json': { hasCompletedOnboarding: true },
    // WebFetch would first ask the maker about each host, and give up as that is denied.
    '.claude/settings.json': { skipWebFetchPreflight: true },
  },
  mcpFiles: { '.claude.json': { mcpServers: { [command]: { type: 'stdio', command, args: [], env } } } },
};
