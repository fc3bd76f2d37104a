// Decides a request by the policy, and reads its body where that could change the verdict.
import { METHODS } from 'node:http';
import { formatAddress, sameAddress } from '../../base/address.js';
import { bodyToRead, decide } from '../../policy/decide.js';
import type { AccessPolicy } from '../../policy/model.js';
import { readBody, unreadableBody } from '../bodies.js';
import { parseAuthority } from '../listener/front.js';
import type { Tokens } from '../secrets/tokens.js';
import { type Call, type Outgoing, Refusal, type Stage, refusal } from '../stage.js';

const OVERRIDE_HEADER = /^x[-_](dw[-_])?(http[-_])?method([-_]override)?$/;
const FORM = /x-www-form-urlencoded/i;
const JSON_STRING = /("(?:[^"\\]|\\.)*")(\s*:)?/g;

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

function namesItsHost({ address, secure, headers: { host } }: Outgoing): boolean {
  if (host === undefined || (secure && host === formatAddress(address))) return true;
  const claimed = parseAuthority(host, secure ? 'https' : 'http');
  return claimed !== undefined && sameAddress(claimed, address);
}

/** Refuses what is wrong with a request apart from its method and path. */
function requireWellFormed(policy: AccessPolicy, outgoing: Outgoing): void {
  const { address, secure } = outgoing;
  const name = formatAddress(address);
  if (!namesItsHost(outgoing)) {
    const reason = `the Host header does not name ${name}, where the request is going`;
    throw refusal('Host header', reason, 'Send the request to the host that it names.');
  }
  if (!secure && policy.addresses.some((host) => sameAddress(host, address) && host.kind !== 'extra'))
    throw refusal('TLS', `${name} is reached over TLS only`, 'Use an https:// address.');
  if (outgoing.upgrade && outgoing.body)
    throw refusal('upgrade', 'a request with a body cannot switch protocols');
  // A server may cut the query at a #, and so see another value than was judged.
  if (/[^!-~]|#/.test(outgoing.search))
    throw refusal('request spelling', 'the query holds a character that must be percent-encoded');
}

/** Decides the call by what is known of it now. Its path becomes the canonical one. */
export function judge(policy: AccessPolicy, call: Call): void {
  call.decision = decide(policy, call.request);
  call.request.path = call.outgoing.path = call.decision.path;
  if (call.decision.verdict === 'deny') throw new Refusal(call.decision);
}

export function judgeStage(policy: AccessPolicy, tokens: Tokens): Stage {
  return {
    name: 'judge',
    async handle(call, next) {
      const { request, outgoing } = call;
      const { headers } = outgoing;
      requireWellFormed(policy, outgoing);
      request.overrides = Object.keys(headers).flatMap((name) =>
        OVERRIDE_HEADER.test(name) ? String(headers[name]) : [],
      );
      judge(policy, call);

      const contentType = String(headers['content-type'] ?? '');
      const kind = bodyToRead(policy, request, contentType);
      // The form of a token request is read too, so that its placeholders can be replaced.
      if (!kind && !(FORM.test(contentType) && tokens.isGrant(outgoing))) return next();
      const body = await readBody(call);
      if (kind === 'operation') request.operation = operationIn(body);
      const found = kind === 'form' ? await overridesIn(body, contentType) : [];
      if (!found) throw unreadableBody('it is not a well-formed form in UTF-8');
      // WebDAV's own `method=UNZIP` is no override.
      const isOverride = (name: string): boolean =>
        call.decision.service === 'OCAPI' || METHODS.includes(name.trim().toUpperCase());
      request.overrides.push(...found.filter(isOverride));
      judge(policy, call);
      return next();
    },
  };
}
