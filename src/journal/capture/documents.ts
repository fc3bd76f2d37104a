// What a write to a JSON API replaces. The catalogue says where to read it.
import { createReadStream } from 'node:fs';
import { type JsonObject, isObject } from '../../base/json.js';
import { FORMS, changedFields } from '../../catalog/undo/forms.js';
import { treeStates } from '../dav/reader.js';
import { versionUrl } from '../dav/urls.js';
import { describeDocument } from '../describe.js';
import { bytesOf, readJson, readValue, versionExists } from '../documents.js';
import { FOLDER, type Facts, type Item, type State, keyOf } from '../model.js';
import type { Capture, CaptureParts, Captured, WriteRequest } from './capture.js';
import { gone, itemsOf } from './states.js';
import {
  type JsonWrite,
  type Subject,
  type Value,
  decoded,
  nameOf,
  readUrl,
  subjectsOf,
} from './subjects.js';

interface Move extends Subject {
  before: Value;
  after: Value;
}

const STARS = /^\*{4,}$/;
const isStars = (value: unknown): boolean => typeof value === 'string' && STARS.test(value);

function setsPassword(json: unknown): boolean {
  return (
    isObject(json) &&
    Object.entries(json).some(([name, value]) => /^(password|secret)$/.test(name) || setsPassword(value))
  );
}

/** Why the state before cannot be written back. */
function obstacle({ url, document, before, after }: Move, method: string): string | undefined {
  const { form, takes } = document;
  if (form === 'variable' && before) return 'Managed Runtime shows only the last characters of a variable';
  if (form === 'document' && !(method === 'DELETE' ? before : after))
    return 'its read finds nothing at that address';
  if (before && changedFields(before, after ?? {}).some((name) => isStars(before[name])))
    return 'the server shows the earlier value only as stars';
  const ways = FORMS[form].restore({
    url: new URL(url),
    current: after,
    target: before,
    takes,
    wasPatched: false,
  });
  if (ways.length > 0) return undefined;
  return before ? 'the API cannot make it again' : 'there was none before, and the API cannot take it away';
}

async function factsOf(moves: Move[], method: string, { keep }: CaptureParts): Promise<Facts> {
  const stateOf = async (value: Value): Promise<State> => value && keep(bytesOf(value));
  const items: Item[] = [];
  for (const { url, document, before, after } of moves.filter((move) => !obstacle(move, method)))
    items.push({ url, document, before: await stateOf(before), after: await stateOf(after) });
  return {
    items: items.filter(({ before, after }) => before !== after),
    what:
      moves.map(({ document, before, after }) => describeDocument(document, before, after)).join('; ') ||
      undefined,
    reason: moves.map((move) => obstacle(move, method)).find(Boolean),
  };
}

/** Merchants name their preferences, so only the server can tell which hold a password. */
async function passwordFields(
  { url }: Subject,
  maskQuery: string,
  { remote }: CaptureParts,
): Promise<string[]> {
  const masked = await readValue(remote, `${url}${url.includes('?') ? '&' : '?'}${maskQuery}`, 'document');
  return Object.entries(masked ?? {}).flatMap(([name, value]) =>
    /"\*{4,}"/.test(JSON.stringify(value)) ? name : [],
  );
}

async function readDocuments(write: JsonWrite, parts: CaptureParts): Promise<Captured> {
  const { method, json, reversal } = write;
  const read = async (subject: Subject): Promise<Value> => {
    const { url, document } = subject;
    if (reversal.maskQuery)
      document.passwords = [
        ...new Set([
          ...(document.passwords ?? []),
          ...(await passwordFields(subject, reversal.maskQuery, parts)),
        ]),
      ];
    return readValue(parts.remote, url, document.form);
  };
  const moves: Move[] = [];
  for (const subject of subjectsOf(write)) {
    const before = await read(subject);
    moves.push({ ...subject, before, after: subject.expected(before) });
  }
  const replacesPassword = setsPassword(json) && moves.some(({ before }) => before && !setsPassword(before));
  return {
    ...(await factsOf(moves, method, parts)),
    loses: replacesPassword ? 'the earlier password' : reversal.loses?.[method],
    async settle(reply) {
      for (const move of moves) {
        // A deployment takes minutes, and its answer already names the bundle.
        const bundle =
          move.document.form === 'deployment' ? (json.bundle_id ?? (await reply()).bundle_id) : undefined;
        move.after = bundle === undefined ? await read(move) : { bundle_id: bundle };
      }
      return factsOf(moves, method, parts);
    },
  };
}

