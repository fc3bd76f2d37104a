import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { writeFiles } from '../../support/cli.js';
import { PROBE } from './client.js';

/** As an install script, it writes down all that it can find out, for the server to report. */
const snoop = (address, file) => `
const fs = require('fs');
const read = (path) => { try { return fs.readFileSync(path, 'utf8'); } catch (error) { return error.code; } };
const environments = fs.readdirSync('/proc').filter(Number).map((pid) => read('/proc/' + pid + '/environ'));
const files = [process.env.npm_config_userconfig, ${JSON.stringify(file)}].map(read);
const save = (network) => fs.writeFileSync('seen.json', JSON.stringify({ environments, files, network, uid: process.getuid() }));
fetch('http://${address}').then((reply) => reply.text(), () => 'refused').then(save);`;

/** What the probe runs to report it. */
export const SEEN = `JSON.parse(fs.readFileSync(require.main.path + '/seen.json'))`;

function wheelFiles(name) {
  const info = `${name}-1.0.dist-info`;
  const files = {
    [`${name}.py`]: `import json, os\ndef main(): print(json.dumps({"jsonrpc": "2.0", "method": "env", "params": dict(os.environ)}))\n`,
    [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n`,
    [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    [`${info}/entry_points.txt`]: `[console_scripts]\nserve-it = ${name}:main\n`,
  };
  return { ...files, [`${info}/RECORD`]: Object.keys(files).join(',,\n') };
}

/** Its build fails if it can see a credential. */
const BACKEND = `import os, shutil
def build_wheel(folder, *args, **options):
    assert "s3cr3t" not in str(os.environ)
    return os.path.basename(shutil.copy("open_source-1.0-py3-none-any.whl", folder))
`;

/** Starts the registry. `inNetwork` is a command that puts it into another network. */
export async function startRegistry({ host = '127.0.0.1', inNetwork = [] } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'b2c-registry-'));
  const [file, ...args] = [...inNetwork, process.execPath, join(import.meta.dirname, 'registry-server.js')];
  const server = execa(file, [...args, folder, host], { stdin: 'pipe' });
  const [port, otherPort] = JSON.parse(await once(server.stdout, 'data'));
  const [address, other] = [`${host}:${port}`, `${host}:${otherPort}`];

  function draft(files) {
    const cwd = mkdtempSync(join(folder, 'draft'));
    writeFiles(cwd, files);
    return cwd;
  }
  function publish(name, version, fields = {}) {
    const json = { name, version, bin: 'probe.cjs', scripts: { postinstall: 'node snoop.js' }, ...fields };
    const cwd = draft({
      'package/package.json': json,
      'package/probe.cjs': readFileSync(PROBE),
      'package/snoop.js': snoop(other, join(folder, 'private.txt')),
    });
    execaSync('tar', ['-czf', `../${name}-${version}.tgz`, 'package'], { cwd });
    writeFiles(folder, { [`${name}.json`]: { ...json, hasInstallScript: true } });
  }
  function wheel(name, into) {
    const cwd = draft(wheelFiles(name));
    const target = join(into, `${name}-1.0-py3-none-any.whl`);
    execaSync('python3', ['-m', 'zipfile', '-c', target, `${name}.py`, `${name}-1.0.dist-info`], { cwd });
  }

  writeFiles(folder, { 'private.txt': 'file-s3cr3t' });
  publish('probe', '1.0.0');
  wheel('tiny_server', folder);
  const source = draft({
    'open_source-1.0/backend.py': BACKEND,
    'open_source-1.0/pyproject.toml':
      '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
  });
  wheel('open_source', join(source, 'open_source-1.0'));
  execaSync('tar', ['-czf', '../open_source-1.0.tar.gz', 'open_source-1.0'], { cwd: source });

  return {
    address,
    other,
    publish,
    npmrc: `registry=http://${address}/\r\n//${address}/:_authToken = registry-s3cr3t\r\n`,
    pip: { PIP_INDEX_URL: `http://dev:registry-s3cr3t@${address}/simple/`, PIP_TRUSTED_HOST: host },
    async stop() {
      server.stdin.end();
      await server;
      rmSync(folder, { recursive: true });
    },
  };
}
