import { chmodSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { DW_JSON, workspace, writeFiles } from '../support/cli.js';
import { startModel } from '../support/model-server.js';
import { sandboxTest } from '../support/sandbox.js';

const KEY = 'model-s3cr3t-0123456789';

/** A project, a stand-in for the model, and these shell scripts as installed programs. */
async function withPrograms(programs) {
  const space = workspace({ 'dw.json': DW_JSON });
  const model = await startModel(space.root);
  onTestFinished(model.close);
  const bin = join(space.root, 'tools/bin');
  for (const [name, script] of Object.entries(programs)) {
    writeFiles(bin, { [name]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(bin, name), 0o755);
  }
  const run = (args, env = { ANTHROPIC_API_KEY: KEY }) =>
    space.b2c(['agent', 'run', '--safety-level', 'READ_ONLY', ...args], {
      stdin: 'ignore',
      env: { PATH: `${bin}:${dirname(process.execPath)}:/usr/bin:/bin`, ...model.env, ...env },
    });
  return { ...space, model, run };
}

sandboxTest(
  'Claude Code reaches its model at READ_ONLY, and no more of that API, without the key',
  async () => {
    const post = `curl -sS -o /dev/null -w '%{http_code}\\n' -d {} -H "x-api-key: $ANTHROPIC_API_KEY"`;
    const { run, model } = await withPrograms({
      claude: `echo "$@"; ${post} 'https://api.anthropic.com/v1/messages?beta=true'; ${post} https://api.anthropic.com/v1/files; env`,
    });
    const { stdout, stderr } = await run(['--agent', 'claude', '--', '-p', 'a b']);
    expect(stdout.split('\n').slice(0, 3), stderr).toEqual(['-p a b', '200', '403']);
    expect(stdout).toContain('DISABLE_AUTOUPDATER=1');
    expect(stdout + stderr).not.toContain('s3cr3t');
    expect(model.requests).toMatchObject([{ url: '/v1/messages?beta=true', headers: { 'x-api-key': KEY } }]);
  },
);

sandboxTest('a subscription token and an OpenAI key go as bearer tokens', async () => {
  const post = (variable, url) => `curl -sS -d {} -H "authorization: Bearer $${variable}" ${url}`;
  const { run, model } = await withPrograms({
    claude: post('CLAUDE_CODE_OAUTH_TOKEN', 'https://api.anthropic.com/v1/messages'),
    codex: post('OPENAI_API_KEY', 'https://api.openai.com/v1/responses'),
  });
  await run(['--agent', 'claude'], { CLAUDE_CODE_OAUTH_TOKEN: `${KEY}-a` });
  await run(['--agent', 'Codex'], { OPENAI_API_KEY: ` ${KEY}-b\n` });
  expect(model.requests.map(({ headers }) => [headers.host, headers.authorization])).toEqual([
    ['api.anthropic.com', `Bearer ${KEY}-a`],
    ['api.openai.com', `Bearer ${KEY}-b`],
  ]);
});

sandboxTest(
  "--mcp registers the server, and the agent's own state lasts until the flag changes",
  async () => {
    const { run } = await withPrograms({
      claude: 'cat ~/.claude.json; echo state >> ~/.claude.json',
      'b2c-dx-mcp': '',
    });
    const first = await run(['--agent', 'claude', '--mcp']);
    expect(JSON.parse(first.stdout).mcpServers['b2c-dx-mcp'].command).toBe('b2c-dx-mcp');
    expect((await run(['--agent', 'claude', '--mcp'])).stdout).toMatch(/state$/);
    expect((await run(['--agent', 'claude'])).stdout).not.toMatch(/mcp|state/);
  },
);

sandboxTest("a link in the sandbox's home does not lead the settings onto the host", async () => {
  const { run, home } = await withPrograms({ claude: 'cat ~/.claude.json' });
  writeFiles(home, { precious: 'mine' });
  await run(['--', 'sh', '-c', `ln -s ${home}/precious ~/.claude.json`]);
  expect((await run(['--agent', 'claude'])).stdout).toContain('hasCompletedOnboarding');
  expect(readFileSync(join(home, 'precious'), 'utf8')).toBe('mine');
});

test.each([
  [['--agent', 'codex'], 2, /set OPENAI_API_KEY/],
  [['--agent', 'claud'], 2, /Did you mean claude/],
  [['--agent', 'claude', '--mcp'], 1, /npm install --global @salesforce\/b2c-dx-mcp/],
  [['--agent', 'claude', '--env', 'ANTHROPIC_API_KEY'], 2, /no secret enters/],
  [['--mcp', '--', 'true'], 2, /--mcp needs --agent/],
  [[], 2, /command is missing/],
])('%j is refused', async (args, exitCode, message) => {
  const { run } = await withPrograms({ claude: '' });
  expect(await run(args)).toMatchObject({ exitCode, stderr: expect.stringMatching(message) });
});

test('an agent that is not installed gives the command that installs it', async () => {
  const { run, root } = await withPrograms({});
  const { exitCode, stderr } = await run(['--agent', 'codex'], { OPENAI_API_KEY: KEY, PATH: root });
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('npm install --global @openai/codex')]);
});
