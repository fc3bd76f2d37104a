import type { Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { isAmong } from '../../base/address.js';
import type { AccessPolicy } from '../../policy/model.js';
import { readCapped, transformed } from '../bodies.js';
import type { Credentials } from '../secrets/credentials.js';
import type { Outgoing, Reply, Stage } from '../stage.js';
import { UpstreamFailure } from '../upstream.js';

const DECODERS = new Map<string, () => Transform>([
  ['gzip', () => createUnzip()],
  ['x-gzip', () => createUnzip()],
  ['deflate', () => createUnzip()],
  ['br', () => createBrotliDecompress()],
]);

/** The reply in the clear, should the server compress it unasked. */
function decoded(reply: Reply): Reply {
  const encoding = String(reply.headers['content-encoding'] ?? 'identity').toLowerCase();
  if (encoding === 'identity') return reply;
  const decoder = DECODERS.get(encoding)?.();
  if (!decoder) throw new UpstreamFailure('its answer has an encoding that cannot be checked for secrets');
  delete reply.headers['content-encoding'];
  delete reply.headers['content-length'];
  return transformed(reply, decoder);
}

/** Puts the secrets into a request, and takes them out of the reply. A host that gets no secret is left alone. */
export function credentialsStage(policy: AccessPolicy, credentials: Credentials): Stage {
  const { tokens, redactor } = credentials;
  const leftAlone = policy.addresses.filter(
    (host) => host.kind === 'extra' && !isAmong(host, policy.secrets),
  );
  return {
    name: 'credentials',
    concerns: ({ outgoing }) => !isAmong(outgoing.address, leftAlone),
    async handle(call, next) {
      const { address } = call.outgoing;
      // The earlier stages keep the request as they know it, with its placeholders.
      const unsigned = call.outgoing;
      const outgoing: Outgoing = {
        ...unsigned,
        headers: { ...unsigned.headers, 'accept-encoding': 'identity' },
      };
      delete outgoing.headers['sec-websocket-extensions'];
      const isSignedIn = credentials.apply(outgoing);
      call.outgoing = outgoing;
      let reply: Reply;
      try {
        reply = await next();
      } finally {
        call.outgoing = unsigned;
      }

      const { status, headers } = reply;
      if (isSignedIn && headers['set-cookie'])
        headers['set-cookie'] = [headers['set-cookie']]
          .flat()
          .map((cookie) => tokens.sealCookie(address, cookie));
      for (const name in headers) {
        const value = headers[name];
        headers[name] = Array.isArray(value)
          ? value.map((each) => redactor.header(each))
          : redactor.header(String(value));
      }
      // Frames follow a switch of protocols, whatever its headers say of a body.
      if (reply.socket) return transformed(reply, redactor.stream());
      if (outgoing.method === 'HEAD' || status === 204 || status === 304 || headers['content-length'] === '0')
        return reply;

      reply = decoded(reply);
      if (status < 300 && tokens.isGrant(outgoing)) {
        const grant = await readCapped(reply.body).catch(() => undefined);
        const sealed = grant && tokens.sealGrant(outgoing, grant);
        if (!sealed) throw new UpstreamFailure('its answer to a token request is not JSON of up to 1 MiB');
        reply = { status, headers: { ...headers, 'content-length': sealed.length }, body: sealed };
      }
      if (call.isVerbatim) return reply;
      return Buffer.isBuffer(reply.body)
        ? { ...reply, body: redactor.bytes(reply.body) }
        : transformed(reply, redactor.stream());
    },
  };
}
