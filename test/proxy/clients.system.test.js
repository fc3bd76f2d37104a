// Clients that we did not write, confined, against the stand-in.
import { join } from 'node:path';
import { expect } from 'vitest';
import { OCAPI, WEBDAV } from '../support/b2c-server.js';
import { ROOT } from '../support/cli.js';
import { at, sandbox, sandboxTest } from '../support/sandbox.js';

const env = { PATH: `${join(ROOT, 'node_modules/.bin')}:${process.env.PATH}` };

sandboxTest('sfcc-ci deploys at NO_DELETE, and is refused at READ_ONLY', async () => {
  const { sh, seen } = await sandbox({ files: { 'code.zip': 'PK' } });
  const login = await sh('sfcc-ci client:auth "$SFCC_CLIENT_ID" "$SFCC_CLIENT_SECRET"', at('READ_ONLY'), {
    env,
  });
  expect(login).toMatchObject({ exitCode: 0 });
  const deploy = 'sfcc-ci code:deploy code.zip -i "$SFCC_SERVER"';
  const refused = await sh(deploy, at('READ_ONLY'), { env });
  expect(refused.exitCode).not.toBe(0);
  expect(refused.stderr).toContain('1 denied');
  expect(seen()).toHaveLength(1);
  expect(await sh(deploy, at('NO_DELETE'), { env })).toMatchObject({ exitCode: 0 });
  expect(seen().slice(1)).toEqual(
    ['PUT', 'POST', 'DELETE'].map((method) => `${method} ${WEBDAV}/cartridges/code.zip`),
  );
});

sandboxTest('dwupload, which deletes the cartridge first, needs NONE', async () => {
  const { sh, seen } = await sandbox({
    files: { 'app_a/cartridge/a.js': '' },
    config: { 'code-version': 'v1' },
  });
  const upload = `dwupload --hostname "$SFCC_SERVER" --username "$SFCC_USERNAME" --password "$SFCC_PASSWORD" --code-version "$SFCC_CODE_VERSION" --cartridge app_a`;
  expect((await sh(upload, at('NO_DELETE'), { env })).stderr).toContain('1 denied');
  expect(seen()).toEqual([]);
  expect(await sh(upload, at('NONE'), { env })).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining('0 denied'),
  });
  expect(seen().map((line) => line.split(' ')[0])).toEqual(['DELETE', 'PUT', 'POST', 'DELETE']);
});

sandboxTest(
  "git, Python and Node's fetch find the proxy and the authority",
  async () => {
    const refs = `${'1'.repeat(40)}\trefs/heads/main\n`;
    const routes = {
      [`${WEBDAV}/Temp/repo/info/refs`]: (_, response) => response.end(refs),
      [`${WEBDAV}/Temp/repo/HEAD`]: (_, response) => response.end('ref: refs/heads/main\n'),
      [`${OCAPI}/page`]: (_, response) => response.end('page'),
    };
    const { sh } = await sandbox({ routes });
    const { stdout } = await sh(
      `git ls-remote --heads "$B2C${WEBDAV}/Temp/repo"
       python3 -c 'import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).read().decode())' "$B2C${OCAPI}/page"
       node -e 'Promise.all(Array.from({length: 200}, () => fetch(process.argv[1]).then((r) => r.text()))).then((all) => console.log(all.join("").length))' "$B2C${OCAPI}/page"`,
    );
    expect(stdout).toBe(`${refs}page\n800`);
  },
  ['git', 'python3'],
);
