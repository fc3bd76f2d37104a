// The broker without a gateway: its setup against the stand-ins, and its relay where connections need no proxy.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { listenForSandbox } from '../../src/openshell/broker/listener.js';
import { ROOT } from '../support/cli.js';
import { WEBDAV_ONLY, applied, project } from './project.js';

const LEVEL = ['--safety-level', 'READ_ONLY'];

test('--broker takes the secrets off the gateway and is remembered, and only a flag or consent takes it back', async () => {
  const p = await applied(WEBDAV_ONLY, ...LEVEL);
  const { id } = p.sandbox();
  await p.succeed('--broker');
  expect(p.snapshot().providers).toEqual([]);
  expect(p.read('policy.yaml')).not.toContain(WEBDAV_ONLY.hostname);
  expect((await p.succeed()).changes).toEqual([]);

  p.edit('sandbox.json', (json) => json.replace('"broker": true', '"broker": false'));
  expect(await p.refuse(2)).toContain('turns the broker off');
  await p.succeed('--no-broker');
  expect(p.snapshot().providers).toHaveLength(1);
  expect(p.sandbox().id).toBe(id);
});

test('a gateway on another machine is refused before anything is built', async () => {
  const p = project(WEBDAV_ONLY);
  p.gateway.configure({ remote: true });
  expect(await p.refuse(2, '--broker', ...LEVEL)).toContain('--no-broker');

  await p.succeed('--broker', '--dry-run', ...LEVEL);
  expect(await p.script({})).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('on this machine'),
  });
  expect(p.gateway.changes()).toEqual([]);
});

test('setup.sh needs no secret, removes those of an earlier sandbox, and says what is left to do', async () => {
  const p = await applied(WEBDAV_ONLY, ...LEVEL);
  const { name } = p.sandbox();
  await execa('openshell', ['sandbox', 'delete', name], { env: p.env, extendEnv: false });
  await p.succeed('--broker', '--dry-run');
  expect(p.read('setup.sh').match(/sandbox upload \S+ \S*instance\.json/g)).toHaveLength(1);

  const { exitCode, stdout, stderr } = await p.script({});
  expect(exitCode, stderr).toBe(0);
  expect(stdout).toContain(`b2c setup openshell --name ${name}`);
  expect(p.snapshot().providers).toEqual([]);
  const { id } = p.sandbox();
  await p.succeed('--name', name);
  expect(p.sandbox().id).toBe(id);
});

test('an edited policy may not open a B2C host past the broker', async () => {
  const p = project(WEBDAV_ONLY);
  await p.succeed('--broker', '--dry-run', ...LEVEL);
  const endpoint = "{ host: '*.dx.commercecloud.salesforce.com', port: 443 }";
  p.edit(
    'policy.yaml',
    (yaml) => `${yaml}  own:\n    binaries: [{ path: /usr/bin/curl }]\n    endpoints: [${endpoint}]\n`,
  );
  expect(await p.refuse(2, '--dry-run')).toContain('past the broker');
  expect(await p.refuse(2, '--dry-run', '--no-broker')).toContain('is for a sandbox with the broker');
});

/** A server of loopback that answers with its name and the request's target. */
async function named(name) {
  const server = createServer(({ url }, response) => response.end(`${name} ${url}`));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server;
}

test('the relay leads B2C hosts to the broker, which serves no one without the token', async () => {
  const [broker, other] = [await named('broker'), await named('other')];
  const otherPort = other.address().port;
  const listener = await listenForSandbox('127.0.0.1', [otherPort, 0], (socket) =>
    broker.emit('connection', socket),
  );
  onTestFinished(() => listener.close());
  const { port, token } = listener;
  const get = `for (const path of process.argv.slice(1)) {
    const [reply] = await events.once(http.get(process.env.HTTP_PROXY, { path, agent: false }), 'response');
    for await (const chunk of reply) console.log(String(chunk));
  } process.exitCode = 7`;
  const relay = (settings) =>
    execa(
      process.execPath,
      [
        '-e',
        readFileSync(join(ROOT, 'dist/broker-relay.cjs'), 'utf8'),
        '--',
        process.execPath,
        '-e',
        `(async () => { ${get} })()`,
        'http://dev.example.com/a',
        `http://127.0.0.1:${otherPort}/b`,
      ],
      {
        env: {
          B2C_BROKER_SETTINGS: JSON.stringify({
            broker: `127.0.0.1:${port}`,
            token,
            hosts: ['dev.example.com'],
            caVariables: [],
            advice: 'Mend it.',
            ...settings,
          }),
        },
        extendEnv: false,
        reject: false,
      },
    );
  expect(await relay()).toMatchObject({ stdout: 'broker http://dev.example.com/a\nother /b', exitCode: 7 });
  expect(await relay({ token: '0'.repeat(64) })).toMatchObject({
    stdout: '',
    stderr: expect.stringContaining('Mend it.'),
    exitCode: 125,
  });
  expect(await text(connect(port, '127.0.0.1').end('GET http://dev.example.com/ HTTP/1.1\r\n\r\n'))).toBe('');
});
