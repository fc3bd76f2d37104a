import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { NAME, WEBDAV_ONLY, filesIn, project, verbs } from './project.js';

const KEY = 'model-s3cr3t-key';
const CLAUDE = '/opt/agent/lib/node_modules/@anthropic-ai/claude-code/bin/claude.exe';
const stored = (p, suffix) => p.gateway.store.get('providers', `${NAME}-${suffix}`)?.credentials;
const inside = (p, path) => p.gateway.store.inSandbox(NAME, path);

test('a dry run needs no key, and opens the model at READ_ONLY to the agent alone', async () => {
  const p = project(WEBDAV_ONLY);
  const { stdout } = await p.succeed(
    '--agent',
    'claude',
    '--mcp',
    '--safety-level',
    'READ_ONLY',
    '--dry-run',
    '--json',
  );
  expect(JSON.parse(stdout)).toMatchObject({
    agent: 'claude',
    credentials: ['SFCC_PASSWORD', 'ANTHROPIC_API_KEY'],
    hosts: expect.arrayContaining(['api.anthropic.com']),
    env: { DISABLE_AUTOUPDATER: '1' },
  });
  expect(p.read('Dockerfile')).toContain('@anthropic-ai/claude-code');
  expect(p.read('agent/.claude.json')).toContain('b2c-dx-mcp');
  const model = { host: 'api.anthropic.com', method: 'POST', path: '/v1/messages', binary: CLAUDE };
  const requests = [
    model,
    { ...model, binary: '/usr/bin/curl' },
    { ...model, binary: '/opt/b2c/libexec/node' },
    { ...model, path: '/v1/files' },
    {
      host: WEBDAV_ONLY.hostname,
      method: 'GET',
      path: '/on/demandware.servlet/webdav/Sites/Logs/a',
      binary: CLAUDE,
    },
  ];
  writeFileSync(join(p.root, 'requests'), requests.map((request) => JSON.stringify(request)).join('\n'));
  const checked = await p.b2c([
    'policy',
    'check',
    '--policy',
    join(p.folder, 'policy.yaml'),
    '--requests',
    join(p.root, 'requests'),
    '--json',
  ]);
  expect(checked.stdout.split('\n').map((line) => JSON.parse(line).allowed)).toEqual([
    true,
    false,
    false,
    false,
    false,
  ]);

  await p.succeed('--no-agent', '--dry-run');
  expect(JSON.stringify(filesIn(p.folder))).not.toMatch(
    /anthropic\.com|claude-code|anthropic-api-key|\.claude/,
  );
});

test('the key reaches one command, is rotated, and need not be set again', async () => {
  const p = project(WEBDAV_ONLY);
  expect(await p.refuse(2, '--agent', 'claude')).toMatch(/ANTHROPIC_API_KEY.*CLAUDE_CODE_OAUTH_TOKEN/);
  Object.assign(p.env, { CLAUDE_CODE_OAUTH_TOKEN: KEY, OPENAI_API_KEY: 'other-s3cr3t' });
  const first = await p.succeed('--agent', 'claude');
  expect(stored(p, 'claude-code-oauth-token')).toEqual({ CLAUDE_CODE_OAUTH_TOKEN: KEY });
  expect(p.gateway.calls().filter((call) => /(model|other)-s3cr3t/.test(JSON.stringify(call)))).toHaveLength(
    1,
  );
  expect(
    JSON.stringify([first.stdout, first.stderr, first.changes, filesIn(p.folder), filesIn(p.state)]),
  ).not.toContain('s3cr3t');
  expect(first.stdout).toContain(`b2c agent run --backend openshell --name ${NAME} --agent claude`);
  expect(existsSync(inside(p, '.claude.json'))).toBe(true);

  p.env.CLAUDE_CODE_OAUTH_TOKEN = `${KEY}-2`;
  p.gateway.failOnce('provider update', 'before', `refused ${KEY}-2`);
  expect((await p.setup()).stderr).toContain('refused [CLAUDE_CODE_OAUTH_TOKEN]');
  expect(verbs((await p.succeed()).changes)).toEqual(['provider update']);

  Object.assign(p.env, { CLAUDE_CODE_OAUTH_TOKEN: '', ANTHROPIC_API_KEY: 'stray-s3cr3t' });
  expect((await p.succeed()).changes).toEqual([]);
  await p.succeed('--recreate');
  expect(stored(p, 'claude-code-oauth-token')).toEqual({ CLAUDE_CODE_OAUTH_TOKEN: `${KEY}-2` });

  await p.succeed('--agent', 'codex', '--recreate');
  expect(p.gateway.store.names('providers').sort()).toEqual([`${NAME}-openai-api-key`, `${NAME}-webdav`]);
}, 120_000);

test('an agent that only sandbox.json asks for needs consent, the first time and later', async () => {
  const p = project(WEBDAV_ONLY);
  p.env.OPENAI_API_KEY = KEY;
  await p.succeed('--agent', 'codex', '--dry-run');
  expect(await p.refuse(2)).toContain('sandbox.json adds Codex');
  await p.succeed('--no-agent');
  await p.succeed('--agent', 'codex', '--dry-run');
  expect(await p.refuse(2)).toContain('OPENAI_API_KEY would go to api.openai.com');
  expect((await p.succeed('--agent', 'codex')).stderr).toMatch(/the image.*--recreate/);
}, 60_000);

test("setup.sh stores the key, and a second run keeps the agent's settings", async () => {
  const p = project(WEBDAV_ONLY);
  await p.succeed('--agent', 'codex', '--mcp', '--dry-run');
  expect((await p.script()).stderr).toContain('Set OPENAI_API_KEY');
  const env = { SFCC_PASSWORD: 'p', OPENAI_API_KEY: KEY };
  expect((await p.script(env)).exitCode).toBe(0);
  expect(stored(p, 'openai-api-key')).toEqual({ OPENAI_API_KEY: KEY });
  const settings = inside(p, '.codex/config.toml');
  expect(readFileSync(settings, 'utf8')).toContain('[mcp_servers."b2c-dx-mcp"]');
  writeFileSync(settings, 'mine');
  expect((await p.script(env)).exitCode).toBe(0);
  expect(readFileSync(settings, 'utf8')).toBe('mine');
}, 60_000);

test('with --image, the model is open to a global install, and a warning says what the image needs', async () => {
  const p = project(WEBDAV_ONLY);
  const { stderr } = await p.succeed(
    '--agent',
    'claude',
    '--mcp',
    '--image',
    'example.com/mine:1',
    '--dry-run',
  );
  expect(stderr).toMatch(/nothing is installed.*claude-code.*b2c-dx-mcp/);
  expect(parse(p.read('policy.yaml')).network_policies.b2c_agent_model.binaries).toContainEqual({
    path: CLAUDE.replace('/opt/agent', '/usr/local'),
  });
});

test("Claude Code's WebFetch needs no check that the policy denies", async () => {
  const p = project(WEBDAV_ONLY);
  p.env.ANTHROPIC_API_KEY = KEY;
  await p.succeed('--agent', 'claude');
  const settings = JSON.parse(readFileSync(inside(p, '.claude/settings.json'), 'utf8'));
  expect(settings).toEqual({ skipWebFetchPreflight: true });
});
