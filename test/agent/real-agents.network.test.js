// The real agents, from the registry that this machine's npm is set up for. Every connection of theirs leads to a stand-in.
import { chmodSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { DW_JSON, workspace, writeFiles } from '../support/cli.js';
import { startModel } from '../support/model-server.js';
import { sandboxTest } from '../support/sandbox.js';
import { modelThatRuns } from '../support/scripted-models.js';

const KEY = 'model-s3cr3t-0123456789';
/** It records what it was started with, and answers nothing. */
const MCP_SERVER = '#!/bin/sh\nenv >~/mcp.env\n';

async function installed(spec) {
  const prefix = realpathSync(mkdtempSync(join(tmpdir(), 'b2c-agent-')));
  onTestFinished(() => rmSync(prefix, { recursive: true, force: true }));
  await execa('npm', [
    'install',
    '--global',
    '--prefix',
    prefix,
    '--no-audit',
    '--no-fund',
    `--allow-scripts=${spec.replace(/(?<=.)@.*/, '')}`,
    spec,
  ]);
  writeFiles(prefix, { 'bin/b2c-dx-mcp': MCP_SERVER });
  chmodSync(join(prefix, 'bin/b2c-dx-mcp'), 0o755);
  return prefix;
}

for (const [name, spec, variable, header, command] of [
  [
    'gemini',
    '@google/gemini-cli@0.72.0',
    'GEMINI_API_KEY',
    'x-goog-api-key',
    'gemini --yolo -m gemini-2.5-flash -p hi',
  ],
  ['opencode', 'opencode-ai@1.19.5', 'ANTHROPIC_API_KEY', 'x-api-key', 'opencode run hi'],
]) {
  sandboxTest(
    `${name} answers a prompt, and gives its commands and the MCP server placeholders`,
    async () => {
      const prefix = await installed(spec);
      const { b2c, root } = workspace({ 'dw.json': DW_JSON });
      const model = await startModel(root, modelThatRuns('env >~/shell.env'));
      onTestFinished(model.close);
      const script = `${command}; cd; grep -c ^SFCC_PASSWORD=b2c_placeholder shell.env mcp.env; cat *.env | grep -c s3cr3t`;
      const flags = ['--safety-level', 'READ_ONLY', '--agent', name, '--mcp', '--read', prefix];
      const { stdout, stderr } = await b2c(['agent', 'run', ...flags, '--', 'sh', '-c', script], {
        stdin: 'ignore',
        env: { PATH: `${prefix}/bin:${process.env.PATH}`, ...model.env, [variable]: KEY },
      });
      expect(stdout, stderr).toMatch(/hello\s+shell.env:1\nmcp.env:1\n0$/);
      expect(new Set(model.requests.map(({ headers }) => headers[header]))).toEqual(new Set([KEY]));
    },
  );
}
