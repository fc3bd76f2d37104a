import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { OCAPI, WEBDAV } from '../support/b2c-server.js';
import { at, bystander, printed, sandbox, sandboxTest } from '../support/sandbox.js';

sandboxTest(
  'a denial is a 403 that says what, why and what to ask for; all is summed up and logged',
  async () => {
    const { sh, seen, audit, server, b2c } = await sandbox();
    const { stdout, stderr, exitCode } = await sh(
      `dav "$B2C${WEBDAV}/Logs/a.log?key=value"; call -X DELETE "$B2C${OCAPI}/code_versions/v1"; exit 7`,
      at('READ_ONLY'),
    );
    const [allowed, body, denied] = stdout.split('\n');
    expect([allowed, denied, exitCode]).toEqual(['200', '403', 7]);
    const action = `DELETE ${server.url}${OCAPI}/code_versions/v1`;
    expect(JSON.parse(body)).toMatchObject({
      request: action,
      rule: 'level READ_ONLY',
      ask_user: expect.stringContaining('allow'),
    });
    expect(seen()).toEqual([`GET ${WEBDAV}/Logs/a.log?key=value`]);
    expect(stderr).toContain('2 requests, 1 allowed, 1 denied');
    expect(await audit()).toMatchObject([
      { source: 'agent-run', outcome: 'success', action: `GET ${server.url}${WEBDAV}/Logs/a.log` },
      { outcome: 'denied', action },
    ]);
    expect((await b2c(['audit', 'verify', '--name', 'b2c-dev'])).exitCode).toBe(0);
  },
);

sandboxTest(
  'a request is on record before it is forwarded, and refused once the log cannot be written',
  async () => {
    let logWhenSeen;
    const box = await sandbox({
      routes: {
        [`${WEBDAV}/Logs/first`](_, response) {
          logWhenSeen = readFileSync(file, 'utf8');
          rmSync(file);
          mkdirSync(file);
          response.end();
        },
      },
    });
    await box.sh('true');
    const { file } = JSON.parse((await box.b2c(['audit', 'verify', '--name', 'b2c-dev', '--json'])).stdout);
    const { stdout } = await box.sh(`dav "$B2C${WEBDAV}/Logs/first"; call "$B2C${WEBDAV}/Logs/second"`);
    expect(logWhenSeen).toContain('/Logs/first');
    expect(stdout).toMatch(/^200\n.*"rule":"audit log".*\n403$/);
    expect(box.seen()).toHaveLength(1);
  },
);

sandboxTest('it forwards the canonical path, and refuses another Host and plain HTTP to B2C', async () => {
  const { sh, seen } = await sandbox();
  const { stdout } = await sh(
    `dav --path-as-is "$B2C${WEBDAV}/Temp/..//Logs/%61.log"
     dav --path-as-is -X DELETE "$B2C${WEBDAV}/Cartridges/x.zip/../version1"
     dav -H 'Host: other.example.com' "$B2C${WEBDAV}/Logs/"
     dav "http://$SFCC_SERVER${WEBDAV}/Logs/"
     dav --proxytunnel "http://$SFCC_SERVER${WEBDAV}/Logs/"`,
    at('NO_DELETE'),
  );
  expect(stdout.split('\n')).toEqual(['200', '403', '403', '403', '403']);
  expect(seen()).toEqual([`GET ${WEBDAV}/Logs/a.log`]);
});

