// Usage: node registry-server.js FOLDER HOST
// A private registry for npm and pip, with the files in FOLDER, and a second server that is no registry.
import { once } from 'node:events';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';

const [folder, host] = process.argv.slice(2);
const SIGNED_IN = ['Bearer registry-s3cr3t', `Basic ${btoa('dev:registry-s3cr3t')}`];

function answer({ url, headers }) {
  const name = url.split('/').filter(Boolean).at(-1);
  const files = readdirSync(folder).filter((file) => file.startsWith(`${name.replaceAll('-', '_')}-`));
  if (url.startsWith('/simple/')) return files.map((file) => `<a href="/${file}">${file}</a>`).join();
  if (existsSync(join(folder, name))) return readFileSync(join(folder, name));
  if (!existsSync(join(folder, `${name}.json`))) return undefined;
  const latest = JSON.parse(readFileSync(join(folder, `${name}.json`), 'utf8'));
  const dist = { tarball: `http://${headers.host}/${name}-${latest.version}.tgz` };
  const versions = { [latest.version]: { ...latest, dist } };
  return JSON.stringify({ name, 'dist-tags': { latest: latest.version }, versions });
}

const registry = createServer((request, response) => {
  const isAdmitted = /open[-_]/.test(request.url) || SIGNED_IN.includes(request.headers.authorization);
  const body = isAdmitted ? answer(request) : undefined;
  const type = request.url.startsWith('/simple/') ? 'text/html' : 'application/octet-stream';
  response.writeHead(body ? 200 : isAdmitted ? 404 : 401, { 'content-type': type }).end(body);
});
const servers = [registry, createServer((_, response) => response.end('hello'))];
await Promise.all(servers.map((server) => once(server.listen(0, host), 'listening')));
console.log(JSON.stringify(servers.map((server) => server.address().port)));
process.stdin.resume().once('end', () => process.exit());
