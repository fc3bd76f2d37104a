// From a request as it arrived to a decision, and to the request that may then leave.
import { METHODS } from 'node:http';
import { formatAddress, sameAddress } from '../../base/address.js';
import { MIB } from '../../base/host/files.js';
import { parseQuery } from '../../policy/canonical.js';
import { bodyToRead, decide } from '../../policy/decide.js';
import type { AccessPolicy, Decision, Request } from '../../policy/model.js';
import type { Tokens } from '../secrets/tokens.js';
import { MAX_BODY_BYTES, askForBody, hasBody, readCapped } from '../bodies.js';
import { forwardedHeaders, parseAuthority } from '../listener/front.js';
import type { Exchange, Route } from '../listener/terminating-proxy.js';
import type { Outgoing } from '../upstream.js';

const OVERRIDE_HEADER = /^x[-_](dw[-_])?(http[-_])?method([-_]override)?$/;
const FORM = /x-www-form-urlencoded/i;
const JSON_STRING = /("(?:[^"\\]|\\.)*")(\s*:)?/g;

export interface Judged {
  request: Request & { scheme: 'http' | 'https' };
  decision: Decision;
  outgoing: Outgoing;
}

export function refusal(request: Request, rule: string, reason: string, remedy?: string): Decision {
  return { verdict: 'deny', rule, reason, path: request.path, remedy: remedy ? { text: remedy } : undefined };
}

/** The `operation` of a JSON body. What a server could read in another way counts as no known operation. */
export function operationIn(body: Buffer): string {
  try {
    const text = body.toString();
    const { operation } = JSON.parse(text) as { operation?: unknown };
    const keys = [...text.matchAll(JSON_STRING)].flatMap(([, key = '', colon]) =>
      colon ? [JSON.parse(key) as string] : [],
    );
    const isSingle = keys.filter((key) => key.toLowerCase() === 'operation').length === 1;
    return isSingle && typeof operation === 'string' ? operation : '';
  } catch {
    return '';
  }
}

/** The values of a form's `method` field, or `undefined` if the form cannot be read with certainty. */
export async function overridesIn(body: Buffer, contentType: string): Promise<string[] | undefined> {
  if (/charset\s*=\s*"?(?![\s"]|utf-?8|iso-8859-1|us-ascii)/i.test(contentType)) return undefined;
  const fields = /multipart\//i.test(contentType)
    ? await new Response(body, { headers: { 'content-type': contentType } }).formData().catch(() => undefined)
    : new URLSearchParams(body.toString().replaceAll(';', '&'));
  return fields?.getAll('method').map((value) => (typeof value === 'string' ? value : 'DELETE'));
}

function names(hostHeader: string, { address, secure }: Route): boolean {
  if (secure && hostHeader === formatAddress(address)) return true;
  const claimed = parseAuthority(hostHeader, secure ? 'https' : 'http');
  return claimed !== undefined && sameAddress(claimed, address);
}

/** What is wrong with a request apart from its method and path. */
function flawOf(policy: AccessPolicy, exchange: Exchange, request: Request): Decision | undefined {
  const { address, secure } = exchange.route;
  const name = formatAddress(address);
  const hosts = exchange.request.headersDistinct.host ?? [];
  if (hosts.length > 1 || !hosts.every((host) => names(host, exchange.route))) {
    return refusal(
      request,
      'Host header',
      `the Host header does not name ${name}, where the request is going`,
      'Send the request to the host that it names.',
    );
  }
  if (!secure && policy.addresses.some((host) => sameAddress(host, address) && host.kind !== 'extra')) {
    return refusal(request, 'TLS', `${name} is reached over TLS only`, 'Use an https:// address.');
  }
  if (exchange.upgrade && hasBody(exchange))
    return refusal(request, 'upgrade', 'a request with a body cannot switch protocols');
  // A server may cut the query at a #, and so see another value than was judged.
  if (/[^!-~]|#/.test(exchange.route.target.slice(request.path.length))) {
    return refusal(request, 'request spelling', 'the query holds a character that must be percent-encoded');
  }
  return undefined;
}

export async function judge(policy: AccessPolicy, tokens: Tokens, exchange: Exchange): Promise<Judged> {
  const { address, secure, target } = exchange.route;
  const { method = '', headers, headersDistinct } = exchange.request;
  const [path = ''] = target.split('?', 1);
  const search = target.slice(path.length);
  const overrides = Object.keys(headers).flatMap((name) =>
    OVERRIDE_HEADER.test(name) ? (headersDistinct[name] ?? []) : [],
  );
  const request: Judged['request'] = {
    ...address,
    scheme: secure ? 'https' : 'http',
    method,
    path,
    query: parseQuery(search),
    overrides,
  };
  const body = hasBody(exchange) ? exchange.request : undefined;
  const outgoing: Outgoing = {
    address,
    secure,
    method,
    path,
    search,
    headers: forwardedHeaders(exchange.request),
    body,
  };
  const judged = (decision: Decision): Judged => ({
    request: { ...request, path: decision.path },
    decision,
    outgoing: { ...outgoing, path: decision.path },
  });

  const first = flawOf(policy, exchange, request) ?? decide(policy, request);
  if (first.verdict === 'deny') return judged(first);
  const contentType = headers['content-type'] ?? '';
  const kind = bodyToRead(policy, request, contentType);
  const isForm = body !== undefined && FORM.test(contentType);
  const isGrant = isForm && tokens.isGrant({ address, secure, path: first.path });
  if (!kind && !isGrant) return judged(first);

  const unreadable = (why: string): Judged =>
    judged(
      refusal(
        { ...request, path: first.path },
        'body inspection',
        `this request's body must be read, but ${why}`,
      ),
    );
  const tooLarge = `it is larger than the limit of ${MAX_BODY_BYTES / MIB} MiB`;
  if (Number(headers['content-length']) > MAX_BODY_BYTES) return unreadable(tooLarge);
  if ((headers['content-encoding'] ?? 'identity') !== 'identity') return unreadable('it is compressed');
  askForBody(exchange);
  const bytes = body ? await readCapped(body) : Buffer.alloc(0);
  if (!bytes) return unreadable(tooLarge);
  outgoing.body = bytes;
  if (kind === 'operation') request.operation = operationIn(bytes);
  const found = kind === 'form' ? await overridesIn(bytes, contentType) : [];
  if (!found) return unreadable('it is not a well-formed form in UTF-8');
  // WebDAV's own `method=UNZIP` is no override.
  const named =
    first.service === 'OCAPI' ? found : found.filter((name) => METHODS.includes(name.trim().toUpperCase()));
  request.overrides = [...overrides, ...named];
  return judged(decide(policy, request));
}
