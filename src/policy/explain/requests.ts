// Requests as a reviewer writes them: a method and a URL, or a line of JSON.
import { formatAddress, formatHost, parseAddress } from '../../base/address.js';
import { UsageError } from '../../base/errors.js';
import { isObject } from '../../base/json.js';
import { parseQuery } from '../canonical.js';
import type { ProgramRequest } from '../openshell/evaluate.js';

const METHOD = /^[A-Za-z][\w-]*$/;

function splitTarget(target: string): Pick<ProgramRequest, 'path' | 'query'> {
  const at = target.indexOf('?');
  return at < 0 ? { path: target } : { path: target.slice(0, at), query: parseQuery(target.slice(at + 1)) };
}

/** The request that a client would send for this URL. */
export function requestFromUrl(method: string, url: string): ProgramRequest {
  if (!METHOD.test(method))
    throw new UsageError(`"${method}" is not an HTTP method.`, 'Give the method first, then the URL.');
  const [, origin = '', target = ''] = /^((?:\w+:\/\/)?[^/?#]*)([^#]*)/.exec(url.trim()) ?? [];
  if (origin === '')
    throw new UsageError('The URL has no host.', 'Give all of it, as in https://api.example.com/path.');
  const encoded = target.replace(/[^!-~]+/gu, encodeURI);
  return {
    ...parseAddress(origin, 'URL'),
    method: method.toUpperCase(),
    ...splitTarget(encoded.startsWith('/') ? encoded : `/${encoded}`),
  };
}

const isTexts = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((item) => typeof item === 'string');

/** The request of a line, or what is wrong with it. Checked by hand, as a file can hold a million. */
function toRequest(value: unknown): ProgramRequest | string {
  if (!isObject(value)) return 'it is not a JSON object';
  const { host, method, path } = value;
  const port = value.port ?? 443;
  const query = value.query ?? {};
  const binary = value.binary ?? undefined;
  const ancestors = value.ancestors ?? [];
  if (typeof host !== 'string' || typeof method !== 'string' || typeof path !== 'string')
    return '"host", "method" and "path" must be text';
  if (typeof port !== 'number' || !Number.isInteger(port)) return '"port" must be a whole number';
  if ((binary !== undefined && typeof binary !== 'string') || !isTexts(ancestors))
    return '"binary" must be text, and "ancestors" a list of texts';
  if (!isObject(query)) return '"query" must be an object';
  const request: ProgramRequest = {
    host: host.trim(),
    port,
    method: method.trim(),
    binary,
    ancestors,
    ...splitTarget(path),
  };
  for (const [name, given] of Object.entries(query)) {
    const values = [given].flat();
    if (!isTexts(values)) return 'each value of "query" must be a list of texts';
    ((request.query ??= parseQuery(''))[name] ??= []).push(...values);
  }
  return request;
}

/** Reads JSON Lines. Blank lines are passed over. */
export function parseRequests(text: string, fileName: string): ProgramRequest[] {
  return text.split('\n').flatMap((line, index) => {
    if (line.trim() === '') return [];
    let request: ProgramRequest | string = 'it is not valid JSON';
    try {
      request = toRequest(JSON.parse(line));
    } catch {
      // The parser's own message would quote the line, which may hold a token.
    }
    if (typeof request !== 'string') return request;
    throw new UsageError(
      `${fileName}, line ${index + 1}: ${request}.`,
      'Each line is one request: {"host":"api.example.com","method":"GET","path":"/"}',
    );
  });
}

export function formatRequest(request: ProgramRequest): string {
  const pairs = Object.entries(request.query ?? {}).flatMap(([name, values]) =>
    values.map((value): [string, string] => [name, value]),
  );
  const query = new URLSearchParams(pairs).toString();
  const origin =
    request.port === 80 ? `http://${formatHost(request.host)}` : `https://${formatAddress(request)}`;
  return `${request.method} ${origin}${request.path}${query && `?${query}`}`;
}
