import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { LOGINS, OCAPI, TOKEN, WEBDAV, makeCertificate } from '../support/b2c-server.js';
import { ROOT, workspace } from '../support/cli.js';
import { at, sandbox, sandboxTest } from '../support/sandbox.js';

sandboxTest('each secret is put in at its own place, and a placeholder elsewhere stays one', async () => {
  const { sh, server } = await sandbox();
  const { stdout } = await sh(
    `dav "$B2C${WEBDAV}/Logs/"
     status -H "Authorization: Bearer $MRT_API_KEY" "$B2C/api/projects/"
     status -d "client_id=$SFCC_CLIENT_ID&client_secret=$SFCC_CLIENT_SECRET" "$B2C${TOKEN}"
     status -H "Authorization: Bearer $(token)" "$B2C${OCAPI}/code_versions"
     echo "$SFCC_PASSWORD client_secret=$SFCC_CLIENT_SECRET" | dav -T - -H "X-Key: $MRT_API_KEY" "$B2C${WEBDAV}/Temp/a?p=$SFCC_PASSWORD"
     status -u "$SFCC_USERNAME:$SFCC_CLIENT_SECRET" "$B2C${WEBDAV}/Logs/"
     status -H "Authorization: Bearer $MRT_API_KEY" "$B2C${OCAPI}/code_versions"
     dav -d x "$B2C${TOKEN}"`,
    at('NO_DELETE'),
  );
  expect(stdout.split('\n')).toEqual(['200', '200', '200', '200', '201', '401', '401', '401']);
  const [upload, ...misplaced] = server.requests.slice(-4);
  expect(upload.body).toMatch(/^b2c_placeholder_\w+ client_secret=b2c_placeholder_/);
  expect(JSON.stringify([upload, misplaced])).not.toContain('s3cr3t');
  for (const { headers } of misplaced)
    expect(atob(headers.authorization.replace(/^Basic |^Bearer .*/, ''))).not.toContain('s3cr3t');
});

sandboxTest(
  "a token keeps its claims, lasts to the sandbox's next run, and is of no use elsewhere",
  async () => {
    const { sh, server } = await sandbox();
    const { stdout: token } = await sh('token | tee ~/token');
    const [real] = server.tokens;
    expect(token.split('.').slice(0, 2)).toEqual(real.split('.').slice(0, 2));
    expect(token).not.toContain(real.split('.')[2]);
    const use = (value) => `status -H "Authorization: Bearer ${value}" "$B2C${OCAPI}/code_versions"`;
    expect((await sh(use('$(cat ~/token)'))).stdout).toBe('200');
    expect((await sh(use(token), ['--name', 'other'])).stdout).toBe('401');
  },
);

sandboxTest('a server that repeats a credential, even compressed, shows the command stars', async () => {
  const echo = ({ headers }) => `${headers.authorization} ${LOGINS.password} ${LOGINS['client-secret']}`;
  const routes = {
    [`${WEBDAV}/Temp/plain`]: (request, response) =>
      response.setHeader('x-seen', request.headers.authorization).end(echo(request)),
    [`${WEBDAV}/Temp/zipped`]: (request, response) =>
      response.setHeader('content-encoding', 'gzip').end(gzipSync(echo(request))),
    [`${WEBDAV}/Temp/session`]: (_, response) =>
      response.setHeader('set-cookie', ['dwsid=session-s3cr3t-0123456789; Path=/', 'a=1']).end(),
  };
  const { sh, server, audit } = await sandbox({ routes });
  const { stdout, stderr } = await sh(
    `for page in plain zipped session; do
       curl -sSi --compressed -c /tmp/jar -u "$SFCC_USERNAME:$SFCC_PASSWORD" "$B2C${WEBDAV}/Temp/$page"
       curl -sSi -b /tmp/jar -H "Authorization: Bearer $(token)" "$B2C${WEBDAV}/Temp/$page"
     done`,
  );
  expect(stdout.match(/Basic \*{20,}/g)).toHaveLength(3);
  expect(stdout.match(/Bearer eyJ[\w.-]+\*{20,}/g)).toHaveLength(3);
  expect(stdout + stderr + JSON.stringify(await audit())).not.toContain('s3cr3t');
  expect(server.requests.at(-1).headers.cookie).toContain('dwsid=session-s3cr3t-0123456789');
});