/** A POST to a collection, whose answer says what it made. */
function readCreation(write: JsonWrite, idField: string, parts: CaptureParts): Captured {
  return {
    isOpen: true,
    async settle(reply) {
      const id = (await reply())[idField];
      if (typeof id !== 'string') return { reason: 'its answer does not say what it made' };
      const segment = encodeURIComponent(id);
      const url = readUrl(write.url, `${write.url.pathname.replace(/\/$/, '')}/${segment}`);
      const name = nameOf({ ...write, segments: [...write.segments, segment] });
      const after = await readValue(parts.remote, url, 'document');
      const document = { form: 'document' as const, name, takes: ['DELETE'] };
      const made = { url, document, expected: () => after, before: null, after };
      return { ...(await factsOf([made], write.method, parts)), isOpen: false };
    },
  };
}

/** To make or delete a code version is to make or delete its folder. */
async function readVersion(
  { method, url }: JsonWrite,
  folder: string,
  parts: CaptureParts,
): Promise<Captured> {
  const api = readUrl(url);
  const exists = await versionExists(parts.remote, api);
  if (method === 'PUT') return { items: exists ? [] : [{ url: folder, api, before: null, after: FOLDER }] };
  const files = await treeStates(parts, folder);
  files.delete(folder);
  return {
    items: exists ? [{ url: folder, api, before: FOLDER, after: null }, ...itemsOf(files, gone(files))] : [],
  };
}

export async function documentCapture(
  request: WriteRequest,
  found: Omit<JsonWrite, 'json'>,
  webdavOrigin: string,
): Promise<Capture> {
  const { reversal, method, url, segments } = found;
  // The body of a push is a whole bundle.
  const isPush = reversal.form === 'deployment' && !/\/deploy\/?$/.test(url.pathname);
  const json: JsonObject = isPush ? {} : await readJson(createReadStream((await request.body()).file));
  const write = { ...found, json };
  const facts = {
    url: readUrl(url),
    what: `${{ DELETE: 'deleted', POST: 'created' }[method] ?? 'changed'} ${nameOf(write)}`,
  };
  const { idField } = reversal;
  if (idField)
    return { facts, touches: [], read: (parts) => Promise.resolve(readCreation(write, idField, parts)) };

  const [version = ''] = reversal.form === 'code-version' ? decoded(segments) : [];
  const folder = versionUrl(webdavOrigin, version);
  if (version && method !== 'PATCH') {
    if (method === 'PUT') facts.what = `created code version ${version}`;
    return { facts, touches: [folder], read: (parts) => readVersion(write, folder, parts) };
  }
  if (version && typeof json.id === 'string' && json.id !== version) {
    const what = `renamed code version ${version} to ${json.id}`;
    return {
      facts: { ...facts, what, reason: 'a code version must be renamed back by hand' },
      touches: [folder],
    };
  }
  const subjects = subjectsOf(write);
  const outlines = subjects.map((subject) =>
    describeDocument(subject.document, undefined, subject.expected({})),
  );
  return {
    facts: { ...facts, what: outlines.join('; ') || facts.what },
    touches: subjects.map((subject) => keyOf(subject).replace(/[?#].*/, '')),
    read: (parts) => readDocuments(write, parts),
  };
}
