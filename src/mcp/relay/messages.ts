// JSON-RPC as MCP frames it. Nothing here keeps state.
import { unlessThrown } from '../../base/errors.js';
import { type JsonObject, isObject } from '../../base/json.js';

export type Id = string | number;

export const CODES = { parse: -32700, request: -32600, params: -32602, internal: -32603 } as const;

const VERSION_KEY = 'io.modelcontextprotocol/protocolVersion';

export function isId(value: unknown): value is Id {
  return typeof value === 'string' || Number.isSafeInteger(value);
}

/** Gives `undefined` for what is not JSON. */
export function parseLine(line: string): unknown {
  return unlessThrown((): unknown => JSON.parse(line));
}

/** A request, a notification or a response. */
export function isMessage(value: unknown): value is JsonObject {
  if (!isObject(value) || value.jsonrpc !== '2.0') return false;
  return 'method' in value ? typeof value.method === 'string' : 'result' in value || 'error' in value;
}

/**
 * A server that prints without a line break puts that text in front of its next answer. Gives the two parts.
 * Only an answer counts: a log line such as `Received: {…}` must not pass for a request of the server's.
 */
export function splitStray(line: string): [stray: string, answer: string] | undefined {
  const isAnswer = (value: unknown): boolean => isMessage(value) && !('method' in value);
  const starts = [...line.slice(0, 65_536).matchAll(/(?!^)\{\s*"(?:jsonrpc|id|result|error)"/g)];
  const start = starts.slice(0, 10).find(({ index }) => isAnswer(parseLine(line.slice(index))))?.index;
  return start === undefined ? undefined : [line.slice(0, start), line.slice(start)];
}

export function paramsOf(message: JsonObject): JsonObject {
  return isObject(message.params) ? message.params : {};
}

function countKeys(json: string): number {
  let keys = 0;
  let quoted = false;
  for (let index = 0; index < json.length; index++) {
    const char = json[index];
    if (char === '\\') index++;
    else if (char === '"') quoted = !quoted;
    else if (char === ':' && !quoted) keys++;
  }
  return keys;
}

/** Whether JSON text repeats a key within one object. `rewritten` is the text parsed and written again. */
export function repeatsKey(json: string, rewritten: string): boolean {
  return json !== rewritten && countKeys(json) !== countKeys(rewritten);
}

/**
 * The line to forward for a message that was checked. It is the client's own, which keeps large numbers exact,
 * unless a server could read something else into it: the other of two equal keys, or a line break at CR.
 */
export function faithfulLine(line: string, message: JsonObject): string {
  const rewritten = JSON.stringify(message);
  if (rewritten === line) return line;
  return repeatsKey(line, rewritten) ? rewritten : line.replaceAll('\r', ' ');
}

const fold = (key: string): string => key.toLowerCase().toUpperCase();

/** Some parsers, Go's among them, take `Name` for `name`. Such a key would carry a value that we did not check. */
export function lookalikeKey(object: unknown, checked: readonly string[]): string | undefined {
  return Object.keys(isObject(object) ? object : {}).find(
    (key) => !checked.includes(key) && checked.some((name) => fold(name) === fold(key)),
  );
}

/** The `_meta` that every request carries since protocol 2026-07-28, and none before. */
export function envelopeOf(request: JsonObject): JsonObject | undefined {
  const meta = paramsOf(request)._meta;
  if (!isObject(meta) || !(VERSION_KEY in meta)) return undefined;
  return Object.fromEntries(
    Object.entries(meta).filter(([key]) => key.startsWith('io.modelcontextprotocol/')),
  );
}

export function errorReply(id: unknown, code: number, message: string): string {
  return JSON.stringify({ jsonrpc: '2.0', id: isId(id) ? id : null, error: { code, message } });
}

/** A tool's failure, which clients show to the model. */
export function toolErrorReply(request: JsonObject, text: string): string {
  const resultType = envelopeOf(request) && 'complete';
  const result = { resultType, content: [{ type: 'text', text }], isError: true };
  return JSON.stringify({ jsonrpc: '2.0', id: request.id, result });
}

/** A tool's failure with a line of ours after the server's own. */
export function withNote(response: JsonObject, text: string): string | undefined {
  const { result } = response;
  if (!isObject(result) || !Array.isArray(result.content)) return undefined;
  const content = [...(result.content as unknown[]), { type: 'text', text }];
  return JSON.stringify({ ...response, result: { ...result, content } });
}

/** What went wrong according to the response to a tool call, if anything did. */
export function failureIn({ error, result }: JsonObject): string | undefined {
  if (isObject(error)) return String(error.message);
  if (!isObject(result) || result.isError !== true) return undefined;
  const first: unknown = Array.isArray(result.content) ? result.content[0] : undefined;
  return isObject(first) && typeof first.text === 'string' ? first.text : 'the tool reported an error';
}
