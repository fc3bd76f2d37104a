// On a real engine, whose containers reach nothing but the servers that this file starts in its network.
import { cpSync, existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { execa } from 'execa';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { canWithholdDelete } from '../../src/confine/requirements.ts';
import { ROOT, writeFiles } from '../support/cli.js';
import { BRIDGE_ADDRESS, startDockerEngine, whyNoDockerEngine } from '../support/docker-engine.js';
import { PING, PROBE, connected, manifest, mcpWorkspace } from './support/client.js';
import { SEEN, startRegistry } from './support/registry.js';

const WHY_NOT = whyNoDockerEngine() ?? (!existsSync('/usr/share/python-wheels') && 'install python3-venv');
const BASE = /ARG BASE=(.*)/.exec(readFileSync(join(ROOT, 'templates/mcp/Dockerfile'), 'utf8'))[1];
const INSTALLED = { PRE_INSTALLED: '1', EXE: 'node /srv/probe.cjs' };
let engine, registry;

/** Stands in for the official Node image with Debian's packages on it: this machine's programs. */
async function makeBase() {
  const context = mkdtempSync(join(tmpdir(), 'b2c-base-'));
  const python = realpathSync('/usr/bin/python3');
  const library = python.replace('/bin/', '/lib/');
  const programs = ['/usr/bin/perl', '/usr/bin/python3', '/usr/bin/git'];
  const { stdout } = await execa('sh', ['-c', `ldd ${programs.join(' ')} ${library}/lib-dynload/*.so`]);
  const filter = (path) => !/\/(test|config-.*)$/.test(path);
  for (const path of new Set([
    ...programs,
    library,
    '/usr/share/python-wheels',
    ...stdout.match(/\/\S+(?= \(0x)/g),
  ]))
    cpSync(realpathSync(path), join(context, 'usr', path.replace(/^\/usr/, '')), { recursive: true, filter });
  writeFiles(context, { Dockerfile: 'FROM bare\nCOPY usr /usr\n' });
  await engine.makeBaseImage('bare', { 'srv/probe.cjs': readFileSync(PROBE, 'utf8') });
  await engine.docker(['build', '--tag', BASE, context]);
  rmSync(context, { recursive: true });
}

beforeAll(async () => {
  if (WHY_NOT) return;
  engine = await startDockerEngine();
  registry = await startRegistry({ host: BRIDGE_ADDRESS, inNetwork: engine.inNetwork });
  await makeBase();
  await engine.docker(['build', '--tag', 'mcp', join(ROOT, 'templates/mcp')]);
});
afterAll(async () => {
  await registry?.stop();
  await engine?.stop();
});
beforeEach(({ skip }) => skip(Boolean(WHY_NOT), WHY_NOT));

function runArguments(variables, flags = ['--cap-add', 'NET_ADMIN'], args = []) {
  const env = Object.entries(variables).flatMap(([name, value]) => ['--env', `${name}=${value}`]);
  return ['run', '--rm', '--interactive', ...env, ...flags, 'mcp', ...args];
}
const container = (...args) =>
  connected(
    new StdioClientTransport({
      command: 'docker',
      args: runArguments(...args),
      env: engine.env,
      stderr: 'ignore',
    }),
  );
const reach = (address) => `connect('${address.split(':')[0]}', ${address.split(':')[1]})`;
const ownServer = (host) => `new Promise((resolve) => {
  const server = require('net').createServer().on('error', resolve);
  server.listen(0, '${host}', () => resolve(connect('${host}', server.address().port))).unref();
})`;
const lookUp = (name) =>
  `new (require('dns').promises.Resolver)({ timeout: 500, tries: 1 }).resolve4('${name}')`;

/** A resolver in the engine's network that answers every name with the bridge's address. */
async function startResolver() {
  const code = `const socket = require('dgram').createSocket('udp4').on('message', (query, peer) => {
      const end = query.indexOf(0, 12) + 5;
      const head = Buffer.from([query[0], query[1], 129, 128, 0, 1, 0, 1, 0, 0, 0, 0]);
      const answer = Buffer.from([192, 12, 0, 1, 0, 1, 0, 0, 0, 9, 0, 4, ${BRIDGE_ADDRESS.split('.')}]);
      socket.send(Buffer.concat([head, query.subarray(12, end), answer]), peer.port, peer.address);
    });
    socket.bind(53, '${BRIDGE_ADDRESS}', () => console.log('ready'));`;
  const [file, ...args] = engine.inNetwork;
  const resolver = execa(file, [...args, process.execPath, '-e', code], { reject: false });
  onTestFinished(async () => void (resolver.kill(), await resolver));
  await new Promise((resolve) => resolver.stdout.once('data', resolve));
}

describe('the entrypoint', () => {
  test.for([
    [{}, /RUNTIME is not set/],
    [{ RUNTIME: 'cargo', PACKAGE: 'a' }, /npm or pypi/],
    [{ RUNTIME: 'npm' }, /PACKAGE is not set/],
    [{ RUNTIME: 'npm', PACKAGE: '--help' }, /not the name of a package/],
    [{ PRE_INSTALLED: 'true' }, /needs EXE/],
    [{ ...INSTALLED, ALLOWED_EGRESS: 'a.example.com:443,example.com' }, /"example.com" is not host:port/],
    [{ ...INSTALLED, ALLOWED_EGRESS: '172.17.0.0/16:80' }, /is not host:port/],
    [{ ...INSTALLED, EXTRA_DNS: 'dns.example.com' }, /not an IPv4 address/],
    [{ ...INSTALLED, ALLOW_LOOPBACK: 'maybe' }, /must be 1 or 0/],
  ])('refuses %j', async ([variables, message]) => {
    const result = await engine.docker(runArguments(variables), { reject: false, input: '' });
    expect(result).toMatchObject({ exitCode: 2, stdout: '', stderr: expect.stringMatching(message) });
  });

  test('starts nothing if it cannot set the firewall', async () => {
    const result = await engine.docker(runArguments({ PRE_INSTALLED: 1, EXE: 'id' }, []), {
      reject: false,
      input: '',
    });
    expect(result).toMatchObject({ exitCode: 1, stdout: '', stderr: expect.stringContaining('NET_ADMIN') });
  });

  test('by default leaves only IPv4 loopback open, and no privilege', async () => {
    const flags = ['--cap-add', 'NET_ADMIN', '--sysctl', 'net.ipv6.conf.all.disable_ipv6=0'];
    const { run } = await container(INSTALLED, flags, ['two words']);
    expect(await run('[process.getuid(), process.argv[2], process.env.EXE]')).toEqual([
      10001,
      'two words',
      null,
    ]);
    const status = await run(`fs.readFileSync('/proc/self/status', 'utf8')`);
    expect(status).toMatch(/CapEff:\s0+\nCapBnd:\s0+\n[^]*NoNewPrivs:\s1/);
    expect(await run(reach(registry.other))).toBe('ECONNREFUSED');
    expect(await run(ownServer('127.0.0.1'))).toBe('connected');
    expect(await run(ownServer('::1'))).toBe('ECONNREFUSED');
  });

  test('ALLOWED_EGRESS opens just its ports, without DNS, and ALLOW_LOOPBACK=0 closes loopback', async () => {
    await startResolver();
    const named = registry.other.replace(BRIDGE_ADDRESS, 'api.example.com');
    const variables = {
      ...INSTALLED,
      ALLOWED_EGRESS: `${BRIDGE_ADDRESS}:1, ${named} ${BRIDGE_ADDRESS}:2`,
      ALLOW_LOOPBACK: 0,
    };
    const { run } = await container(variables, ['--cap-add', 'NET_ADMIN', '--dns', BRIDGE_ADDRESS]);
    expect(await run(reach(named))).toBe('connected');
    expect(await run(reach(registry.address))).toBe('ECONNREFUSED');
    expect(await run(lookUp('leak.example.com'))).toMatch(/^E[A-Z]+$/);
    expect(await run(ownServer('127.0.0.1'))).toBe('ECONNREFUSED');
  });

  test('EXTRA_DNS resolves the names, for the server too', async () => {
    await startResolver();
    const named = registry.other.replace(BRIDGE_ADDRESS, 'api.example.com');
    const { run } = await container({ ...INSTALLED, ALLOWED_EGRESS: named, EXTRA_DNS: BRIDGE_ADDRESS });
    expect(await run(reach(named))).toBe('connected');
    expect(await run(lookUp('other.example.com'))).toEqual([BRIDGE_ADDRESS]);
  });

  test('installs an npm package, whose script gets no secret and no network, and finds its command', async () => {
    const { run } = await container({
      RUNTIME: 'npm',
      PACKAGE: 'probe@1.0.0',
      NPMRC: registry.npmrc,
      GIVEN: 'a-s3cr3t',
    });
    const seen = await run(SEEN);
    expect(seen).toMatchObject({ network: 'refused', uid: 10001 });
    expect(JSON.stringify(seen)).not.toContain('s3cr3t');
    expect(await run('[process.env.GIVEN, process.env.NPMRC]')).toEqual(['a-s3cr3t', null]);
    expect(await run(reach(registry.address))).toBe('ECONNREFUSED');
  });

  test('installs a PyPI package and finds its command', async () => {
    const variables = { RUNTIME: 'pypi', PACKAGE: 'open-source==1.0', ...registry.pip };
    const { stdout } = await engine.docker(runArguments(variables), { input: '' });
    expect(JSON.parse(stdout.split('\n')[0]).method).toBe('env');
    expect(stdout).not.toContain('s3cr3t');
  });
});

describe('mcp run --runtime docker', () => {
  const running = async () => (await engine.docker(['ps', '--quiet', '--filter', 'name=b2c-mcp'])).stdout;

  test('builds the image, installs with no grants, then runs with them', async () => {
    const { mcp, connect, home, project } = mcpWorkspace({
      'm.json': manifest({ registry: 'npm', package_name: 'probe' }),
      ...{ 'r,"eadonly/f': 'a', 'w/f': 'a', 'd/f': 'a', 'dw.json': 's3cr3t' },
    });
    writeFiles(home, { '.npmrc': registry.npmrc });
    const env = { ...engine.env, GIVEN: 'given-s3cr3t', OTHER: 'x' };
    const grants = `--read r,"eadonly --write w --delete d --env GIVEN --allow-host ${registry.other}`;
    const flags = ['m.json', '--runtime', 'docker', ...grants.split(' ')];
    const first = await mcp(['run', ...flags, '--prepare', '--yes'], { env });
    expect(first.stderr).toMatch(/Building the image[^]*Installed probe 1.0.0/);
    rmSync(join(home, '.npmrc'));

    const { run, client } = await connect(flags, { env });
    const seen = await run(SEEN);
    expect([seen.network, JSON.stringify(seen).includes('s3cr3t')]).toEqual(['refused', false]);
    expect(await run('[process.env.GIVEN, process.env.OTHER]')).toEqual(['given-s3cr3t', null]);
    expect(await run(`fs.readdirSync('.')`)).toEqual(['d', 'r,"eadonly', 'w']);
    expect(await run(`fs.appendFileSync('r,"eadonly/f', 'b')`)).toBe('EROFS');
    expect(await run(`fs.appendFileSync('w/f', 'b')`)).toBe(null);
    expect(readFileSync(join(project, 'w/f'), 'utf8')).toBe('ab');
    expect(await run(`fs.unlinkSync('w/f')`)).toBe(canWithholdDelete() ? 'EACCES' : null);
    expect(await run(`fs.unlinkSync('d/f')`)).toBe(null);
    expect(await run(reach(registry.other))).toBe('connected');
    expect(await run(reach(registry.address))).toBe('ECONNREFUSED');
    await client.close();
    await expect.poll(running, { timeout: 20_000 }).toBe('');
  });

  test("passes on no proxy from Docker's own settings, and one that is granted", async () => {
    const { connect, mcp, home } = mcpWorkspace({ 'm.json': manifest({ command: INSTALLED.EXE }) });
    const proxy = 'http://me:s3cr3t@proxy.example.com';
    const proxies = { default: { httpProxy: proxy, httpsProxy: proxy, ftpProxy: proxy, allProxy: proxy } };
    writeFiles(home, { 'docker/config.json': JSON.stringify({ proxies }) });
    const env = { ...engine.env, DOCKER_CONFIG: join(home, 'docker'), FTP_PROXY: 'granted' };
    const flags = ['m.json', '--runtime', 'docker', '--image', 'mcp', '--env', 'FTP_PROXY'];
    await mcp(['run', ...flags, '--prepare', '--yes'], { env });
    const seen = await (await connect(flags, { env })).run('({ ...process.env })');
    expect(seen.FTP_PROXY).toBe('granted');
    expect(JSON.stringify(seen)).not.toContain('s3cr3t');
  });

  test("runs a PyPI package in the user's own image", async () => {
    const { mcp } = mcpWorkspace({ 'm.json': manifest({ registry: 'pypi', package_name: 'tiny-server' }) });
    const env = { ...engine.env, ...registry.pip };
    const { stdout, stderr } = await mcp(['run', 'm.json', '--runtime', 'docker', '--image', 'mcp', '-y'], {
      env,
      input: PING,
    });
    expect(stderr).toContain('Installed tiny-server 1.0');
    expect(JSON.parse(stdout.split('\n')[0]).method).toBe('env');
  });

  test('hides secret files, keeps a home, and saves through a temporary file', async () => {
    const files = { 'm.json': manifest({ command: INSTALLED.EXE }), 'w/dw.json': 's3cr3t', 'w/a': 'old' };
    const { connect, project } = mcpWorkspace(files);
    const flags = 'm.json --runtime docker --image mcp --write w --hide-secret-files'.split(' ');
    const start = async () => (await connect(flags, { env: engine.env })).run;
    const run = await start();
    expect(await run(`fs.readFileSync('w/dw.json', 'utf8')`)).toBe('{}\n');
    expect(await run(`(fs.writeFileSync('w/a.tmp', 'new'), fs.renameSync('w/a.tmp', 'w/a'))`)).toBe(null);
    expect(readFileSync(join(project, 'w/a'), 'utf8')).toBe('new');
    await run(`fs.writeFileSync(process.env.HOME + '/note', 'blue')`);
    expect(await (await start())(`fs.readFileSync(process.env.HOME + '/note', 'utf8')`)).toBe('blue');
  });

  test('removes the container of a server that will not end', async () => {
    const { mcp } = mcpWorkspace({ 'm.json': manifest({ command: INSTALLED.EXE }) });
    const code = `void (process.on('SIGTERM', () => {}), setInterval(() => {}, 1000))`;
    const call = {
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: { name: 'run', arguments: { code } },
    };
    const options = { env: engine.env, input: JSON.stringify(call) };
    const { exitCode, stdout } = await mcp(
      ['run', 'm.json', '--runtime', 'docker', '--image', 'mcp', '-y'],
      options,
    );
    expect([exitCode, JSON.parse(stdout).result.isError]).toEqual([0, undefined]);
    await expect.poll(running, { timeout: 20_000 }).toBe('');
  });

  test("does not run an image that lacks the entrypoint's firewall", async () => {
    const { mcp } = mcpWorkspace({ 'm.json': manifest({ command: 'id' }) });
    const result = await mcp(['run', 'm.json', '--runtime', 'docker', '--image', 'bare', '-y'], {
      env: engine.env,
      input: PING,
    });
    expect(result).toMatchObject({
      failed: true,
      stdout: expect.not.stringContaining('uid='),
      stderr: expect.stringContaining('mcp-entrypoint.sh'),
    });
  });

  test('says so when the engine is not running', async () => {
    const { mcp, root } = mcpWorkspace();
    const env = { ...engine.env, DOCKER_HOST: `unix://${root}/none.sock` };
    const result = await mcp(['run', 'probe.json', '--runtime', 'docker', '-y'], { env });
    expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('Docker does not answer') });
  });
});
