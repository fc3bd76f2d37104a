// The command's own servers, from inside and from the host, and the clients that need help to find the proxy.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { expect } from 'vitest';
import { WEBDAV } from '../support/b2c-server.js';
import { bystander, printed, sandbox, sandboxTest } from '../support/sandbox.js';

/** Answers with the path, echoes after an upgrade, and ends with its input. */
const SERVER = `const [port, host] = process.argv.slice(2);
  require('http').createServer((request, response) => response.end(request.url + ' '))
    .on('upgrade', (_, socket) => socket.write('HTTP/1.1 101 Switching Protocols\\r\\n\\r\\n') && socket.pipe(socket))
    .listen(port, host, () => console.log('listening'));
  process.stdin.resume().on('end', process.exit);`;

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

for (const host of ['127.0.0.1', '::1']) {
  sandboxTest(
    `--publish leads from the host's loopback to a server on ${host}, also after an upgrade`,
    async () => {
      const { run } = await sandbox({ files: { 'server.cjs': SERVER } });
      const port = await freePort();
      const running = run(['node', 'server.cjs', `${port}`, host], ['--publish', `${port}`], {
        stdin: 'pipe',
      });
      await printed(running.stdout, /listening/);
      expect(await (await fetch(`http://localhost:${port}/page`)).text()).toBe('/page ');
      const socket = connect(port, '127.0.0.1');
      socket.write('GET / HTTP/1.1\r\nHost: localhost\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\r\n');
      await printed(socket, /101/);
      socket.write('echoed');
      await printed(socket, /echoed/);
      await expect(fetch(`http://127.0.0.2:${port}/`)).rejects.toThrow();
      running.stdin.end();
      expect((await running).exitCode).toBe(0);
    },
  );
}

sandboxTest('--publish refuses what is no port, and a port that is taken', async () => {
  const { sh } = await sandbox();
  const taken = (await bystander()).host.split(':')[1];
  for (const [port, exitCode, message] of [
    ['80:80', 2, 'is not a port'],
    ['3128', 2, "the sandbox's proxy has that port"],
    [taken, 1, 'the port is in use'],
  ]) {
    const stderr = expect.stringContaining(message);
    expect(await sh('echo ran', ['--publish', port])).toMatchObject({ exitCode, stdout: '', stderr });
  }
});

sandboxTest("a published port cannot be turned to one of the host's sockets", async () => {
  const { sh, root } = await sandbox();
  const [service, port] = await Promise.all([bystander(join(root, 'service.sock')), freePort()]);
  const script = `cd /run/b2c-door; until [ -S socket ]; do sleep 0.05; done
    ln -sf ${root}/service.sock socket && echo linked; read -r _`;
  const running = sh(script, ['--publish', `${port}`], { stdin: 'pipe' });
  await printed(running.stdout, /linked/);
  await expect(fetch(`http://127.0.0.1:${port}/`)).rejects.toThrow();
  running.stdin.end();
  await running;
  expect(service.connections).toBe(0);
});

sandboxTest(
  'the command reaches its own server under every spelling of loopback, with every client',
  async () => {
    const { sh, audit } = await sandbox({ files: { 'server.cjs': SERVER } });
    const hosts = [
      'localhost',
      'LOCALHOST',
      'shop.localhost',
      '127.0.0.1',
      '127.0.0.2',
      '127.1',
      '0.0.0.0',
      '[::1]',
    ];
    const urls = hosts.map((host) => `'http://${host}:8080/a?b'`).join(' ');
    const { stdout } = await sh(`sleep 60 | node server.cjs 8080 :: > ready &
      until [ -s ready ]; do sleep 0.05; done
      curl -sSg ${urls}; wget -qO- ${urls}
      node -e '(async () => { for (const url of process.argv.slice(1)) {
        process.stdout.write(await (await fetch(url)).text());
        await new Promise((done) => http.get(url, (reply) => reply.on("end", done).pipe(process.stdout)));
      } })()' ${urls}`);
    expect(stdout).toBe('/a?b '.repeat(4 * hosts.length));
    expect(await audit()).toEqual([]);
  },
  ['wget'],
);

sandboxTest(
  "Node's https.get, an agent of one's own and wget reach the instance, and no other host",
  async () => {
    const { sh } = await sandbox();
    const { stdout } = await sh(`url=$B2C${WEBDAV}/Logs/
      wget -qO /dev/null --user "$SFCC_USERNAME" --password "$SFCC_PASSWORD" --auth-no-challenge $url; echo $?
      node --input-type=module -e 'import { Agent, get } from "node:https";
        const auth = process.env.SFCC_USERNAME + ":" + process.env.SFCC_PASSWORD;
        const status = (url, agent) => new Promise((done) => get(url, { auth, agent }, (reply) => done(reply.resume().statusCode)));
        const [url] = process.argv.slice(1);
        console.log(await status(url), await status(url, new Agent({ keepAlive: true })), await status("https://other.example.com"));' $url`);
    expect(stdout).toBe('0\n200 200 403');
  },
  ['wget'],
);

sandboxTest(
  'npm trusts the proxy whatever its `cafile` says, and a tool that reads only dw.json can sign in',
  async () => {
    const { sh } = await sandbox({ files: { '.npmrc': 'cafile=/etc/ssl/certs/ca-certificates.crt' } });
    const { stdout } =
      await sh(`npm ping --registry https://registry.example.com --fetch-retries 0 2>&1 | grep -om1 E403
      status -u "$(node -p 'const { username, password } = require("./dw.json"); username + ":" + password')" $B2C${WEBDAV}/Logs/`);
    expect(stdout).toBe('E403\n200');
  },
  ['npm'],
);

sandboxTest('a client that refuses the certificate draws advice', async () => {
  const { sh } = await sandbox();
  const { stderr } = await sh('unset CURL_CA_BUNDLE SSL_CERT_FILE; status $B2C');
  expect(stderr).toContain('make it trust the file that SSL_CERT_FILE names');
});
