import type { CodingAgent } from './coding-agent.js';

const claude: CodingAgent = {
  name: 'claude',
  title: 'Claude Code',
  npmPackage: '@anthropic-ai/claude-code',
  needsInstallScript: true,
  program: 'claude',
  // A native program, and so named on Linux too.
  executables: ['@anthropic-ai/claude-code/bin/claude.exe'],
  logins: [
    { variable: 'ANTHROPIC_API_KEY', description: 'an API key from the Claude Console', header: 'x-api-key' },
    {
      variable: 'CLAUDE_CODE_OAUTH_TOKEN',
      description: 'a subscription token from "claude setup-token"',
      header: 'authorization',
    },
  ],
  endpoints: [
    {
      host: 'api.anthropic.com',
      port: 443,
      authenticated: true,
      requests: [
        { method: 'POST', path: '/v1/messages' },
        { method: 'POST', path: '/v1/messages/count_tokens' },
        // The settings and limits that the user's organization imposes.
        { method: 'GET', path: '/api/claude_code/settings' },
        { method: 'GET', path: '/api/claude_code/policy_limits' },
      ],
    },
  ],
  environment: {
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
    DISABLE_ERROR_REPORTING: '1',
    ENABLE_CLAUDEAI_MCP_SERVERS: 'false',
  },
  homeFiles(server) {
    const mcpServers = server && {
      [server.name]: { type: 'stdio', command: server.command, args: [], env: server.env },
    };
    const json = (settings: object): string => `${JSON.stringify(settings, null, 2)}\n`;
    return {
      // The first-run dialogue ends in a browser login, which a sandbox cannot reach.
      '.claude.json': json({ hasCompletedOnboarding: true, mcpServers }),
      // WebFetch would first ask the maker about each host, and give up as that is denied.
      '.claude/settings.json': json({ skipWebFetchPreflight: true }),
    };
  },
};

/**
 * A provider of our own reads the key from the environment on each start, where the built-in one wants
 * `codex login`. Codex's own sandbox cannot start inside ours, and would cut `b2c` off from the network.
 * Its background server would run from a copy in the home folder, to which the policy does not open the model.
 */
const CODEX_SETTINGS = `model_provider = "openai-api-key"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false

[model_providers.openai-api-key]
name = "OpenAI"
base_url = "https://api.openai.com/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"

[shell_environment_policy]
ignore_default_excludes = true

[analytics]
enabled = false

[feedback]
enabled = false

[features]
plugins = false
daemon_auto_start = false
`;

const codex: CodingAgent = {
  name: 'codex',
  title: 'Codex',
  npmPackage: '@openai/codex',
  needsInstallScript: false,
  program: 'codex',
  // The `codex` on PATH is a Node script that starts one of these.
  executables: [
    '@openai/codex/node_modules/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex',
    '@openai/codex/node_modules/@openai/codex-linux-arm64/vendor/aarch64-unknown-linux-musl/bin/codex',
  ],
  // Codex takes a ChatGPT token apart before it sends it, so no placeholder can stand in for one.
  logins: [
    {
      variable: 'OPENAI_API_KEY',
      description: 'an API key from the OpenAI platform',
      header: 'authorization',
    },
  ],
  endpoints: [
    {
      host: 'api.openai.com',
      port: 443,
      authenticated: true,
      requests: [
        { method: 'POST', path: '/v1/responses' },
        { method: 'POST', path: '/v1/responses/compact' },
        { method: 'GET', path: '/v1/models' },
      ],
    },
  ],
  environment: {},
  homeFiles(server) {
    // JSON's strings and lists are TOML's too.
    const toml = JSON.stringify;
    const table = server && [
      `\n[mcp_servers.${toml(server.name)}]`,
      `command = ${toml(server.command)}`,
      ...Object.entries(server.env).map(([name, value]) => `env.${name} = ${toml(value)}`),
      `env_vars = ${toml(server.variables)}\n`,
    ];
    return { '.codex/config.toml': CODEX_SETTINGS + (table?.join('\n') ?? '') };
  },
};

export const CODING_AGENTS: readonly CodingAgent[] = [claude, codex];

/** Every variable that can hold an agent's secret. */
export const AGENT_VARIABLES = CODING_AGENTS.flatMap(({ logins }) => logins.map(({ variable }) => variable));
