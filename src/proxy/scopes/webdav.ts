// The code versions that a WebDAV request names in a header or in a zip.
import { formatAddress } from '../../base/address.js';
import { messageOf } from '../../base/errors.js';
import { asPath, canonicalPath } from '../../policy/canonical.js';
import type { AccessPolicy } from '../../policy/model.js';
import { type Scope, outsideScope, scopeClausesFor } from '../../policy/limits/scopes.js';
import { readBody, saveBody, temporaryFile } from '../bodies.js';
import { type Call, Refusal, type Reply, type Send, type Spooled } from '../stage.js';

export const ZIP_NAME = /\.zip\/?$/i;

/** Refuses the call unless it may create this path. */
function requireWritable(policy: AccessPolicy, { request }: Call, path: string, what: string): void {
  const [refusing] = scopeClausesFor(policy, {
    host: request.host,
    port: request.port,
    method: 'MKCOL',
    path,
  });
  if (refusing) throw new Refusal(outsideScope(refusing.scope, `${what} lies outside them`));
}

/** The header is written anew, so that the server reads the very path that was judged. */
export function checkDestination(policy: AccessPolicy, call: Call, scope: Scope): void {
  const { headers, address } = call.outgoing;
  const origin = `https://${formatAddress(address)}`;
  const [, path = ''] = /^(?:https?:\/\/[^/?#]+)?(\/.*)$/i.exec(String(headers.destination)) ?? [];
  const canonical = canonicalPath(path);
  if ('refusal' in canonical || /%2F|%5C/.test(canonical.path))
    throw new Refusal(outsideScope(scope, 'the Destination header is no plain path'));
  requireWritable(policy, call, canonical.path, `the destination ${canonical.path}`);
  headers.destination = origin + canonical.path;
}

/** Refuses an archive of which an entry, unzipped beside the call's path, would land outside the scope. */
export async function checkEntries(
  policy: AccessPolicy,
  call: Call,
  scope: Scope,
  archive: Spooled,
): Promise<void> {
  if (archive.size === 0) return;
  const { entryNames } = await import('./zip.js');
  const names = await entryNames(archive).catch((error: unknown) => {
    throw new Refusal(outsideScope(scope, `the zip cannot be read with certainty: ${messageOf(error)}`));
  });
  const folder = call.request.path.replace(/[^/]+\/?$/, '');
  for (const name of names) {
    const what = `the zip's entry ${JSON.stringify(Buffer.from(name, 'latin1').toString())}`;
    if (/^\/|^[a-z]:|(^|\/)\.\.(\/|$)|[^ -[\]-\xff]/i.test(name))
      throw new Refusal(outsideScope(scope, `${what} has no plain path: it holds .., a backslash or a root`));
    const segments = name.split('/').filter((segment) => segment !== '' && segment !== '.');
    if (segments.length > 0) requireWritable(policy, call, folder + asPath(segments.join('/')), what);
  }
}

/** Whether a POST unzips. WebDAV's other POST zips a folder; one that says anything more is refused. */
export async function isUnzip(call: Call, scope: Scope): Promise<boolean> {
  const form = [call.outgoing.search.slice(1), (await readBody(call)).toString()].filter(Boolean).join('&');
  const [, method] = /^method=((?:UN)?ZIP)$/i.exec(form.trim()) ?? [];
  const unzips = method?.toUpperCase() === 'UNZIP';
  if (method && (!unzips || ZIP_NAME.test(call.request.path))) return unzips;
  throw new Refusal(outsideScope(scope, 'this POST neither zips a folder nor unzips a .zip file'));
}

/**
 * Checks the archive as the server has it, whoever put it there. Gives the server's reply in place of the call's
 * if the archive is missing or the login is not accepted.
 */
export function checkStoredArchive(
  policy: AccessPolicy,
  call: Call,
  scope: Scope,
  send: Send,
): Promise<Reply | undefined> {
  const request = { method: 'GET', path: call.request.path, purpose: 'scope', isVerbatim: true };
  return send(request, async ({ status, headers, body }) => ({
    status,
    challenge: headers['www-authenticate'],
    archive: status === 200 ? await saveBody(body, temporaryFile(call)) : undefined,
  })).then(async ({ status, challenge, archive }) => {
    if (status === 401 || status === 404)
      return { status, headers: challenge ? { 'www-authenticate': challenge } : {}, body: Buffer.alloc(0) };
    if (!archive)
      throw new Refusal(outsideScope(scope, `the zip could not be read from the server (status ${status})`));
    await checkEntries(policy, call, scope, archive);
    return undefined;
  });
}