sandboxTest('mTLS and JWT client authentication work with their keys on the host', async () => {
  const { root } = workspace();
  const [client, jwt] = [makeCertificate(root, 'client'), makeCertificate(root, 'jwt', 'rsa')];
  const bundle = execFileSync('openssl', [
    'pkcs12',
    '-export',
    '-in',
    client.cert,
    '-inkey',
    client.key,
    '-passout',
    'pass:open-s3cr3t',
  ]);
  const { sh, configure } = await sandbox({
    files: { 'keys/identity.bin': bundle },
    config: {
      'client-secret': undefined,
      certificate: 'keys/identity.bin',
      'certificate-passphrase': 'open-s3cr3t',
      'jwt-cert-path': jwt.cert,
      'jwt-key-path': jwt.key,
    },
    clientCa: client.cert,
    jwtCert: jwt.cert,
  });
  const script = `status -H "Authorization: Bearer $(token)" "$B2C${WEBDAV}/Logs/"; cat keys/identity.bin ${jwt.key} | wc -c`;
  expect((await sh(script)).stdout).toBe('200\n0');
  configure({ 'certificate-passphrase': 'wrong' });
  expect(await sh(script)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('client certificate'),
  });
  configure({ certificate: undefined });
  expect((await sh(`dav "$B2C${WEBDAV}/Logs/"`)).stdout).toBe('502');
});

sandboxTest(
  'the log socket of Managed Runtime streams both ways, with its token sealed and no secret',
  async () => {
    const { run } = await sandbox();
    const script = `
    const origin = process.env.MRT_CLOUD_ORIGIN;
    const headers = { authorization: 'Bearer ' + process.env.MRT_API_KEY };
    fetch(origin + '/api/projects/p/target/t/jwt/', { method: 'POST', headers }).then((r) => r.json()).then(({ token }) => {
      console.log(token);
      const socket = new (require('${join(ROOT, 'node_modules/undici')}').WebSocket)(origin + '/?access_token=' + token);
      socket.onmessage = ({ data }) => { console.log(data); data === 'log line' ? socket.send('ping') : data === 'ping' ? socket.send('password?') : process.exit(); };
    });`;
    const { stdout } = await run(
      ['node', '-e', script],
      [...at('READ_ONLY'), '--read', join(ROOT, 'node_modules/undici')],
    );
    expect(stdout).toMatch(/^eyJ\S+\.b2c_sealed_\S+\nlog line\nping\n\*+$/);
  },
);

sandboxTest('the environment is clean, and --env passes one more variable but never a secret', async () => {
  const { run } = await sandbox();
  const env = { WANTED: 'a b\n"c"', UNWANTED: 'x', COPY: `key=${LOGINS.password}` };
  const { stdout } = await run(
    ['node', '-p', 'JSON.stringify(process.env)'],
    ['--env', 'WANTED', ...at('NO_UPDATE')],
    { env },
  );
  expect(JSON.parse(stdout)).toMatchObject({
    WANTED: env.WANTED,
    SFCC_SAFETY_LEVEL: 'NO_UPDATE',
    SFCC_USERNAME: LOGINS.username,
  });
  expect(stdout).not.toMatch(/UNWANTED|s3cr3t/);
  for (const name of ['COPY', 'NAME=s3cr3t']) {
    const refused = await run(['env'], ['--env', name], { env });
    expect([refused.exitCode, refused.stdout]).toEqual([2, '']);
    expect(refused.stderr).not.toContain('s3cr3t');
  }
});
