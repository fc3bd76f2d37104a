// A stand-in for Account Manager, an instance and Managed Runtime, on one HTTPS port of loopback.
// It checks credentials as they do, and keeps every request that reaches it.
import { execFileSync } from 'node:child_process';
import { createHash, randomBytes, verify } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';

export const WEBDAV = '/on/demandware.servlet/webdav/Sites';
export const OCAPI = '/s/-/dw/data/v25_6';
export const TOKEN = '/dwsso/oauth2/access_token';

/** Every secret contains `s3cr3t`. The client secret has what a form must encode. */
export const LOGINS = {
  'client-id': '11111111-aaaa-4bbb-8ccc-000000000001',
  'client-secret': 'client-s3cr3t+&%41=',
  username: 'dev@example.com',
  password: 'dav-s3cr3t:ü',
  'mrt-api-key': 'mrt-s3cr3t',
};
const CLOSE_FRAME = 0x88;
const KEPT_BYTES = 4 * 1024 * 1024;

/** Makes a self-signed certificate for localhost, which also serves as its own authority. */
export function makeCertificate(folder, name, type = 'ec', hosts = ['localhost']) {
  const [cert, key] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
  const algorithm = type === 'ec' ? ['ec', '-pkeyopt', 'ec_paramgen_curve:P-256'] : ['rsa:2048'];
  const names = hosts.map((host) => `DNS:${host}`).join(',');
  const subject = ['-subj', `/CN=${name}`, '-addext', `subjectAltName=${names},IP:127.0.0.1`];
  execFileSync(
    'openssl',
    ['req', '-x509', '-nodes', '-newkey', ...algorithm, ...subject, '-out', cert, '-keyout', key],
    { stdio: 'pipe' },
  );
  return { cert, key };
}

function basicOf({ authorization = '' }) {
  const [, user, password] =
    /^(.*?):(.*)$/.exec(Buffer.from(authorization.replace(/^Basic /, ''), 'base64').toString()) ?? [];
  return { user, password };
}

function isClient({ headers, body }, { host, jwtCert }) {
  const form = new URLSearchParams(body);
  if (form.has('client_assertion')) {
    const [header, claims, signature] = form.get('client_assertion').split('.');
    const { iss, aud, exp } = JSON.parse(Buffer.from(claims, 'base64url'));
    const isSigned = verify(
      'sha256',
      Buffer.from(`${header}.${claims}`),
      readFileSync(jwtCert),
      Buffer.from(signature, 'base64url'),
    );
    return (
      isSigned &&
      !headers.authorization &&
      iss === LOGINS['client-id'] &&
      aud === `https://${host}${TOKEN}` &&
      exp > Date.now() / 1000
    );
  }
  const { user, password = '' } = basicOf(headers);
  const secret = form.get('client_secret') ?? decodeURIComponent(password.replaceAll('+', ' '));
  return (form.get('client_id') ?? user) === LOGINS['client-id'] && secret === LOGINS['client-secret'];
}

function issue(server) {
  const parts = [{ alg: 'RS256' }, { exp: Math.floor(Date.now() / 1000) + 1800, scope: ['mail'] }];
  const claims = parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
  server.tokens.push(`${claims}.s3cr3t${randomBytes(32).toString('base64url')}`);
  return server.tokens.at(-1);
}

/** The status and JSON body with which B2C would answer. */
function reply(server, seen) {
  const { method, path, headers } = seen;
  const bearer = headers.authorization?.replace(/^Bearer /, '');
  const { user, password } = basicOf(headers);
  if (path.endsWith('/oauth2/access_token')) {
    if (!isClient(seen, server)) return [401, { error: 'invalid_client' }];
    return [200, { access_token: issue(server), expires_in: 1799, scope: 'mail', token_type: 'Bearer' }];
  }
  if (path.startsWith('/api/projects')) {
    if (bearer !== LOGINS['mrt-api-key']) return [401, {}];
    return [200, path.endsWith('/jwt/') ? { token: issue(server) } : { results: [] }];
  }
  const isWebdav = path.startsWith(WEBDAV);
  const isUser = isWebdav && user === LOGINS.username && password === LOGINS.password;
  if (!isUser && !server.tokens.includes(bearer))
    return [401, { fault: { type: 'InvalidAccessTokenException', accessToken: bearer } }];
  if (method === 'DELETE') return [204];
  if (isWebdav) return [['PUT', 'MKCOL'].includes(method) ? 201 : 200];
  return [200, { count: 1, total: 1, data: [{ id: 'version1', active: true }] }];
}

