import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { BRIDGE_ADDRESS, startDockerEngine, whyNoDockerEngine } from '../support/docker-engine.js';
import { project } from './project.js';

test('a real Docker engine builds the Dockerfile, and b2c runs in the image', async ({ skip }) => {
  skip(whyNoDockerEngine() !== undefined, whyNoDockerEngine());
  const p = project();
  const { image, commands } = JSON.parse(
    (await p.succeed('--dry-run', '--json', '--mcp', '--agent', 'claude')).stdout,
  );
  const engine = await startDockerEngine();
  onTestFinished(engine.stop, 60_000);

  // The engine reaches neither Debian nor npm, so the base has stand-ins for both.
  const base = /^FROM (\S+)/m.exec(p.read('Dockerfile'))[1];
  await engine.makeBaseImage(base, {
    'usr/bin/apt-get': '#!/bin/sh\necho "$@" >> /etc/apt-calls\n',
    'root/.npmrc': `registry=http://${BRIDGE_ADDRESS}:4873/\nupdate-notifier=false\nfetch-retry-mintimeout=500\n`,
    'registry.cjs': readFileSync(join(import.meta.dirname, 'npm-registry.cjs'), 'utf8'),
  });
  await engine.docker([
    'run',
    '--detach',
    '--init',
    '--network',
    'host',
    base,
    'node',
    '/registry.cjs',
    '4873',
  ]);
  await execa(commands[0][0], commands[0].slice(1), { cwd: p.project, env: engine.env, extendEnv: false });

  const inside = async (script, ...flags) =>
    (await engine.docker(['run', '--rm', ...flags, image, 'bash', '-lc', script])).stdout.split('\n');
  const [cli, mcp, ...facts] = await inside(
    'b2c code "a b"; b2c-dx-mcp; id -un; pwd; touch file && echo writable; node -p process.execPath; cat /etc/apt-calls',
  );
  const [{ path: node }] = parse(p.read('policy.yaml')).network_policies.b2c_instance.binaries;
  expect(JSON.parse(cli)).toEqual({ name: '@salesforce/b2c-cli', node, args: ['code', 'a b'] });
  expect(JSON.parse(mcp)).toMatchObject({ name: '@salesforce/b2c-dx-mcp', node });
  expect(facts.slice(0, 4)).toEqual(['sandbox', '/sandbox', 'writable', '/usr/local/bin/node']);
  expect(facts.at(-1)).toMatch(/install .*ca-certificates.*iproute2/);

  const [agent, agentFile] = await inside(
    'claude; node -p "fs.realpathSync(process.argv[1])" "$(command -v claude)"',
  );
  expect(JSON.parse(agent)).toMatchObject({ name: '@anthropic-ai/claude-code', node: '/usr/local/bin/node' });
  const [{ path: allowed }] = parse(p.read('policy.yaml')).network_policies.b2c_agent_model.binaries;
  expect(agentFile.replace('run.js', 'bin/claude.exe')).toBe(allowed);

  // Kubernetes runs the image under an id of its own.
  const [other, writable] = await inside(`b2c; test -w ${node} || echo no`, '--user', '1000');
  expect([JSON.parse(other).node, writable]).toEqual([node, 'no']);
}, 300_000);
