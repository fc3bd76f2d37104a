// The states of what the JSON APIs hold.
import { unescape } from 'node:querystring';
import type { Readable } from 'node:stream';
import { unlessThrown } from '../base/errors.js';
import { MIB } from '../base/host/files.js';
import { type JsonObject, isObject } from '../base/json.js';
import { FORMS, type FormName } from '../catalog/undo/forms.js';
import { Lasting, type Remote, UnexpectedStatus } from './model.js';

const MAX_BYTES = 16 * MIB;

/** An empty body counts as an empty object. The error never quotes the text. */
export async function readJson(body: Readable): Promise<JsonObject> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > MAX_BYTES) throw new Error(`a body is larger than ${MAX_BYTES / MIB} MiB`);
    chunks.push(chunk);
  }
  const value = unlessThrown((): unknown =>
    JSON.parse(new TextDecoder().decode(Buffer.concat(chunks)) || '{}'),
  );
  if (isObject(value)) return value;
  throw new Error('a body is no JSON object');
}

/** `null` if there is no such resource. */
export function readAnswer(remote: Remote, url: string): Promise<JsonObject | null> {
  return remote({ method: 'GET', url }, async ({ status, body }) => {
    if (status === 404) return null;
    if (status !== 200) throw new UnexpectedStatus('GET', status);
    return readJson(body);
  });
}

export async function readValue(remote: Remote, url: string, form: FormName): Promise<JsonObject | null> {
  const answer = await readAnswer(remote, url);
  return answer && FORMS[form].stateOf(answer, new URL(url));
}

/** Whether the code version at this address exists. The list is asked, as API clients are often allowed no other read. */
export async function versionExists(remote: Remote, address: string): Promise<boolean> {
  const [, list = '', id = ''] = /^([^?]*)\/([^/?]+)/.exec(address) ?? [];
  const { data, next } = (await readAnswer(remote, list)) ?? {};
  const versions = Array.isArray(data) ? data.filter(isObject) : [];
  if (versions.some((version) => version.id === unescape(id))) return true;
  if (versions.length === 0 || next) throw new Lasting('the list of code versions is not whole');
  return false;
}

/** The same bytes for the same value, in whatever order the server gave its fields. */
export function bytesOf(value: JsonObject): Buffer {
  const sorted = (_: string, inner: unknown): unknown =>
    isObject(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner;
  return Buffer.from(JSON.stringify(value, sorted));
}
