import { once } from 'node:events';
import { mkdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { BIN, ROOT } from '../support/cli.js';
import { NO_SANDBOX, mcpWorkspace } from './support/client.js';

/** Stands in for OpenAI's Responses API: it asks for a folder's listing, and then repeats the answer. */
function outputFor(input) {
  const result = input.find(({ type }) => type === 'function_call_output');
  if (result) {
    const content = [{ type: 'output_text', text: JSON.stringify(result.output), annotations: [] }];
    return { type: 'message', id: 'm', role: 'assistant', status: 'completed', content };
  }
  const path = /\/.*/.exec(input[0].content)[0];
  return { type: 'function_call', call_id: '1', name: 'list_directory', arguments: JSON.stringify({ path }) };
}

test(
  'the Python example lists a folder through the OpenAI Agents SDK',
  { timeout: 600_000 },
  async ({ skip }) => {
    skip(Boolean(NO_SANDBOX), NO_SANDBOX);
    const { root, project, home, mcp } = mcpWorkspace({ 'src/cart.js': '' });
    const model = createServer(async (request, response) => {
      const output = [outputFor((await json(request)).input)];
      response
        .setHeader('content-type', 'application/json')
        .end(JSON.stringify({ id: 'r', object: 'response', output }));
    });
    await once(model.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void model.close().closeAllConnections());

    const python = join(root, 'venv/bin/python');
    const own = {
      XDG_STATE_HOME: join(root, 'state'),
      XDG_CACHE_HOME: join(root, 'cache'),
      XDG_DATA_HOME: join(root, 'data'),
    };
    await execa('python3', ['-m', 'venv', join(root, 'venv')]);
    await execa(python, ['-m', 'pip', 'install', '--quiet', '--no-compile', 'openai-agents']);
    const prepare = [
      'run',
      'npm:@modelcontextprotocol/server-filesystem',
      '--read',
      './src',
      '--prepare',
      '--yes',
    ];
    await mcp(prepare, { env: { ...process.env, ...own }, reject: true });
    mkdirSync(join(root, 'bin'));
    symlinkSync(BIN, join(root, 'bin/b2c-openshell'));

    const env = {
      ...own,
      HOME: home,
      PATH: `${join(root, 'bin')}:${process.env.PATH}`,
      OPENAI_API_KEY: 'made-up',
      OPENAI_BASE_URL: `http://127.0.0.1:${model.address().port}/v1`,
      OPENAI_AGENTS_DISABLE_TRACING: '1',
    };
    const example = join(ROOT, 'examples/mcp/openai_agent.py');
    const { stdout } = await execa(python, [example, './src'], {
      cwd: project,
      env,
      extendEnv: false,
      detached: true,
    });
    expect(stdout).toContain('[FILE] cart.js');
  },
);
