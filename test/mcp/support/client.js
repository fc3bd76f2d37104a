import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { onTestFinished, vi } from 'vitest';
import { confinementProblem } from '../../../src/confine/requirements.ts';
import { jsonLines } from '../../support/audit.js';
import { BIN, workspace } from '../../support/cli.js';

export const PROBE = join(import.meta.dirname, 'probe.cjs');
export const NO_SANDBOX = confinementProblem()?.message;

/** As input, it makes a run wait for its server, which is otherwise ended soon after the input. */
export const PING = '{"jsonrpc":"2.0","id":1,"method":"ping"}\n';

export function manifest(fields = {}) {
  const permissions = [
    'filesystem.read',
    'filesystem.write',
    'filesystem.delete',
    'system.env.read',
    'network.client',
  ];
  return {
    name: 'probe',
    description: 'Does as it is told.',
    ...(!fields.package_name && { command: ['node', PROBE] }),
    permissions: permissions.map((name) => `mcp.ac.${name}`),
    ...fields,
  };
}

/** A workspace with the probe's manifest in probe.json. Nothing that it starts has a terminal. */
export function mcpWorkspace(files = {}) {
  const space = workspace({ 'probe.json': manifest(), ...files });
  const mcp = (args, options) => space.b2c(['mcp', ...args], { detached: true, input: '', ...options });
  const audit = (name = 'probe') =>
    jsonLines(readFileSync(join(space.state, `audit/mcp-${name}.jsonl`), 'utf8'));

  /** The official client, on `b2c mcp run --yes ARGS`. */
  function connect(args, { env, client } = {}) {
    const command = { command: process.execPath, args: [BIN, 'mcp', 'run', '--yes', ...args] };
    const options = { cwd: space.project, env: { ...space.env, ...env }, stderr: 'ignore' };
    return connected(new StdioClientTransport({ ...command, ...options }), client);
  }

  /** The official client, on an entry of a client's file, as a desktop client starts it: anywhere, with a bare PATH. */
  function start({ command, args, env = {} }, variables = {}) {
    const fill = (text) => text.replace(/\$\{([^}]+)\}/g, (_, name) => variables[name]);
    const own = Object.entries(env).map(([name, value]) => [name, fill(value)]);
    const options = {
      cwd: '/',
      env: { PATH: '/usr/bin:/bin', HOME: space.home, ...Object.fromEntries(own) },
    };
    return connected(
      new StdioClientTransport({ command, args: args.map(fill), ...options, stderr: 'ignore' }),
    );
  }

  /** The same as bare lines, for what no well-made client would send. */
  function wire(args, env) {
    const child = mcp(['run', '--yes', ...args], { env, input: undefined, stdin: 'pipe', maxBuffer: 1e9 });
    onTestFinished(async () => void (child.kill(), await child));
    const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    const send = (message) =>
      child.stdin.write(
        `${typeof message === 'string' ? message : JSON.stringify({ jsonrpc: '2.0', ...message })}\n`,
      );
    const next = async () => JSON.parse((await lines.next()).value);
    const ask = (message) => (send(message), next());
    let id = 1000;
    const call = (name, args, more) =>
      ask({ id: id++, method: 'tools/call', params: { name, arguments: args, ...more } });
    return { child, send, next, ask, call, end: () => (child.stdin.end(), child) };
  }

  /** Gives this very process the workspace's state and cache, for the library. */
  function adopt() {
    vi.stubEnv('XDG_STATE_HOME', join(space.home, '.local/state'));
    vi.stubEnv('XDG_CACHE_HOME', join(space.home, '.cache'));
    vi.stubEnv('XDG_DATA_HOME', join(space.home, '.local/share'));
    onTestFinished(() => void vi.unstubAllEnvs());
  }
  return { ...space, mcp, audit, connect, start, wire, adopt };
}

/** `run(code)` gives what the probe makes of an expression, or the code of its error. */
export async function connected(transport, client = new Client({ name: 'tester', version: '1' })) {
  onTestFinished(() => client.close());
  await client.connect(transport);
  const call = (name, args) => client.callTool({ name, arguments: args });
  const run = async (code) => JSON.parse((await call('run', { code })).content[0].text);
  return { client, call, run };
}
