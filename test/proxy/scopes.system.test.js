// The names that only the proxy can read: in a zip, a header, a body, or behind an id.
import { join } from 'node:path';
import { expect } from 'vitest';
import { OCAPI, WEBDAV } from '../support/b2c-server.js';
import { ROOT } from '../support/cli.js';
import { Instance } from '../support/instance/instance.js';
import { zipOf } from '../support/instance/zip.js';
import { at, printed, sandbox, sandboxTest } from '../support/sandbox.js';

const env = { PATH: `${join(ROOT, 'node_modules/.bin')}:${process.env.PATH}` };
const CARTRIDGES = `$B2C${WEBDAV}/Cartridges`;
const LIVE = { 'Cartridges/version1/app/a.js': 'live', 'Cartridges/agent-1/app/a.js': 'draft' };

async function scoped(limit, { files, stored, ...options } = {}) {
  const instance = new Instance({
    files: { ...LIVE, ...stored },
    environments: { 'shop/preview': { bundle: 1 } },
  });
  const guardrails = { '.openshell/guardrails.yaml': { version: 1, limits: [limit] } };
  const box = await sandbox({ instance, files: { ...files, ...guardrails }, ...options });
  const lines = async (script) => (await box.sh(script, at('NONE'))).stdout.split('\n');
  return { ...box, instance, lines };
}

/** The libraries refuse to write such a name, so it is put in afterwards. */
async function zipWith(name) {
  const stand = 'x'.repeat(name.length);
  const archive = await zipOf({ [stand]: 'planted' });
  return Buffer.from(archive.toString('latin1').replaceAll(stand, name), 'latin1');
}

sandboxTest(
  'sfcc-ci deploys to a code version in scope, and a zip with one entry outside changes nothing',
  async () => {
    const good = { 'agent-2/app/a.js': 'new' };
    const files = {
      'good.zip': await zipOf(good),
      'bad.zip': await zipOf({ ...good, 'version1/app/a.js': 'new' }),
    };
    const { sh, instance } = await scoped({ codeVersions: ['agent-*'] }, { files });
    const deploy = (file) =>
      sh(
        `sfcc-ci client:auth "$SFCC_CLIENT_ID" "$SFCC_CLIENT_SECRET" && sfcc-ci code:deploy ${file} -i "$SFCC_SERVER"`,
        at('NO_DELETE'),
        { env },
      );
    const before = instance.snapshot();
    const refused = await deploy('bad.zip');
    expect(refused.exitCode).not.toBe(0);
    expect(refused.stderr).toMatch(/agent-\*.*version1\/app\/a\.js.*guardrails\.yaml/);
    expect(instance.snapshot()).toEqual(before);
    expect(await deploy('good.zip')).toMatchObject({ exitCode: 0 });
    expect(String(instance.files.read('Cartridges/agent-2/app/a.js'))).toBe('new');
  },
);

sandboxTest('a zip is judged as the server has it, wherever it lies and however it came there', async () => {
  const names = ['../version1/app/a.js', '..\\version1\\a.js', '/version1/app/a.js', 'app/b.js'];
  const files = Object.fromEntries(
    await Promise.all(names.map(async (name, index) => [`${index}.zip`, await zipWith(name)])),
  );
  const stored = { 'Cartridges/old.zip': await zipWith('version1/app/a.js'), 'Temp/up.zip': files['0.zip'] };
  const { lines, instance, audit } = await scoped({ codeVersions: ['agent-*'] }, { files, stored });
  expect(
    await lines(`unzip() { dav -d method=UNZIP "$1"; }; zip="${CARTRIDGES}/agent-1/w.zip"
      for n in 0 1 2 3; do dav -T $n.zip "$zip" >/dev/null; unzip "$zip"; done
      dav -X COPY -H "Destination: $zip" "$B2C${WEBDAV}/Temp/up.zip" >/dev/null; unzip "$zip"
      unzip "${CARTRIDGES}/old.zip"; unzip "$B2C${WEBDAV}/Temp/up.zip"; unzip "${CARTRIDGES}/agent-1/app/a.js"
      unzip "${CARTRIDGES}/missing.zip"`),
  ).toEqual(['403', '403', '403', expect.stringMatching(/^20/), '403', '403', '403', '403', '404']);
  expect(String(instance.files.read('Cartridges/version1/app/a.js'))).toBe('live');
  expect(String(instance.files.read('Cartridges/agent-1/app/b.js'))).toBe('planted');
  expect((await audit()).some(({ params_json }) => JSON.parse(params_json).own === 'scope')).toBe(true);
});

