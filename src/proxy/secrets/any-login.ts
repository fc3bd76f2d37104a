// For a service whose way of signing in we do not know. The placeholder is replaced wherever a login can stand,
// and nowhere else: a service may store or publish the value of any other header or parameter.
import type { Outgoing } from '../stage.js';

const LOGIN_NAME = /auth|token|key|secret|passw|credential|cookie|^appid$/i;
/** These are named like a login, but a service hands them back or shows them to others. */
const ECHOED_NAME = /idempotency|keyword|author(?!iz)/i;

const isLogin = (name: string): boolean => LOGIN_NAME.test(name) && !ECHOED_NAME.test(name);

/** Gives whether the request now holds the secret. `learn` hears of each new spelling of it. */
export function putInAnyLogin(
  outgoing: Outgoing,
  { placeholder, secret }: { placeholder: string; secret: string },
  learn: (spelling: string) => void,
): boolean {
  const { headers, search } = outgoing;
  let isPut = false;
  for (const [name, value] of Object.entries(headers)) {
    if (typeof value !== 'string' || !isLogin(name)) continue;
    const basic = Buffer.from(/^basic +(\S+)$/i.exec(value)?.[1] ?? '', 'base64').toString();
    if (basic.includes(placeholder)) {
      const encoded = Buffer.from(basic.replaceAll(placeholder, () => secret)).toString('base64');
      learn(encoded);
      headers[name] = `Basic ${encoded}`;
    } else headers[name] = value.replaceAll(placeholder, () => secret);
    isPut ||= headers[name] !== value;
  }
  outgoing.search = search.replace(/(?<=^|[?&])([^?&=]+)=([^&]*)/g, (pair, name: string, value: string) =>
    value === placeholder && isLogin(name) ? `${name}=${encodeURIComponent(secret)}` : pair,
  );
  return isPut || outgoing.search !== search;
}
