import { CREDENTIALS } from '../entries.js';
import { B2C_MCP_SERVER, type CodingAgent } from './coding-agent.js';

const { command } = B2C_MCP_SERVER;
/** Gemini CLI keeps variables with names like these from a server, unless its entry asks for them. */
const WITHHELD = [
  ...CREDENTIALS.map(({ variables }) => variables[0]),
  'SFCC_CLIENT_AUTH_METHOD',
  'NODE_EXTRA_CA_CERTS',
];
const env = { ...B2C_MCP_SERVER.env, ...Object.fromEntries(WITHHELD.map((name) => [name, `$${name}`])) };

export const GEMINI: CodingAgent = {
  name: 'gemini',
  title: 'Gemini CLI',
  program: 'gemini',
  npmPackage: '@google/gemini-cli',
  // A script, so the model is open to all that runs on the image's Node.
  executables: ['/usr/local/bin/node', '/usr/bin/node'],
  logins: [
    { env: 'GEMINI_API_KEY', description: 'an API key from Google AI Studio', header: 'x-goog-api-key' },
  ],
  model: {
    url: 'https://generativelanguage.googleapis.com',
    urlVariable: 'GOOGLE_GEMINI_BASE_URL',
    requests: ['generateContent', 'streamGenerateContent', 'countTokens'].map((verb) => ({
      method: 'POST',
      path: `/v1beta/models/*:${verb}`,
    })),
  },
  unsupported: ['GOOGLE_GENAI_USE_VERTEXAI'],
  // Without this it refuses to run unattended. The sandbox is what keeps the project's files in check.
  environment: { GEMINI_CLI_TRUST_WORKSPACE: 'true' },
  files: {
    '.gemini/settings.json': {
      // The first-run dialogue would offer a browser login, which a sandbox cannot reach.
      security: { auth: { selectedType: 'gemini-api-key' } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
    },
  },
  mcpFiles: { '.gemini/settings.json': { mcpServers: { [command]: { command, env } } } },
};