sandboxTest('an override in a header or form counts as one in the query, and a form has a cap', async () => {
  const { sh, server } = await sandbox();
  const { stdout } = await sh(
    `T=$(token); post() { status -H "Authorization: Bearer $T" "$B2C${OCAPI}/jobs/Reindex/executions$query" "$@"; }
     query='?method=DELETE' post -X POST; query=
     post -X POST -H 'X-DW-HTTP-Method-Override: DELETE'
     post -d 'a=1&m%65thod=DELETE'
     post -F method=DELETE
     head -c 2000000 /dev/zero > /tmp/large
     post --data-binary @/tmp/large
     post --data-binary @/tmp/large -H 'Transfer-Encoding: chunked'
     status -d method=DELETE "$B2C/api/projects/p/target/"
     dav -d method=DELETE "$B2C${WEBDAV}/Cartridges/v1"
     post -d name=value`,
    at('NO_DELETE'),
  );
  expect(stdout.split('\n')).toEqual([...Array(8).fill('403'), '200']);
  expect(server.requests.slice(1)).toMatchObject([{ body: 'name=value' }]);
});

sandboxTest('at NO_DELETE a sandbox may be restarted but not reset', async () => {
  const { sh, server, configure } = await sandbox();
  configure({ 'sandbox-api-host': server.host });
  const { stdout } = await sh(
    `T=$(token)
     for body in '{"operation":"reset"}' '{"operation":"reset","operation":"start"}' junk '{"operation": "restart"}'; do
       status -H "Authorization: Bearer $T" --json "$body" "$B2C/api/v1/sandboxes/1/operations"
     done`,
    at('NO_DELETE'),
  );
  expect(stdout.split('\n')).toEqual(['403', '403', '403', '200']);
  expect(server.requests.slice(1)).toMatchObject([{ body: '{"operation": "restart"}' }]);
});

sandboxTest('uploads stream whole, chunked or not, and a refused one still gets its 403', async () => {
  const { sh, server } = await sandbox();
  const { stdout } = await sh(
    `head -c 20000000 /dev/zero > /tmp/large
     dav -T /tmp/large "$B2C${WEBDAV}/Temp/a"
     dav -T - "$B2C${WEBDAV}/Temp/b" < /tmp/large
     dav -X GET -T - "$B2C${WEBDAV}/Temp/c" < /tmp/large
     dav -X DELETE -H Expect: -H 'Connection: close' -T /tmp/large "$B2C${WEBDAV}/Temp/d"`,
    at('NO_DELETE'),
  );
  expect(stdout.split('\n')).toEqual(['201', '201', '200', '403']);
  expect(server.requests.map(({ size }) => size)).toEqual([2e7, 2e7, 2e7]);
});

sandboxTest(
  'a server that hangs, resets or breaks off gives a clear error, and the proxy lives on',
  async () => {
    const routes = {
      [`${WEBDAV}/Temp/hang`]: () => {},
      [`${WEBDAV}/Temp/reset`]: (request) => request.socket.destroy(),
      [`${WEBDAV}/Temp/half`]: (request, response) => response.write('half', () => request.socket.destroy()),
    };
    const { sh, audit } = await sandbox({ routes });
    const { stdout } = await sh(
      `call "$B2C${WEBDAV}/Temp/hang"; call "$B2C${WEBDAV}/Temp/reset"
     curl -so /dev/null "$B2C${WEBDAV}/Temp/half" || echo broken; dav "$B2C${WEBDAV}/Temp/fine"`,
      ['--upstream-timeout', '2'],
    );
    expect(stdout).toMatch(/^.*no answer for 2 seconds.*\n504\n.*upstream_failed.*\n502\nbroken\n200$/);
    const outcomes = (await audit()).map(({ outcome }) => outcome);
    expect(outcomes).toEqual(['success', 'error', 'success', 'error', 'success', 'error', 'success']);
  },
);

sandboxTest("the real server's certificate is verified, whatever the host's environment says", async () => {
  const { sh, seen } = await sandbox();
  const env = { NODE_EXTRA_CA_CERTS: undefined, NODE_TLS_REJECT_UNAUTHORIZED: '0' };
  const { stdout } = await sh(`call -k "$B2C${WEBDAV}/Logs/"`, [], { env });
  expect(stdout).toMatch(/certificate.*\n502$/);
  expect(seen()).toEqual([]);
});