/** Lets a stateful instance answer a request whose login was accepted. */
async function passOn(instance, { method, url, headers }, chunks, response) {
  const answer = await instance.answer({ method, url, headers, body: Buffer.concat(chunks) });
  if (answer) response.writeHead(answer.status, answer.headers).end(answer.body);
  else response.destroy();
}

/** Greets with one frame, and then echoes bytes. */
function webSocket(server, { url, headers }, socket) {
  server.requests.push({ method: 'GET', url, headers });
  socket.on('error', () => socket.destroy());
  if (!server.tokens.includes(new URL(url, 'https://localhost').searchParams.get('access_token'))) {
    return socket.end('HTTP/1.1 401 Unauthorized\r\nContent-Length: 0\r\n\r\n');
  }
  const accept = createHash('sha1')
    .update(`${headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`)
    .digest('base64');
  socket.write(
    `HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nContent-Length: 0\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`,
  );
  socket.write(Buffer.from('\x81\x08log line', 'latin1'));
  socket.on('data', (frame) => {
    const text = frame.subarray(6).map((byte, index) => byte ^ frame[2 + (index % 4)]);
    const answer = String(text) === 'password?' ? Buffer.from(LOGINS.password) : text;
    socket.write(Buffer.concat([Buffer.from([frame[0], answer.length]), answer]));
    if (frame[0] === CLOSE_FRAME) socket.end();
  });
}

/**
 * Starts the stand-in, with its certificate in `folder`. `routes` maps a path to a handler of the test's own,
 * `clientCa` makes it demand a client certificate, and `jwtCert` checks client assertions. With an `instance`
 * (see instance/instance.js), writes have an effect that later reads see. `place` is
 * `{address, port, host, cert, key}`, for a server that is not on loopback.
 */
export async function startB2c(folder, { routes = {}, clientCa, jwtCert, instance, place } = {}) {
  const { cert, key } = place ?? makeCertificate(folder, 'server');
  const tls = {
    cert: readFileSync(cert),
    key: readFileSync(key),
    ...(clientCa && { ca: readFileSync(clientCa), requestCert: true }),
  };
  const listener = createServer(tls, (request, response) => {
    const { method, url, headers } = request;
    const seen = { method, url, path: url.split('?')[0], headers, body: '', size: 0 };
    const isJournals = headers['user-agent'] === 'b2c-openshell journal';
    (isJournals ? server.journalRequests : server.requests).push(seen);
    request.on('data', (chunk) => (seen.size += chunk.length) < KEPT_BYTES && (seen.body += chunk));
    const chunks = [];
    if (instance) request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', () => {
      if (routes[seen.path]) return routes[seen.path](request, response);
      const [status, body] = reply(server, seen);
      const isLogin = status === 401 || /\/(access_token|jwt\/)$/.test(seen.path);
      if (instance && !isLogin) return passOn(instance, seen, chunks, response);
      response.writeHead(status, body && { 'content-type': 'application/json' }).end(JSON.stringify(body));
    });
  });
  listener.on('upgrade', (request, socket) => webSocket(server, request, socket));
  await once(
    listener.listen({ port: place?.port ?? 0, host: place?.address ?? '127.0.0.1', backlog: 1024 }),
    'listening',
  );
  const host = place?.host ?? `localhost:${listener.address().port}`;
  const server = {
    host,
    url: `https://${host}`,
    ca: cert,
    jwtCert,
    requests: [],
    /** What the journal sends to read the state before a write. It is kept apart from the clients' requests. */
    journalRequests: [],
    tokens: [],
    /** A dw.json that sends every service here. */
    config: { ...LOGINS, hostname: host, 'account-manager-host': host, 'mrt-origin': `https://${host}` },
    /** Serves a connection that has come in at another address. */
    accept: (socket) => listener.emit('connection', socket),
    close() {
      listener.close();
      listener.closeAllConnections();
    },
  };
  return server;
}
