// A stand-in for the models' APIs on loopback, and the variables that lead a `b2c` process there.
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { makeCertificate } from './b2c-server.js';

const HOSTS = ['api.anthropic.com', 'api.openai.com'];

/** Whatever the host, the process connects to the stand-in, and still checks the name in its certificate. */
const preload = (port) => `
const tls = require('node:tls');
const { connect } = tls;
tls.connect = (options, ...rest) => connect({ ...options, host: '127.0.0.1', port: ${port} }, ...rest);
`;

export async function startModel(folder, answer = (request, response) => response.end('answer\n')) {
  const { cert, key } = makeCertificate(folder, 'model', 'ec', HOSTS);
  const requests = [];
  const server = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, (request, response) => {
    requests.push({ method: request.method, url: request.url, headers: request.headers });
    answer(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const file = join(folder, 'to-model.cjs');
  writeFileSync(file, preload(server.address().port));
  const env = { NODE_EXTRA_CA_CERTS: cert, NODE_OPTIONS: `--require ${file}` };
  return { requests, env, close: () => void server.close() };
}
