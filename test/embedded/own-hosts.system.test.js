import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { makeCertificate } from '../support/b2c-server.js';
import { writeFiles } from '../support/cli.js';
import { OWN_TOKEN, gitServer, withToken } from '../support/own-hosts.js';
import { at, sandbox, sandboxTest } from '../support/sandbox.js';

const TEAM = '.openshell/guardrails.yaml';
const USER = '.config/b2c-openshell/guardrails.yaml';

/** A sandbox beside a second server, which `handlerFor(folder)` answers for. */
async function withOwnHost(handlerFor) {
  const space = await sandbox();
  const { cert, key } = makeCertificate(space.root, 'own');
  const requests = [];
  const handle = handlerFor(space.root);
  const server = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, (request, response) => {
    requests.push({ line: `${request.method} ${request.url}`, headers: request.headers });
    handle(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  writeFiles(space.root, { 'both.pem': `${readFileSync(cert)}${readFileSync(space.server.ca)}` });
  const sh = (script, flags = [], env = {}) =>
    space.sh(script, [...at('READ_ONLY'), ...flags], {
      env: { NODE_EXTRA_CA_CERTS: join(space.root, 'both.pem'), ...env },
    });
  return { ...space, sh, requests, host: `localhost:${server.address().port}` };
}

sandboxTest(
  'git clones with a token that the sandbox never holds, after consent, and cannot push',
  async () => {
    const { sh, host, project, server, requests } = await withOwnHost(gitServer);
    const entry = `hosts:
  - host: ${host}
    allow: [{ method: POST, path: "/**/git-upload-pack" }]
    secret: { env: GIT_TOKEN, header: Authorization, prefix: "Bearer " }
`;
    writeFiles(project, { [TEAM]: entry });
    const env = { GIT_TOKEN: OWN_TOKEN };
    const script = `cd ~; rm -rf a b
git clone -q "https://git:$GIT_TOKEN@${host}/shop.git" a && cat a/README
git -c "http.extraHeader=Authorization: Bearer $GIT_TOKEN" clone -q https://${host}/shop.git b && cat b/README
git -C a push -q origin HEAD:other 2>/dev/null || echo refused
status -H "Authorization: Bearer $GIT_TOKEN" "$B2C/page" >/dev/null
status -H "X-Other: $GIT_TOKEN" https://${host}/other >/dev/null
{ env; cat a/.git/config; } | grep -c s3cr3t`;
    const unasked = await sh(script, [], env);
    expect(unasked.exitCode).not.toBe(0);
    expect(unasked.stderr).toContain(`sends your GIT_TOKEN to ${host}`);
    expect(requests).toEqual([]);

    expect((await sh(script, ['--yes'], env)).stdout).toBe('hello from git\nhello from git\nrefused\n0');
    expect(JSON.stringify([server.requests, requests.at(-1)])).not.toContain(OWN_TOKEN);
    expect((await sh('true', [], env)).exitCode).toBe(0);
    expect((await sh('true', ['--env', 'GIT_TOKEN'], env)).exitCode).toBe(2);

    writeFiles(project, { [TEAM]: entry.replace('upload', 'receive') });
    expect((await sh('true', [], env)).stderr).toContain('allows POST /**/git-receive-pack');
  },
  ['git'],
);

sandboxTest(
  "npm installs from the user's registry, whose token stays outside, and cannot publish",
  async () => {
    const { sh, host, home } = await withOwnHost((folder) => {
      writeFiles(folder, {
        'package/package.json': { name: '@shop/a', version: '1.0.0' },
        'package/index.js': 'console.log("installed")',
      });
      const tarball = execFileSync('tar', ['-cz', 'package'], { cwd: folder });
      return withToken(({ url, headers }, response) => {
        const version = {
          name: '@shop/a',
          version: '1.0.0',
          dist: { tarball: `https://${headers.host}/npm/a.tgz` },
        };
        const about = { name: '@shop/a', 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': version } };
        response.end(url.endsWith('.tgz') ? tarball : JSON.stringify(url.includes('security') ? {} : about));
      });
    });
    writeFiles(home, {
      [USER]: 'hosts: [{ preset: npm }]',
      '.npmrc': `registry = https://${host}/npm/\r\n//${host}/npm/:_authToken=\${MY_TOKEN}\r\n`,
    });
    const script = `cd ~; echo {} >package.json; npm install @shop/a >/dev/null && node -e 'require("@shop/a")'
status -X PUT https://${host}/npm/a; { env; cat "$NPM_CONFIG_GLOBALCONFIG"; } | grep -c s3cr3t`;
    const { stdout, stderr } = await sh(script, [], { MY_TOKEN: OWN_TOKEN });
    expect(stdout, stderr).toBe('installed\n403\n0');
    expect(stderr).toContain('1 denied');
  },
  ['npm'],
);

sandboxTest(
  "pip reads the user's index, whose password stays outside",
  async () => {
    const { sh, host, home } = await withOwnHost(() =>
      withToken((request, response) =>
        response
          .writeHead(200, { 'content-type': 'text/html' })
          .end('<a href="shop-1.2-py3-none-any.whl">shop</a>'),
      ),
    );
    writeFiles(home, { [USER]: 'hosts: [{ preset: pypi }]' });
    const env = { PIP_INDEX_URL: `https://me:${OWN_TOKEN}@${host}/simple` };
    const { stdout, stderr } = await sh(
      'python3 -m pip index versions shop | head -1; env | grep -c s3cr3t',
      [],
      env,
    );
    expect(stdout, stderr).toBe('shop (1.2)\n0');
  },
  ['python3'],
);

sandboxTest("ANTHROPIC_BASE_URL gets the key, and the maker's host is closed", async () => {
  const { sh, host } = await withOwnHost(() => withToken((request, response) => response.end()));
  const script = `for url in "$ANTHROPIC_BASE_URL" https://api.anthropic.com; do
  status -d {} -H "Authorization: Bearer $ANTHROPIC_AUTH_TOKEN" "$url/v1/messages"; done`;
  const env = { ANTHROPIC_AUTH_TOKEN: OWN_TOKEN, ANTHROPIC_BASE_URL: `https://${host}/llm` };
  expect((await sh(script, ['--agent', 'claude'], env)).stdout).toBe('200\n403');
});

sandboxTest("an agent of the project's file runs after consent, with its key in its own header", async () => {
  const { sh, host, project, requests } = await withOwnHost(() => (request, response) => response.end());
  writeFiles(project, {
    [TEAM]: `agents:
  - name: helper
    logins: [{ env: HELPER_KEY, header: api-key }]
    model: { url: "https://${host}/v2", urlVariable: HELPER_URL, requests: [{ method: POST, path: /chat }] }
    files: { .helper/config.json: { endpoint: "{{url}}" } }
`,
  });
  const script =
    'grep -c /v2 ~/.helper/config.json; for path in chat files; do status -d {} -H "api-key: $HELPER_KEY" "$HELPER_URL/$path"; done';
  const env = { HELPER_KEY: OWN_TOKEN };
  expect((await sh(script, ['--agent', 'helper'], env)).stderr).toContain('sends your HELPER_KEY to');
  expect((await sh(script, ['--agent', 'helper', '--yes'], env)).stdout).toBe('1\n200\n403');
  expect(requests).toMatchObject([{ line: 'POST /v2/chat', headers: { 'api-key': OWN_TOKEN } }]);
});
