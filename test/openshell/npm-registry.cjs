// Serves stand-ins for the official packages to `npm install`: node npm-registry.cjs PORT
// Each program prints how it was started.
const { execFileSync } = require('node:child_process');
const { mkdirSync, mkdtempSync, writeFileSync } = require('node:fs');
const { createServer } = require('node:http');

const COMMANDS = {
  '@salesforce/b2c-cli': 'b2c',
  '@salesforce/b2c-dx-mcp': 'b2c-dx-mcp',
  '@anthropic-ai/claude-code': 'claude',
};
const PROGRAM = `#!/usr/bin/env node
console.log(JSON.stringify({ name: require('./package.json').name, node: process.execPath, args: process.argv.slice(2) }));`;

function tarball(manifest) {
  const folder = mkdtempSync('/tmp/package-');
  mkdirSync(`${folder}/package`);
  writeFileSync(`${folder}/package/package.json`, JSON.stringify(manifest));
  writeFileSync(`${folder}/package/run.js`, PROGRAM, { mode: 0o755 });
  return require('node:zlib').gzipSync(execFileSync('tar', ['-c', '-C', folder, 'package']));
}

createServer((request, response) => {
  const [name, wantsTarball] = decodeURIComponent(request.url.slice(1)).split('/-/');
  if (!COMMANDS[name]) return response.writeHead(404).end('{}');
  const manifest = { name, version: '2.0.0', bin: { [COMMANDS[name]]: 'run.js' } };
  if (wantsTarball) return response.end(tarball(manifest));
  const dist = { tarball: `http://${request.headers.host}/${name}/-/package.tgz` };
  response.end(
    JSON.stringify({ name, 'dist-tags': { latest: '2.0.0' }, versions: { '2.0.0': { ...manifest, dist } } }),
  );
}).listen(process.argv[2]);
