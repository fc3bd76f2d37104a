import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { createServer as createListener } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { tunnelProxy } from '../../src/proxy/listener/tunnel-proxy.js';
import { proxyFor } from '../../src/proxy/outward/company-proxy.js';
import { companyProxy } from '../support/company-proxy.js';

const SHOP = { host: 'dev.shop.example.com', port: 443 };

test.each([
  ['*', SHOP, true],
  ['example.com', SHOP, true],
  [' other.example.com , .Shop.Example.COM. ', SHOP, true],
  ['*.example.com', SHOP, true],
  ['example.com:443', SHOP, true],
  ['example.com:8443', SHOP, false],
  ['hop.example.com', SHOP, false],
  ['a,,b', SHOP, false],
  ['10.0.0.0/8', { host: '10.1.2.3', port: 443 }, true],
  ['10.0.0.0/16,10.0.0.0/99,2.3', { host: '10.1.2.3', port: 443 }, false],
  ['[fd00::1]', { host: 'fd00::1', port: 443 }, true],
  ['fd00::/8', { host: 'fd00::1', port: 443 }, true],
  ['', { host: 'localhost', port: 443 }, true],
])('with NO_PROXY=%j, %j is reached directly: %s', (NO_PROXY, address, isDirect) => {
  expect(proxyFor(address, true, { HTTPS_PROXY: 'proxy.example.com:3128', NO_PROXY }) === undefined).toBe(
    isDirect,
  );
});

test('the variables are read as curl reads them, and an error does not repeat the login', () => {
  const hostOf = (secure, env) => proxyFor(SHOP, secure, env)?.host;
  expect(hostOf(true, { https_proxy: 'http://a', HTTPS_PROXY: 'http://b', ALL_PROXY: 'http://c' })).toBe('a');
  expect(hostOf(true, { https_proxy: '', HTTPS_PROXY: ' http://b/ ' })).toBe('b');
  expect(hostOf(false, { HTTPS_PROXY: 'http://b', ALL_PROXY: 'http://c' })).toBe('c');
  expect(hostOf(true, { HTTP_PROXY: 'http://b', ALL_PROXY: 'socks5://c' })).toBeUndefined();
  expect(proxyFor(SHOP, true, { HTTPS_PROXY: 'me:100%@p:1' })).toMatchObject({ login: 'me:100%', port: 1 });
  for (const HTTPS_PROXY of ['socks5://me:word@p', 'http://me:12/word@p', 'http://me:a#word@p'])
    expect(() => hostOf(true, { HTTPS_PROXY })).toThrow(/^HTTPS_PROXY is not the address of an HTTP proxy$/);
});

test("the tunnels of MCP servers and installs leave through the company's proxy", async () => {
  const listen = async (server) => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    return server.address().port;
  };
  const registry = await listen(
    createServer(({ headers }, response) => response.end(`login: ${headers['proxy-authorization']}`)),
  );
  const company = await companyProxy({
    'registry.example.com:443': registry,
    'registry.example.com:80': registry,
  });
  for (const name of ['https_proxy', 'http_proxy']) vi.stubEnv(name, company.url);
  vi.stubEnv('no_proxy', 'localhost');
  const failures = [];
  const hosts = [443, 80, 8443].map((port) => ({ host: 'registry.example.com', port }));
  const ours = tunnelProxy(hosts, undefined, (message) => failures.push(message));
  onTestFinished(() => ours.close());
  const port = await listen(createListener((socket) => ours.accept(socket)));
  const ask = (method, path) => request({ host: '127.0.0.1', port, method, path, agent: false }).end();

  const [, socket] = await once(ask('CONNECT', 'registry.example.com:443'), 'connect');
  socket.write('GET / HTTP/1.0\r\n\r\n');
  expect(await text(socket)).toContain('login: undefined');
  const [plain] = await once(ask('GET', 'http://registry.example.com/'), 'response');
  expect(await text(plain)).toBe('login: undefined');
  const [refused] = await once(ask('CONNECT', 'registry.example.com:8443'), 'connect');
  expect(refused.statusCode).toBe(502);
  expect(failures).toEqual([expect.stringContaining('refused the connection with the status 403')]);
  expect(company.targets).toHaveLength(3);
});
