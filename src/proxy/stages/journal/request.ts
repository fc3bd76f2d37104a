// A call as the journal wants to know it.
import { Readable, Transform } from 'node:stream';
import { formatAddress } from '../../../base/address.js';
import { unlessThrown } from '../../../base/errors.js';
import type { WriteRequest } from '../../../journal/capture/capture.js';
import { valuesOf } from '../../../policy/canonical.js';
import { readCapped, spoolBody } from '../../bodies.js';
import type { Call, Spooled } from '../../stage.js';
import { overridesIn } from '../judge.js';

/** Only a POST to OCAPI or WebDAV is known to become the method that it names. */
async function methodOf(
  { request, outgoing, decision }: Call,
  body: () => Promise<Spooled>,
): Promise<string | undefined> {
  const contentType = String(outgoing.headers['content-type']);
  const isForm = request.method === 'POST' && /x-www-form-urlencoded/i.test(contentType);
  const canBecome = request.method === 'POST' && ['OCAPI', 'WebDAV'].includes(decision.service ?? '');
  const form = isForm && canBecome ? await readCapped(await body()) : Buffer.alloc(0);
  const inForm = form && (form.length > 0 ? await overridesIn(form, contentType) : []);
  if (!inForm) return undefined;
  const inRequest = [...valuesOf(request.query, 'method'), ...inForm];
  const [named, ...others] = new Set(
    [...inRequest, ...(request.overrides ?? [])].map((name) => name.trim().toUpperCase()),
  );
  if (named === undefined) return request.method;
  return canBecome && others.length === 0 && (decision.service === 'OCAPI' || inRequest.length > 0)
    ? named
    : undefined;
}

/** A sealed token's claims stay readable. */
function scopesOf(authorization = ''): string[] | undefined {
  const claims = Buffer.from(authorization.split('.')[1] ?? '', 'base64url').toString();
  const scope = unlessThrown(() => (JSON.parse(claims) as { scope?: unknown }).scope);
  return scope === undefined
    ? undefined
    : [scope].flat().flatMap((each) => (typeof each === 'string' ? each.split(' ') : []));
}

/** Call `startWatching` just before the call goes on: a body that is being watched cannot be thrown away. */
export async function writeRequestOf(call: Call): Promise<WriteRequest & { startWatching: () => void }> {
  const { request, outgoing, decision } = call;
  const { destination, depth, authorization } = outgoing.headers as Partial<Record<string, string>>;
  let spooled: Promise<Spooled> | undefined;
  const body = (): Promise<Spooled> => (spooled ??= spoolBody(call));
  const size = Number(outgoing.headers['content-length']);
  let see: ((chunk: Buffer) => void) | undefined;
  function startWatching(): void {
    const source = outgoing.body;
    if (!see || !(source instanceof Readable)) return;
    const watched = new Transform({
      transform(chunk: Buffer, _, done) {
        see?.(chunk);
        done(null, chunk);
      },
    });
    outgoing.body = source
      .on('error', (error) => watched.destroy(error))
      .pipe(watched.on('error', () => undefined));
    call.cleanUps.push(() => source.unpipe(watched).resume());
  }
  return {
    startWatching,
    stream:
      outgoing.body instanceof Readable && size > 0
        ? { size, watch: (watcher) => (see = watcher) }
        : undefined,
    service: decision.service ?? formatAddress(request),
    method: await methodOf(call, body),
    sentAs: request.method,
    url: new URL(`https://${formatAddress(request)}${outgoing.path}${outgoing.search}`),
    headers: { destination, depth },
    // Only SCAPI goes by a token's scopes.
    scopes: decision.service === 'SCAPI and SLAS' ? scopesOf(authorization) : undefined,
    body,
    received: async () => spooled,
  };
}
