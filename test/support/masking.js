import { readFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { maskedChunks, openDocument } from '../../src/masking/document.js';
import { createMasker, newJob } from '../../src/masking/masker.js';
import { memoize } from '../../src/base/memoize.js';
import { decide } from '../../src/policy/decide.js';
import { streamOf } from '../../src/proxy/bodies.js';
import { newCall } from '../../src/proxy/pipeline.js';
import { maskStage } from '../../src/proxy/stages/mask/stage.js';
import { jsonLines } from './audit.js';
import { INSTANCE, SCAPI, sandboxPolicy, toRequest } from './policies.js';

export const KEY = Buffer.alloc(32, 7);

/** Made-up, model-labelled responses. `personal` strings must vanish from `body`, and `keep` strings survive. */
export const SAMPLES = jsonLines(
  readFileSync(new URL('../conformance/data/customer-data.jsonl', import.meta.url), 'utf8').trim(),
);

/** Masks a document that arrives in these pieces. */
export async function maskPieces(pieces, { kind = 'file', name = '', scope, team, key = KEY } = {}) {
  const job = newJob(createMasker(key, team), kind === 'api' ? name : '', scope);
  return buffer(maskedChunks(await openDocument(pieces, { kind, name }, job), job));
}

export async function mask(document, options) {
  const text = typeof document === 'string' ? document : JSON.stringify(document);
  return (await maskPieces([Buffer.from(text)], options)).toString();
}

/** For a text in which «this» is personal and ‹this› may go either way: the text, and what masking must leave of it. */
export function marked(text) {
  const literal = (part) => part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const parts = text.split(/(«[^»]*»|‹[^›]*›)/);
  const shapeOf = (part) => (part[0] === '«' ? '(?:~[\\w~@.-]*|0001-\\d\\d-\\d\\d|-99900\\d{4})' : '.*?');
  const shape = parts.map((part, index) => (index % 2 === 0 ? literal(part) : shapeOf(part))).join('');
  return { plain: text.replace(/[«»‹›]/g, ''), masked: new RegExp(`^${shape}$`, 's') };
}

const HOSTS = {
  'account-manager': 'account.demandware.com',
  mrt: 'cloud.mobify.com',
  sandboxes: 'admin.dx.commercecloud.salesforce.com',
  scapi: SCAPI,
  slas: SCAPI,
};

export const hostOf = (service) => HOSTS[service] ?? INSTANCE;

export const withCustomerData = memoize((mode) =>
  sandboxPolicy({ customerData: { mode, fields: { mask: [], keep: [] } } }),
);

const stageOf = memoize((policy) => maskStage(policy, createMasker(KEY), () => undefined));

/** Passes a request, as `GET host/path`, through the mask stage to `server`, which gets it and gives the reply. */
export async function throughStage(line, server, { headers = {}, body, search = '' } = {}) {
  const { policy } = withCustomerData('mask');
  const { host, port, method, path } = toRequest(line);
  const sent = { ...headers, ...(body && { 'content-length': Buffer.byteLength(body) }) };
  const outgoing = { address: { host, port }, secure: true, method, path, search, headers: sent };
  const call = newCall({ ...outgoing, body: body && Buffer.from(body) }, { askForBody() {} });
  call.decision = decide(policy, call.request);
  try {
    const reply = await stageOf(policy).handle(call, async () => server(call.outgoing));
    return { ...reply, body: await buffer(streamOf(reply.body)) };
  } finally {
    for (const cleanUp of call.cleanUps) await cleanUp();
  }
}

export async function maskedByStage(line, body, { contentType = 'application/json', status = 200 } = {}) {
  const reply = { status, headers: { 'content-type': contentType }, body: Buffer.from(body) };
  return (await throughStage(line, () => reply)).body.toString();
}

/** How a web server answers for a file, with or without a range. */
export function fileReply(file, range) {
  const [, first, last] = /^bytes=(\d*)-(\d*)$/.exec(range) ?? [];
  if (first === undefined) return { status: 200, headers: { 'content-length': file.length }, body: file };
  const start = first ? Number(first) : Math.max(0, file.length - Number(last));
  const body = file.subarray(start, first && last ? Number(last) + 1 : undefined);
  if (body.length === 0) return { status: 416, headers: { 'content-range': `bytes */${file.length}` }, body };
  const headers = { 'content-range': `bytes ${start}-${start + body.length - 1}/${file.length}` };
  return { status: 206, headers: { ...headers, 'content-length': body.length }, body };
}
