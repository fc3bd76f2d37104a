import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { onTestFinished } from 'vitest';
import { makeCertificate } from '../../support/b2c-server.js';

/** An https service on loopback that notes each request. By default it answers with the request itself. */
export async function tokenApi(folder, name, answer = (seen) => seen) {
  const { cert, key } = makeCertificate(folder, name);
  const requests = [];
  const server = createServer(
    { cert: readFileSync(cert), key: readFileSync(key) },
    ({ url, headers }, response) => {
      requests.push({ url, headers });
      response.setHeader('content-type', 'application/json').end(JSON.stringify(answer({ url, headers })));
    },
  );
  await once(server.listen(0, 'localhost'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { host: `localhost:${server.address().port}`, cert, requests };
}
