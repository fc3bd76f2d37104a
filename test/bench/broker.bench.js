// What the broker adds to a request, beside what the embedded sandbox adds, on a real gateway. The broker's baseline
// is the same tunnel of OpenShell with the server itself at its end. Plain OpenShell would be too kind a baseline:
// it inspects each request, which the broker spares it.
// It needs what the gateway tests need (docs/gateway-tests.md), and is left out without that.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { LOGINS, WEBDAV, startB2c } from '../support/b2c-server.js';
import {
  NEEDED,
  OPENSHELL_CONFIG,
  PLACE,
  SETUP_FLAGS,
  TOOLS_ENV,
  hostOf,
} from '../support/gateway/settings.js';
import { B2C, median, scratchFolder } from './measure.js';

const [REQUESTS, UPLOAD_BYTES, ROUNDS] = process.env.BENCH_SMALL ? [100, 2e7, 1] : [300, 2e8, 3];
const LEVEL = ['--safety-level', 'NO_DELETE'];

const curl = (field, name, flags = '') =>
  `curl -sS --fail -o /dev/null -u "$SFCC_USERNAME:$SFCC_PASSWORD" ${flags} -w '%{stderr}=%{${field}}\\n' 'https://${hostOf('instance')}${WEBDAV}/Temp/${name}'`;
const KEPT_ALIVE = curl('time_total', `small?[1-${REQUESTS}]`, '$ROUTE');
// Plain OpenShell stalls on `Expect: 100-continue`.
// The whole time, not curl's rate, so that what the broker does before and after sending counts too.
const UPLOAD = `head -c ${UPLOAD_BYTES} /dev/urandom >/tmp/large && ${curl('time_total', 'large', '-H Expect: -T /tmp/large')}; rm /tmp/large`;

export default async function benchmark() {
  if (!Object.keys(NEEDED).every((name) => process.env[name])) {
    console.log('  not measured: it needs a real gateway, as docs/gateway-tests.md describes');
    return [];
  }
  const root = scratchFolder();
  const cwd = join(root, 'project');
  for (const folder of [cwd, join(root, '.config')]) mkdirSync(folder);
  if (existsSync(OPENSHELL_CONFIG)) symlinkSync(OPENSHELL_CONFIG, join(root, '.config/openshell'));
  const { username, password } = LOGINS;
  writeFileSync(join(cwd, 'dw.json'), JSON.stringify({ hostname: hostOf('instance'), username, password }));
  // Uploads are counted and dropped, so the journal finds a new file each time.
  const routes = {
    [`${WEBDAV}/Temp/small`]: (_, response) => response.end(),
    [`${WEBDAV}/Temp/large`]: ({ method }, response) =>
      response.writeHead(method === 'PUT' ? 201 : 404).end(),
  };
  const server = await startB2c(root, { routes, place: PLACE });

  const env = { ...TOOLS_ENV, PATH: process.env.PATH, HOME: root };
  const run = ([file, ...args], more) =>
    execa(file, args, { cwd, env: { ...env, ...more }, extendEnv: false, input: '' });
  const b2c = (...args) => run([...B2C, ...args]);
  const id = randomBytes(3).toString('hex');
  const [plain, brokered] = [`bench-plain-${id}`, `bench-broker-${id}`];
  // OpenShell opens B2C and the broker's ports to this Node, and to what it starts.
  const underNode = (script) => [
    ...['--', '/opt/b2c/libexec/node', '--no-warnings', '-e'],
    ...['child_process.execSync(process.argv[1], { stdio: "inherit" })', script],
  ];
  const inside = (name, script, ...flags) =>
    b2c('agent', 'run', '--backend', 'openshell', '--name', name, ...flags, ...underNode(script));
  const tunnelEnd = createServer({ noDelay: true }, server.accept);
  const ways = {
    direct: (script) =>
      run(['sh', '-c', script], {
        SFCC_USERNAME: username,
        SFCC_PASSWORD: password,
        CURL_CA_BUNDLE: env.NODE_EXTRA_CA_CERTS,
      }),
    embedded: (script) => b2c('agent', 'run', ...LEVEL, '--', 'sh', '-c', script),
    plain: (script) => inside(plain, script),
    tunnel: (script) =>
      run([
        ...['openshell', 'sandbox', 'exec', '-n', brokered, '--no-tty'],
        ...underNode(`ROUTE='--connect-to ::host.openshell.internal:${tunnelEnd.address().port}'; ${script}`),
      ]),
    broker: (script) => inside(brokered, script),
  };

  /** The median seconds of each way. They take turns, so that drift hits all alike. */
  async function seconds(script, names) {
    const times = Object.fromEntries(names.map((name) => [name, []]));
    for (let round = 0; round < ROUNDS; round++) {
      for (const name of names) {
        const { stderr } = await ways[name](script);
        if (/^curl: /m.test(stderr)) throw new Error(`${name}: ${stderr.slice(0, 500)}`);
        times[name].push(...[...stderr.matchAll(/^=(.*)$/gm)].map(([, value]) => Number(value)));
      }
    }
    return Object.fromEntries(names.map((name) => [name, median(times[name])]));
  }

  try {
    await b2c('setup', 'openshell', '--name', plain, ...LEVEL, ...SETUP_FLAGS);
    await b2c('setup', 'openshell', '--name', brokered, '--broker', ...LEVEL, ...SETUP_FLAGS);
    // The server takes the port of a broker that has ended. Later brokers move on to the next one.
    const { stderr } = await inside(brokered, 'true', '--debug');
    const [, host, port] = /broker: listening on \[?([^\s\]]+)\]?:(\d+)/.exec(stderr);
    await once(tunnelEnd.listen(Number(port), host), 'listening');
    const request = await seconds(KEPT_ALIVE, Object.keys(ways));
    const upload = await seconds(UPLOAD, ['plain', 'broker']);
    const [byBroker, byEmbedded] = [request.broker - request.tunnel, request.embedded - request.direct];
    const ms = (value) => (value * 1000).toFixed(2);
    const each = Object.entries(request).map(([name, value]) => `${name} ${ms(value)}`);
    const rate = (value) => (UPLOAD_BYTES / 1e6 / value).toFixed(0);
    return [
      {
        what: 'added to a keep-alive request, against a bare tunnel of OpenShell',
        measured: `${ms(byBroker)} ms, where the embedded sandbox adds ${ms(byEmbedded)} (${each.join(', ')} ms)`,
        target: 'at most twice that',
        ok: byBroker <= 2 * byEmbedded,
      },
      {
        what: `${UPLOAD_BYTES / 1e6} MB upload against plain OpenShell`,
        measured: `${(upload.plain / upload.broker).toFixed(2)} times its rate (${rate(upload.broker)} and ${rate(upload.plain)} MB/s)`,
        target: '0.5 or more',
        ok: upload.plain / upload.broker >= 0.5,
      },
    ];
  } finally {
    for (const name of [plain, brokered])
      await b2c('agent', 'remove', name, '--yes', '--no-sync').catch(() => undefined);
    tunnelEnd.close();
    server.close();
  }
}
