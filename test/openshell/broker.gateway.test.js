// What is particular to the broker. test/backends/ has what it shares with the embedded sandbox.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { WEBDAV } from '../support/b2c-server.js';
import { writeFiles } from '../support/cli.js';
import { brokered } from '../support/gateway/brokered.js';
import { asB2cProgram, gatewayProject, hostOf } from '../support/gateway/project.js';
import { TEAM_FILE, limitsFile } from '../support/guardrails.js';
import { Instance } from '../support/instance/instance.js';
import { printed } from '../support/sandbox.js';

const READ_ONLY = ['--safety-level', 'READ_ONLY'];

test('a running sandbox gives up its secrets for the broker, reaches nothing without it, and takes them back', async () => {
  const { setup, run, openshell, name, server } = await gatewayProject({ instance: new Instance() });
  const providers = async () =>
    (await openshell('provider', 'list', '--names')).stdout
      .split('\n')
      .filter((line) => line.startsWith(name));
  await setup(...READ_ONLY);
  expect(await providers()).toHaveLength(3);
  const switched = await setup('--broker');
  expect([switched.credentials, await providers()]).toEqual([[], []]);
  expect(switched.stderr).not.toMatch(/--recreate/);
  expect((await setup()).commands).toEqual([]);

  const alone = (...command) => openshell('sandbox', 'exec', '-n', name, '--no-tty', '--', ...command);
  expect((await alone(...asB2cProgram(`await fetch('https://${hostOf('instance')}/')`))).exitCode).not.toBe(
    0,
  );
  expect((await alone('b2c', 'code', 'list')).stderr).toContain('b2c agent run --backend openshell');
  expect(server.requests).toEqual([]);
  const listed = await run(['b2c', 'code', 'list']);
  expect(listed.stdout, listed.stderr).toContain('version1');
  expect(listed.stderr).not.toContain('--backend openshell');

  await setup('--no-broker');
  expect(await providers()).toHaveLength(3);
  expect((await run(['b2c', 'code', 'list'])).stdout).toContain('version1');
});

test('two runs share a sandbox, other hosts stay with OpenShell, and the port serves no one without the token', async () => {
  const { sh, server, configure } = await brokered({
    flags: [...READ_ONLY, '--allow-host', hostOf('other')],
  });
  const first = sh(`echo started; until [ -e /tmp/go ]; do sleep 0.2; done; dav "$B2C${WEBDAV}/Logs/"`, {
    flags: ['--debug'],
  });
  const [[, host, port]] = await Promise.all([
    printed(first.stderr, /listening on (\S+):(\d+)/),
    printed(first.stdout, /started/),
  ]);
  expect(host).not.toBe('0.0.0.0');
  for (const greeting of ['0'.repeat(64), `CONNECT ${hostOf('instance')}:443 HTTP/1.1\r\n\r\n`])
    expect(await text(connect(Number(port), host).end(greeting))).toBe('');

  const second = await sh(
    `dav "$B2C${WEBDAV}/Logs/"; status https://${hostOf('other')}/; call -X PUT https://${hostOf('other')}/; echo; touch /tmp/go`,
  );
  expect(second.stdout, second.stderr).toMatch(/^200\n401\n.*policy_denied.*403/s);
  expect((await first).stdout).toBe('started\n200');
  await expect(once(connect(Number(port), host), 'connect')).rejects.toThrow('ECONNREFUSED');

  const seen = server.requests.length;
  configure({ 'account-manager-host': hostOf('mrt') });
  const moved = await sh('token');
  expect(moved.stderr).toContain('more than setup has agreed to');
  expect(server.requests).toHaveLength(seen);
});

test('--publish opens a server of the sandbox on loopback, and Ctrl-C reaches the command', async () => {
  const { run } = await brokered({ flags: READ_ONLY });
  const spare = createServer().listen(0, '127.0.0.1');
  await once(spare, 'listening');
  const { port } = spare.address();
  await once(spare.close(), 'close');
  const serve = `process.on('SIGINT', () => process.exit(7));
    require('http').createServer((_, response) => response.end('page')).listen(${port}, '127.0.0.1', () => console.log('ready'))`;
  const running = run(['node', '-e', serve], { flags: ['--publish', String(port)] });
  await printed(running.stdout, /ready/);
  expect(await (await fetch(`http://127.0.0.1:${port}/`)).text()).toBe('page');
  running.kill('SIGINT');
  expect((await running).exitCode).toBe(7);
  await expect(fetch(`http://127.0.0.1:${port}/`)).rejects.toThrow();
});

test('the official CLI deploys within a scope, and neither outside it nor once the scope is dropped unasked', async () => {
  const instance = new Instance();
  const files = {
    [TEAM_FILE]: limitsFile({ codeVersions: ['agent-*'] }),
    'cartridges/app/.project': '',
    'cartridges/app/cartridge/a.js': 'new',
  };
  const { run, project } = await brokered({
    flags: ['--safety-level', 'NO_DELETE', '--upload', '--yes'],
    files,
    instance,
  });
  const before = instance.snapshot();
  const refused = await run(['b2c', 'code', 'deploy', '--code-version', 'version1']);
  expect(refused.stderr).toContain('writes may reach only the code versions agent-*');
  expect(instance.snapshot()).toEqual(before);
  const deployed = await run(['b2c', 'code', 'deploy', '--code-version', 'agent-1', '--activate']);
  expect(deployed.exitCode, deployed.stderr).toBe(0);
  expect(String(instance.files.read('Cartridges/agent-1/app/cartridge/a.js'))).toBe('new');
  expect(instance.activeVersion).toBe('agent-1');

  writeFiles(project, { [TEAM_FILE]: limitsFile() });
  expect((await run(['true'])).stderr).toMatch(/more than setup has agreed to[^]*agent-\*/);
});
