// How an entry's `action` names a request (`GET https://host/path`) or a connection (`CONNECT host:443`).
import { type Address, formatHost } from '../base/address.js';
import { REDACTED, redactAll } from '../base/redaction.js';
import { truncate } from '../base/text.js';

/** A request or, without a method, a connection. */
export interface Target extends Address {
  method?: string;
  path?: string;
  /** The default is `https`. */
  scheme?: 'http' | 'https';
}

const MAX_TEXT = 2048;
const TOKENS = /eyJ[\w-]{8,}\.[\w.-]{8,}|(?<=;(?:jsessionid|sid)=)[^/;\s]+/gi;

/** Text as an entry may hold it: without the given secrets or anything shaped like a token, and not too long. */
export function scrub(text: string, secrets: readonly string[] = []): string {
  const clean = redactAll(text, secrets)
    .slice(0, MAX_TEXT + 1)
    .replace(TOKENS, REDACTED);
  return truncate(clean, MAX_TEXT);
}

export function formatTarget({ host, port, method, path = '', scheme = 'https' }: Target): string {
  const name = formatHost(host);
  if (method === undefined || method === 'CONNECT') return `CONNECT ${name}:${port}`;
  const authority = port === (scheme === 'http' ? 80 : 443) ? name : `${name}:${port}`;
  // A malformed request can have a whole URL, with a password, in place of its path.
  const bare = path.replace(/[?#].*/s, '').replace(/^\w+:\/\/[^/]*/, '');
  return `${method} ${scheme}://${authority}${bare === '' || bare.startsWith('/') ? '' : '/'}${bare}`;
}

const ACTION = /^(?:CONNECT |(\S+) (https?):\/\/)(\[[^\]]*\]|[^/:\s]+)(?::(\d+))?(\/.*)?$/s;

/** Gives `undefined` for an action of another kind, such as a tool call. */
export function parseTarget(action: string): Target | undefined {
  const [, method, scheme, name, digits, path = '/'] = ACTION.exec(action) ?? [];
  if (name === undefined) return undefined;
  const host = name.startsWith('[') ? name.slice(1, -1) : name;
  const port = Number(digits ?? (scheme === 'http' ? 80 : 443));
  return method ? { host, port, method, path } : { host, port };
}
