import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect } from 'node:net';
import { onTestFinished } from 'vitest';

const LOGIN = 'corp\\me:pr0xy p@ss/word';

/**
 * A company's proxy that wants a login, and alone knows where hosts are: `ports` maps each `HOST:PORT` to a port
 * of loopback. Like real ones, it repeats the request in its error pages.
 */
export async function companyProxy(ports, { cert, key } = {}) {
  const targets = [];
  const server = cert
    ? createTlsServer({ cert: readFileSync(cert), key: readFileSync(key) })
    : createServer();
  server.on('connect', ({ url, headers }, client) => {
    client.on('error', () => client.destroy());
    const refuse = (status) => client.end(`HTTP/1.1 ${status} No\r\n\r\n${JSON.stringify(headers)}`);
    if (headers['proxy-authorization'] !== `Basic ${btoa(LOGIN)}`) return refuse(407);
    targets.push(url);
    if (!ports[url]) return refuse(403);
    const upstream = connect(ports[url], '127.0.0.1', () => {
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      client.pipe(upstream).pipe(client);
    });
    upstream.on('error', () => client.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const login = LOGIN.split(':').map(encodeURIComponent).join(':');
  const host = `127.0.0.1:${server.address().port}`;
  return { targets, host, url: `${cert ? 'https' : 'http'}://${login}@${host}` };
}
