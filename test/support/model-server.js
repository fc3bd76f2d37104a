// A stand-in for the models' APIs on loopback, and the variables that lead a `b2c` process there.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer as createProxy } from 'node:http';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { makeCertificate } from './b2c-server.js';

const HOSTS = ['api.anthropic.com', 'api.openai.com', 'generativelanguage.googleapis.com'];

/** A company's proxy that leads every host to one port. The process still checks the name in the certificate. */
async function proxyTo(port) {
  const proxy = createProxy().on('connect', (request, client) => {
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(client, connect(port, '127.0.0.1'), client, () => {});
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return proxy;
}

export async function startModel(folder, answer = (request, response) => response.end('answer\n')) {
  const { cert, key } = makeCertificate(folder, 'model', 'ec', HOSTS);
  const requests = [];
  const server = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, (request, response) => {
    requests.push({ method: request.method, url: request.url, headers: request.headers });
    answer(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const proxy = await proxyTo(server.address().port);
  const env = { NODE_EXTRA_CA_CERTS: cert, HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}` };
  return { requests, env, close: () => [server, proxy].forEach((each) => each.close()) };
}
