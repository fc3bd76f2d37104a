// Signs an undo in, as a client inside the sandbox would: with placeholders, which the proxy swaps.
import { unescape } from 'node:querystring';
import { parseAddress } from '../../base/address.js';
import { TOKEN_PATH } from '../../catalog/b2c/account-manager.js';
import { WEBDAV } from '../../catalog/b2c/instance.js';
import type { Settings } from '../../config/types.js';
import { readJson } from '../../journal/documents.js';
import { hostsOf } from '../../journal/hosts.js';
import { Lasting, type Remote, isRefusal } from '../../journal/model.js';
import { canonicalPath } from '../../policy/canonical.js';
import type { SandboxProxy } from '../../proxy/proxy.js';
import { Refusal } from '../../proxy/stage.js';
import { basicLogin, remoteOver } from '../../proxy/stages/journal/remote.js';

/** A token lasts half an hour, and a long undo may outlast it. */
const TOKEN_MS = 20 * 60 * 1000;

/** `scopes` are those with which the run wrote to SCAPI. */
export function signedInRemote(proxy: SandboxProxy, settings: Settings, scopes: readonly string[]): Remote {
  const { SFCC_CLIENT_SECRET: secret, SFCC_PASSWORD: password, MRT_API_KEY: mrtKey } = proxy.placeholders;
  const { clientId, username } = settings;
  const hosts = hostsOf(settings);
  // Each request names its own host.
  const send = proxy.sender(parseAddress(hosts['Account Manager'] ?? '', 'The configuration'));
  const tokens = new Map<string, { until: number; token: Promise<string> }>();

  function grant(scope: string): Promise<string> {
    if (!clientId || !secret) throw new Lasting('no API client is configured');
    const body = Buffer.from(
      new URLSearchParams({ grant_type: 'client_credentials', ...(scope && { scope }) }).toString(),
    );
    const headers = { 'content-type': 'application/x-www-form-urlencoded' };
    const request = { method: 'POST', url: `${hosts['Account Manager']}${TOKEN_PATH}`, headers, body };
    return remoteOver(send, 'undo', () => basicLogin(clientId, secret))(request, async (answer) => {
      const token = answer.status === 200 ? (await readJson(answer.body)).access_token : undefined;
      if (typeof token === 'string') return token;
      const problem = `Account Manager answered the login with ${answer.status}`;
      throw isRefusal(answer.status) ? new Lasting(problem) : new Error(problem);
    });
  }

  async function loginFor({ origin, pathname }: URL): Promise<Record<string, string>> {
    if (pathname.startsWith(WEBDAV) && username && password) return basicLogin(username, password);
    if (origin === hosts['Managed Runtime'] && pathname.startsWith('/api/')) {
      if (!mrtKey) throw new Lasting('no Managed Runtime key is configured');
      return { authorization: `Bearer ${mrtKey}` };
    }
    const scope = origin === hosts.SCAPI ? scopes.join(' ') : '';
    if ((tokens.get(scope)?.until ?? 0) < Date.now())
      tokens.set(scope, { until: Date.now() + TOKEN_MS, token: grant(scope) });
    return { authorization: `Bearer ${await tokens.get(scope)?.token}` };
  }

  const remote = remoteOver(send, 'undo', loginFor);
  return async (request, read) => {
    // A name with a semicolon, which an archive can hold, would be cut there, and another file be written.
    const { pathname } = new URL(request.url);
    const canonical = canonicalPath(pathname);
    if ('path' in canonical && unescape(canonical.path) !== unescape(pathname))
      throw new Lasting('its name cannot be sent in an address');
    return remote(request, read).catch((error: unknown) => {
      throw error instanceof Refusal && !['journal', 'audit log'].includes(error.decision.rule)
        ? new Lasting(error.message)
        : error;
    });
  };
}
