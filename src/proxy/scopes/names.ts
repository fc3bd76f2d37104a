// The names that an API request holds in its body, or hides behind an id.
import { unlessThrown } from '../../base/errors.js';
import { isObject } from '../../base/json.js';
import type { Inspection } from '../../catalog/b2c/scopes.js';
import { type Scope, isInScope, outsideScope } from '../../policy/limits/scopes.js';
import { readBody, readCapped } from '../bodies.js';
import { type Call, Refusal, type Send } from '../stage.js';

const parsed = (body: Buffer | undefined): unknown =>
  unlessThrown((): unknown => JSON.parse(new TextDecoder().decode(body)));

/** The body is written anew, so that the server cannot read a repeated key or another format in its own way. */
export async function checkField(
  call: Call,
  scope: Scope,
  { key, after, isRequired }: Inspection & { read: 'field' },
): Promise<void> {
  const bytes = await readBody(call);
  const document = bytes.length > 0 ? parsed(bytes) : {};
  if (!isObject(document)) throw new Refusal(outsideScope(scope, "this request's body is no JSON object"));
  const values = Object.keys(document).flatMap((name) =>
    name.toLowerCase() === key ? [document[name]] : [],
  );
  if (isRequired && !(key in document))
    throw new Refusal(outsideScope(scope, `this request names no ${key}`));
  const prefix = after?.exec(call.request.path)?.[0] ?? '';
  for (const value of values) {
    if (typeof value !== 'string' || !isInScope(scope, prefix + value))
      throw new Refusal(
        outsideScope(scope, `the ${key} ${JSON.stringify(value)} in this request lies outside them`),
      );
  }
  if (bytes.length === 0) return;
  call.outgoing.body = Buffer.from(JSON.stringify(document));
  call.outgoing.headers['content-type'] = 'application/json';
}

/** Asks the server which sandbox the id in the path stands for. */
export async function checkSandbox(call: Call, scope: Scope, send: Send): Promise<void> {
  const [path = ''] = /^.*?\/sandboxes\/[^/]*/i.exec(call.request.path) ?? [];
  const { status, document } = await send({ method: 'GET', path, purpose: 'scope' }, async (reply) => ({
    status: reply.status,
    document: parsed(await readCapped(reply.body)),
  }));
  const { realm, instance } =
    status === 200 && isObject(document) && isObject(document.data) ? document.data : {};
  if (typeof realm !== 'string' || typeof instance !== 'string')
    throw new Refusal(outsideScope(scope, `the server did not say which sandbox this is (status ${status})`));
  if (!isInScope(scope, `${realm}-${instance}`))
    throw new Refusal(outsideScope(scope, `this is the sandbox ${realm}-${instance}`));
}
