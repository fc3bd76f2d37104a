import { CLAUDE } from './claude.js';
import { CODEX } from './codex.js';
import { B2C_MCP_SERVER, type CodingAgent } from './coding-agent.js';

const { command, env } = B2C_MCP_SERVER;
const SETTINGS = '.config/opencode/opencode.json';

export const OPENCODE: CodingAgent = {
  name: 'opencode',
  title: 'opencode',
  program: 'opencode',
  npmPackage: 'opencode-ai',
  needsInstallScript: true,
  executables: ['opencode-ai/bin/opencode.exe'],
  logins: [CLAUDE.logins[0], { ...CODEX.logins[0], model: CODEX.model }],
  model: {
    url: 'https://api.anthropic.com/v1',
    urlVariable: 'ANTHROPIC_BASE_URL',
    isVersionOptional: true,
    requests: [{ method: 'POST', path: '/messages' }],
  },
  environment: {
    OPENCODE_DISABLE_AUTOUPDATE: 'true',
    OPENCODE_DISABLE_MODELS_FETCH: 'true',
    OPENCODE_DISABLE_LSP_DOWNLOAD: 'true',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: 'true',
  },
  files: {
    [SETTINGS]: {
      $schema: 'https://opencode.ai/config.json',
      share: 'disabled',
      // Its maker's own models need no key, so it would choose one of them, which the sandbox cannot reach.
      enabled_providers: ['anthropic', 'openai'],
    },
  },
  mcpFiles: { [SETTINGS]: { mcp: { [command]: { type: 'local', command: [command], environment: env } } } },
};
