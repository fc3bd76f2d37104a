import { expect, test } from 'vitest';
import { codingAgent, findLogin, missingLogin } from '../../src/config/agent.js';

const SERVER = {
  name: 'b2c-dx-mcp',
  command: 'b2c-dx-mcp',
  env: { SAY: 'a "b"' },
  variables: ['SFCC_SERVER'],
};

test('an agent is found by name, and a slip gets a suggestion', () => {
  expect(codingAgent('Claude').program).toBe('claude');
  expect(() => codingAgent('codx')).toThrow(
    expect.objectContaining({ exitCode: 2, hint: 'Did you mean codex?' }),
  );
});

test('the first login that is set wins', () => {
  const claude = codingAgent('claude');
  const { login, secret } = findLogin(claude, { ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: 'token\n' });
  expect([login.header, secret]).toEqual(['authorization', 'token']);
  expect(findLogin(claude, { ANTHROPIC_API_KEY: 'key', CLAUDE_CODE_OAUTH_TOKEN: 'token' }).secret).toBe(
    'key',
  );
});

test('without a login, the error names every variable', () => {
  expect(findLogin(codingAgent('claude'), { OPENAI_API_KEY: 'key' })).toBeUndefined();
  expect(missingLogin(codingAgent('claude')).hint).toMatch(/ANTHROPIC_API_KEY.*CLAUDE_CODE_OAUTH_TOKEN/);
});

test('an MCP server is registered only when one is given', () => {
  const [claude, codex] = ['claude', 'codex'].map(codingAgent);
  expect(JSON.parse(claude.homeFiles(SERVER)['.claude.json']).mcpServers['b2c-dx-mcp'].env).toEqual(
    SERVER.env,
  );
  expect(codex.homeFiles(SERVER)['.codex/config.toml']).toContain(
    'env.SAY = "a \\"b\\""\nenv_vars = ["SFCC_SERVER"]',
  );
  expect(JSON.stringify([claude.homeFiles(), codex.homeFiles()])).not.toMatch(/mcp/i);
});
