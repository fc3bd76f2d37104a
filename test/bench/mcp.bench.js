import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { InputValidator, SandboxContext, SandboxPolicy } from '../../dist/index.js';
import { B2C, median, scratchFolder, timeCommand } from './measure.js';

const example = (name) => join(import.meta.dirname, '../../examples/mcp', name);
const INITIALIZE = {
  protocolVersion: '2025-06-18',
  capabilities: {},
  clientInfo: { name: 'bench', version: '1' },
};

/** Microseconds for a call that passes two lists, a validator, a budget and a timeout, takes its signal and is logged. */
async function guardedCall() {
  const policy = new SandboxPolicy().allowActions(['get_*', 'create_*']).denyActions(['get_secret*']);
  const context = new SandboxContext(policy.setTimeoutMs(5000).setMaxActions(1e9));
  const validator = new InputValidator()
    .requireString('name', { maxLength: 50 })
    .requireNumber('radius', { min: 0 });
  context.register('create_sphere', async ({ name }, { signal }) => ({ name, isLate: signal.aborted }), {
    validator,
  });
  const [calls, rounds] = [10_000, []];
  while (rounds.length < 11) {
    const start = performance.now();
    for (let radius = 0; radius < calls; radius++)
      await context.execute('create_sphere', { name: 'a red sphere', radius });
    rounds.push(((performance.now() - start) * 1000) / calls);
  }
  return median(rounds);
}

/** Starts a server and shakes hands. `ask` gives the milliseconds until the answer. */
async function open([file, ...args], options) {
  const start = performance.now();
  const child = spawn(file, args, { ...options, stdio: ['pipe', 'pipe', 'ignore'] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let id = 0;
  async function ask(method, params) {
    const asked = performance.now();
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: ++id, method, params })}\n`);
    const { value = '{}' } = await lines.next();
    const { result } = JSON.parse(value);
    if (!result || result.isError) throw new Error(`${method} failed: ${value}`);
    return performance.now() - asked;
  }
  await ask('initialize', INITIALIZE);
  return { readyMs: performance.now() - start, ask, close: () => (child.stdin.end(), once(child, 'exit')) };
}

export default async function benchmark() {
  const micros = await guardedCall();

  const [own, cwd] = [scratchFolder(), scratchFolder()];
  const options = {
    cwd,
    env: { ...process.env, XDG_STATE_HOME: own, XDG_CACHE_HOME: own, XDG_DATA_HOME: own },
  };
  const { package_name, version } = JSON.parse(readFileSync(example('filesystem.json'), 'utf8'));
  const flags = [example('filesystem.json'), '--read', cwd, '--guard', example('filesystem.guard.json')];
  const confined = [...B2C, 'mcp', 'run', ...flags, '--', cwd];
  // npx at its quickest: the version is pinned and cached, and it does not ask the registry.
  const npx = ['npx', '--yes', '--prefer-offline', `${package_name}@${version}`, cwd];
  timeCommand([...B2C, 'mcp', 'run', ...flags, '--prepare', '--yes'], options);
  spawnSync(npx[0], npx.slice(1), options);

  const starts = [[], []];
  for (let round = 0; round < 9; round++) {
    for (const [index, command] of [confined, npx].entries()) {
      const server = await open(command, options);
      starts[index].push(server.readyMs);
      await server.close();
    }
  }

  const path = join(cwd, 'file.txt');
  writeFileSync(path, 'text\n'.repeat(200));
  const servers = [await open(confined, options), await open(npx, options)];
  const calls = [[], []];
  for (let round = 0; round < 490; round++) {
    for (const [index, { ask }] of servers.entries())
      calls[index].push(await ask('tools/call', { name: 'read_text_file', arguments: { path } }));
  }
  await Promise.all(servers.map(({ close }) => close()));

  const [ours, theirs] = starts.map(median);
  const [relayed, direct] = calls.map(median);
  return [
    {
      what: 'a guarded call in memory',
      measured: `${micros.toFixed(1)} µs`,
      target: 'under 20 µs',
      ok: micros < 20,
    },
    {
      what: 'a guarded, audited tool call through the relay, against a direct one',
      measured: `${(relayed / direct).toFixed(2)}x (${relayed.toFixed(2)} ms against ${direct.toFixed(2)})`,
      target: 'at most 1.35x',
      ok: relayed <= 1.35 * direct,
    },
    {
      what: 'a cached confined server is ready, against npx',
      measured: `${(ours / theirs).toFixed(2)}x (${ours.toFixed(0)} ms against ${theirs.toFixed(0)})`,
      target: 'at most 1x',
      ok: ours <= theirs,
    },
  ];
}
