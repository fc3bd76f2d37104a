import { expect, test } from 'vitest';
import { chooseAgent, codingAgent, findLogin, missingLogin } from '../../src/config/agent.js';

function chosen(name, env, options = {}) {
  const agent = codingAgent(name);
  return chooseAgent(agent, { login: findLogin(agent, env).login, ...options }, env);
}

test('a slip in the name gets a suggestion', () => {
  expect(() => codingAgent('codx')).toThrow(
    expect.objectContaining({ exitCode: 2, hint: 'Did you mean codex?' }),
  );
});

test('the login that the agent itself would take wins', () => {
  const secretOf = (env) => findLogin(codingAgent('claude'), env).secret;
  expect(secretOf({ ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: 'token\n' })).toBe('token');
  expect(secretOf({ ANTHROPIC_API_KEY: 'key', CLAUDE_CODE_OAUTH_TOKEN: 'token' })).toBe('key');
  expect(secretOf({ ANTHROPIC_API_KEY: 'key', ANTHROPIC_AUTH_TOKEN: 'relay' })).toBe('relay');
});

test('without a login, the error names every variable', () => {
  expect(findLogin(codingAgent('claude'), { OPENAI_API_KEY: 'key' })).toBeUndefined();
  expect(missingLogin(codingAgent('claude')).hint).toMatch(/ANTHROPIC_API_KEY.*CLAUDE_CODE_OAUTH_TOKEN/);
});

test.each(['claude', 'codex', 'gemini', 'opencode'])('%s gets the MCP server only with --mcp', (name) => {
  const env = { ANTHROPIC_API_KEY: 'a', OPENAI_API_KEY: 'b', GEMINI_API_KEY: 'c' };
  expect(JSON.stringify(chosen(name, env).homeFiles)).not.toMatch(/mcp|\{\{/i);
  expect(JSON.stringify(chosen(name, env, { mcp: true }).homeFiles)).toContain('b2c-dx-mcp');
});

test.each([
  ['claude', 'ANTHROPIC_API_KEY', 'ANTHROPIC_BASE_URL', '/llm/v1/messages'],
  ['codex', 'OPENAI_API_KEY', 'OPENAI_BASE_URL', '/llm/responses'],
  ['gemini', 'GEMINI_API_KEY', 'GOOGLE_GEMINI_BASE_URL', '/llm/v1beta/models/*:generateContent'],
  ['opencode', 'ANTHROPIC_API_KEY', 'ANTHROPIC_BASE_URL', '/llm/v1/messages'],
  ['opencode', 'OPENAI_API_KEY', 'OPENAI_BASE_URL', '/llm/responses'],
])('%s sends %s to the gateway in %s, and not to the maker', (name, key, variable, path) => {
  const { access, environment } = chosen(name, {
    [key]: 'k',
    [variable]: ' https://relay.example.com:8443/llm/ ',
  });
  expect(access.endpoints).toMatchObject([{ host: 'relay.example.com', port: 8443 }]);
  expect(access.endpoints[0].requests[0]).toEqual({ method: 'POST', path });
  expect(environment[variable]).toContain('https://relay.example.com:8443/llm');
});

test.each([
  { ANTHROPIC_BASE_URL: 'http://relay.example.com' },
  { ANTHROPIC_BASE_URL: 'https://me:s3cr3t@relay.example.com' },
  { ANTHROPIC_BASE_URL: 'relay.example.com/?key=s3cr3t' },
  { CLAUDE_CODE_USE_BEDROCK: '1' },
])('what cannot be honoured is an error: %j', (env) => {
  const message = expect.stringMatching(new RegExp(`^${Object.keys(env)[0]}(?!.*s3cr3t)`));
  expect(() => chosen('claude', { ANTHROPIC_API_KEY: 'k', ...env })).toThrow(
    expect.objectContaining({ exitCode: 2, message }),
  );
});