sandboxTest('a zip cannot be replaced between its check and its unzipping, even by another run', async () => {
  const files = { 'bad.zip': await zipWith('../version1/app/a.js') };
  const stored = { 'Cartridges/agent-1/w.zip': await zipWith('app/b.js') };
  const { sh, lines, instance, server } = await scoped({ codeVersions: ['agent-*'] }, { files, stored });
  const zip = `${CARTRIDGES}/agent-1/w.zip`;
  let replacing;
  instance.intercept = async ({ method }, serve) => {
    // The check has passed. The other run gives up on its upload, which must still wait for its turn.
    if (method === 'POST') {
      replacing = sh(`dav -m 1 -T bad.zip "${zip}"`, at('NONE'));
      await printed(replacing.stdout, /\d{3}/);
    }
    return serve();
  };
  expect(await lines(`dav -d method=UNZIP "${zip}"`)).toEqual([expect.stringMatching(/^20/)]);
  await replacing;
  expect(server.requests.map(({ method }) => method).lastIndexOf('PUT')).toBe(-1);
  expect(String(instance.files.read('Cartridges/agent-1/app/b.js'))).toBe('planted');
});

sandboxTest(
  'a destination, a new name and an activation stay in scope, and reads are left alone',
  async () => {
    const { lines, instance } = await scoped({ codeVersions: ['agent-*'] });
    const before = instance.snapshot();
    const helpers = `T=$(token); copy() { dav -X COPY -H "Destination: $2" "${CARTRIDGES}/$1"; }
    patch() { status -X PATCH -H "Authorization: Bearer $T" --json "$2" "$B2C${OCAPI}/code_versions/$1"; }`;
    expect(
      await lines(`${helpers}
      copy agent-1/app "${CARTRIDGES}/version1/app"; copy agent-1 "${CARTRIDGES}/agent-1/%2e%2e/version1"
      copy agent-1 "${WEBDAV}/cartridges/version1"; copy agent-1 ../version1; copy agent-1 "${CARTRIDGES}"
      dav -X MOVE -H "Destination: ${CARTRIDGES}/agent-3" "${CARTRIDGES}/version1"
      patch version1 '{"active":true}'; patch agent-1 '{"id":"release"}'; patch agent-1 '{"id":"agent-1","\\u0069d":"release"}'
      patch agent-1 '<code_version><id>release</id></code_version>'`),
    ).toEqual(Array(10).fill('403'));
    expect(instance.snapshot()).toEqual(before);
    expect(
      await lines(`${helpers}
      dav "${CARTRIDGES}/version1/app/a.js"; copy version1 "${CARTRIDGES}/agent-2"; patch agent-2 '{"id":"Agent-3"}'; patch Agent-3 '{"active":true}'`),
    ).toEqual(['200', '201', '200', '200']);
    expect(instance.activeVersion).toBe('Agent-3');
  },
);

sandboxTest('an environment cannot be created or renamed out of scope', async () => {
  const answer = (_, response) => response.end('{}');
  const routes = { '/api/projects/shop/target/': answer, '/api/projects/shop/target/preview/': answer };
  const { lines } = await scoped({ mrtEnvironments: ['shop/pre*'] }, { routes });
  expect(
    await lines(`mrt() { status -X $1 -H "Authorization: Bearer $MRT_API_KEY" --json "$3" "$B2C/api/projects/shop/$2"; }
      mrt POST target/ '{"slug":"live"}'; mrt POST target/ '{"name":"live"}'; mrt PATCH target/preview/ '{"slug":"live"}'
      mrt POST builds/production/ '{}'; mrt POST target/ '{"slug":"pre2"}'; mrt PATCH target/preview/ '{"name":"x"}'`),
  ).toEqual(['403', '403', '403', '403', '200', '200']);
});

sandboxTest("a sandbox's id is looked up before it is changed", async () => {
  const model = (instance) => (_, response) =>
    response.end(JSON.stringify({ data: { realm: 'abcd', instance } }));
  const routes = { '/api/v1/sandboxes/1111': model('001'), '/api/v1/sandboxes/2222': model('002') };
  const { lines, configure, server, seen } = await scoped({ sandboxes: ['abcd-001'] }, { routes });
  configure({ 'sandbox-api-host': server.host });
  expect(
    await lines(
      `T=$(token); for id in 1111 2222 3333; do status -X DELETE -H "Authorization: Bearer $T" "$B2C/api/v1/sandboxes/$id"; done`,
    ),
  ).toEqual(['200', '403', '403']);
  expect(seen().filter((line) => line.startsWith('DELETE'))).toEqual(['DELETE /api/v1/sandboxes/1111']);
});
