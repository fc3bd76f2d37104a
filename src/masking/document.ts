// Tells the format of a document from its first bytes, since a name or a content type can be wrong, and masks it.
import { Readable, type Transform } from 'node:stream';
import { createGunzip, createGzip } from 'node:zlib';
import { SHOP_NAMESPACE } from '../catalog/customer-data/files.js';
import { codeOf } from '../base/errors.js';
import { type Chunks, type Job, Unmaskable } from './job.js';
import { maskLog } from './log.js';
import { personalDelimiter } from './records/columns.js';
import { maskCsv } from './records/csv.js';
import { maskJson } from './records/json.js';
import { maskXml, rootOf } from './records/xml.js';

const HEAD_BYTES = 8192;
const BOM = '\xef\xbb\xbf';
const IMAGE = /^(\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP)/s;

/** What is known of a document from where it comes. */
export interface Origin {
  /** An API answers in JSON or XML, and a log is text. A file can be anything. */
  kind: 'api' | 'log' | 'file';
  /** The name of the file, or the path of the request. */
  name: string;
}

/** `public` is a document that holds nobody's data, such as a catalog or an image. */
export type Format = 'json' | 'xml' | 'csv' | 'text' | 'gzip' | 'zip' | 'public' | 'binary';

export interface Document {
  format: Format;
  head: string;
  origin: Origin;
  chunks: Chunks;
}

function formatOf(head: string, { kind, name }: Origin, job: Job): Format {
  if (head.startsWith('\x1f\x8b')) return 'gzip';
  if (/^PK[^ -~]{2}/.test(head)) return 'zip';
  if (IMAGE.test(head) || head === '') return 'public';
  // A log can quote any byte, but UTF-16 and binary formats have a zero at once.
  if ((kind === 'log' ? head.slice(0, 16) : head).includes('\0') || /^(%PDF-|-----BEGIN PGP)/.test(head))
    return 'binary';
  const isTable = /\.[ct]sv$/i.test(name);
  if (kind === 'log' && !/\.(xml|json|[ct]sv)$/i.test(name)) return 'text';
  const text = head.replace(BOM, '').trimStart();
  if (text.startsWith('<')) {
    const root = rootOf(text);
    if (/^html$/i.test(root?.name ?? '')) return kind === 'api' ? 'json' : 'text';
    return SHOP_NAMESPACE.test(root?.namespace ?? '') ? 'public' : 'xml';
  }
  if (/^(\{|\[\s*([[\]{"]|$))/.test(text) || kind === 'api' || /\.json$/i.test(name)) return 'json';
  return isTable || personalDelimiter(text, job.fields) ? 'csv' : 'text';
}

/** Reads the first bytes. The document's chunks give them again. */
export async function openDocument(chunks: Chunks, origin: Origin, job: Job): Promise<Document> {
  const rest = Symbol.asyncIterator in chunks ? chunks[Symbol.asyncIterator]() : chunks[Symbol.iterator]();
  const first: Buffer[] = [];
  for (let size = 0; size < HEAD_BYTES;) {
    const next = await rest.next();
    if (next.done) break;
    first.push(next.value);
    size += next.value.length;
  }
  const start = first.length === 1 && first[0] ? first[0] : Buffer.concat(first);
  async function* all(): AsyncGenerator<Buffer> {
    try {
      yield start;
      for (let next = await rest.next(); !next.done; next = await rest.next()) yield next.value;
    } finally {
      await rest.return?.();
    }
  }
  const head = start.toString('latin1', 0, HEAD_BYTES);
  return { format: formatOf(head, origin, job), head, origin, chunks: all() };
}

async function* through(chunks: Chunks, transform: Transform): AsyncGenerator<Buffer> {
  const source = Readable.from(chunks, { objectMode: false }).on('error', (error) =>
    transform.destroy(error),
  );
  try {
    yield* source.pipe(transform) as AsyncIterable<Buffer>;
  } catch (error) {
    throw codeOf(error)?.startsWith('Z_') ? new Unmaskable('it is not valid gzip') : error;
  } finally {
    source.destroy();
  }
}

/** The document inside a gzipped one. */
export async function gunzipped({ chunks, origin }: Document, job: Job): Promise<Document> {
  const name = origin.name.replace(/\.gz$/i, '');
  const inner = await openDocument(
    through(chunks, createGunzip({ chunkSize: 65_536 })),
    { ...origin, name },
    job,
  );
  return inner.format === 'gzip' ? { ...inner, format: 'binary' } : inner;
}

async function* unchanged(chunks: Chunks): AsyncGenerator<Buffer> {
  yield* chunks;
}

async function* maskedGzip(document: Document, job: Job): AsyncGenerator<Buffer> {
  yield* through(maskedChunks(await gunzipped(document, job), job), createGzip({ level: 1 }));
}

function maskedRecords({ format, chunks, head }: Document, job: Job): AsyncGenerator<Buffer> {
  if (format === 'csv') return maskCsv(chunks, job, head);
  return format === 'json' ? maskJson(chunks, job) : maskXml(chunks, job);
}

/** The parsers count offsets from the first byte that they see, so they must not see a byte order mark. */
async function* maskedAfterBom(document: Document, job: Job): AsyncGenerator<Buffer> {
  async function* rest(): AsyncGenerator<Buffer> {
    let skipped = BOM.length;
    for await (const chunk of document.chunks) {
      yield chunk.subarray(skipped);
      skipped = 0;
    }
  }
  yield Buffer.from(BOM, 'latin1');
  yield* maskedRecords({ ...document, chunks: rest(), head: document.head.slice(BOM.length) }, job);
}

/** The masked document. It throws `Unmaskable` at the first thing that it cannot read, and has given none of that. */
export function maskedChunks(document: Document, job: Job): AsyncGenerator<Buffer> {
  switch (document.format) {
    case 'public':
      return unchanged(document.chunks);
    case 'text':
      return maskLog(document.chunks, job);
    case 'gzip':
      return maskedGzip(document, job);
    case 'zip':
      throw new Unmaskable('it is an archive');
    case 'binary':
      throw new Unmaskable('it is neither JSON, XML, CSV nor text in UTF-8 or Latin-1');
    default:
      return document.head.startsWith(BOM) ? maskedAfterBom(document, job) : maskedRecords(document, job);
  }
}
