import { B2C_MCP_SERVER, BEARER, type CodingAgent } from './coding-agent.js';

/**
 * A provider of our own reads the key from the environment on each start, where the built-in one wants
 * `codex login`. Codex's own sandbox cannot start inside ours, and would cut `b2c` off from the network.
 * Its background server would run from a copy in the home folder, to which the policy does not open the model.
 */
const SETTINGS = `model_provider = "openai-api-key"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false

[model_providers.openai-api-key]
name = "OpenAI"
base_url = "{{url}}"
env_key = "{{key}}"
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

const { command, env } = B2C_MCP_SERVER;

/** Codex passes on only the variables that are named. */
const MCP_SETTINGS = `
[mcp_servers."${command}"]
command = "${command}"
${Object.entries(env)
  .map(([name, value]) => `env.${name} = "${value}"`)
  .join('\n')}
env_vars = {{variables}}
`;

export const CODEX: CodingAgent = {
  name: 'codex',
  title: 'Codex',
  program: 'codex',
  npmPackage: '@openai/codex',
  // The `codex` on PATH is a Node script that starts one of these.
  executables: [
    '@openai/codex/node_modules/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex',
    '@openai/codex/node_modules/@openai/codex-linux-arm64/vendor/aarch64-unknown-linux-musl/bin/codex',
  ],
  // Codex takes a ChatGPT token apart before it sends it, so no placeholder can stand in for one.
  logins: [{ env: 'OPENAI_API_KEY', description: 'an API key from the OpenAI platform', ...BEARER }],
  model: {
    url: 'https://api.openai.com/v1',
    urlVariable: 'OPENAI_BASE_URL',
    requests: [
      { method: 'POST', path: '/responses' },
      { method: 'POST', path: '/responses/compact' },
      { method: 'GET', path: '/models' },
    ],
  },
  environment: {},
  files: { '.codex/config.toml': SETTINGS },
  mcpFiles: { '.codex/config.toml': MCP_SETTINGS },
};
