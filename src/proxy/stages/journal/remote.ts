import { finished } from 'node:stream/promises';
import { parseAddress } from '../../../base/address.js';
import { asFailure } from '../../../base/errors.js';
import type { Remote } from '../../../journal/model.js';
import { streamOf } from '../../bodies.js';
import type { Send } from '../../stage.js';

/** Lets the journal talk to the instance through the proxy. `loginFor` gives the headers that sign a request in. */
export function remoteOver(
  send: Send,
  purpose: string,
  loginFor: (url: URL) => Record<string, string> | Promise<Record<string, string>>,
): Remote {
  return async ({ method, url: address, headers, body }, read) => {
    const url = new URL(address);
    const request = { method, path: url.pathname, search: url.search, body, purpose, isVerbatim: true };
    const all = { 'user-agent': `b2c-openshell ${purpose}`, ...(await loginFor(url)), ...headers };
    // An answer that is of no use to the journal is no failure of the request, and must not be logged as one.
    const result = await send(
      { ...request, address: parseAddress(url.host, 'The journal'), headers: all },
      async (reply) => {
        const stream = streamOf(reply.body);
        try {
          return { value: await read({ status: reply.status, body: stream }) };
        } catch (error) {
          return { error: error instanceof Error ? error : asFailure(error) };
        } finally {
          await finished(stream.resume()).catch(() => undefined);
        }
      },
    );
    if ('error' in result) throw result.error as Error;
    return result.value;
  };
}

export function basicLogin(user: string, password: string): { authorization: string } {
  return { authorization: `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}` };
}