sandboxTest(
  'an extra host follows the level by method, may be plain HTTP, and gets no credential',
  async () => {
    const [{ sh }, extra] = [await sandbox(), await bystander()];
    const { stdout } = await sh(
      `T=$(token); url=http://${extra.host}/
     [ "$(curl -sS -H "Authorization: Bearer $T" $url)" = "bystander Bearer $T" ] && echo sealed
     status --proxytunnel $url; status --http2 $url; status -d x $url`,
      [...at('READ_ONLY'), '--allow-host', `http://${extra.host}`],
    );
    expect(stdout.split('\n')).toEqual(['sealed', '200', '200', '403']);
  },
);

const CONFIRM = {
  safety: { level: 'NO_DELETE', rules: [{ method: 'DELETE', path: '/**', action: 'confirm' }] },
};
const DELETE = `call -u "$SFCC_USERNAME:$SFCC_PASSWORD" -X DELETE "$B2C${WEBDAV}/Temp/a"`;

sandboxTest('a confirm rule holds a request until the user answers on the host', async () => {
  const { sh, b2c, seen, audit } = await sandbox({ config: CONFIRM });
  const running = sh(`${DELETE}; ${DELETE}`);
  const second = printed(running.stderr, /held as \w+[^]*held as (\w+)/);
  const [, id] = await printed(running.stderr, /held as (\w+)/);
  expect(JSON.parse((await b2c(['agent', 'approve', '--list', '--json'])).stdout)).toMatchObject({
    id,
    sandbox: 'b2c-dev',
  });
  expect((await b2c(['agent', 'approve'])).exitCode).toBe(2);
  expect(seen()).toEqual([]);
  expect((await b2c(['agent', 'approve', id])).stdout).toContain('Approved: DELETE');
  await b2c(['agent', 'approve', (await second)[1], '--deny']);
  expect((await running).stdout).toMatch(/^204\n.*the user refused.*\n403$/);
  expect(seen()).toHaveLength(1);
  expect((await audit()).map(({ outcome }) => outcome)).toEqual(['success', 'denied']);
  expect((await b2c(['agent', 'approve', id])).exitCode).toBe(1);
});

sandboxTest(
  'no answer is a denial, only so many requests wait, and none can be answered from inside',
  async () => {
    const { sh, seen, state } = await sandbox({ config: CONFIRM });
    const { stdout } = await sh(
      `for n in $(seq 17); do ${DELETE} > /tmp/$n & done; sleep 1; ls ${join(state, 'approvals')} 2>&1; wait; cat /tmp/[0-9]*`,
      ['--confirm-timeout', '4'],
    );
    expect(stdout).toContain('No such file');
    expect(stdout.match(/^.*no answer came within 4 seconds/gm)).toHaveLength(16);
    expect(stdout.match(/^.*16 requests already wait/gm)).toHaveLength(1);
    expect(seen()).toEqual([]);
  },
);

sandboxTest('a held sandbox operation says that it is a reset', async () => {
  const { sh, b2c, server, configure } = await sandbox();
  configure({ 'sandbox-api-host': server.host, safety: { level: 'NO_UPDATE', confirm: true } });
  const running = sh(`status --json '{"operation":"reset"}' "$B2C/api/v1/sandboxes/1/operations"`);
  await printed(running.stderr, /held as/);
  const { stdout } = await b2c(['agent', 'approve', '--deny']);
  expect(stdout).toContain("(operation: reset, which erases the sandbox's data)");
  expect((await running).stdout).toBe('403');
});

sandboxTest('one connection to the server carries one request after another', async () => {
  const sockets = new Set();
  const routes = { [`${WEBDAV}/Logs/a`]: ({ socket }, response) => sockets.add(socket) && response.end('a') };
  const { sh } = await sandbox({ routes });
  expect((await sh(`curl -sS "$B2C${WEBDAV}/Logs/a?[1-5]"`)).stdout).toBe('aaaaa');
  expect(sockets.size).toBe(1);
});
