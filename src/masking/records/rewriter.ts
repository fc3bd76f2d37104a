// Copies a document, with masks in the place of personal values. Every other byte stays as it was.
import { type Finding, type Job, Unmaskable } from '../job.js';
import { type Escapes, rawOffsets, unescape } from '../text/escapes.js';
import { findInText, findInUrl, inOrder } from '../text/text.js';
import { Mentions } from './mentions.js';
import { type Treatment, treatmentOf } from './rules.js';
import type { DataRecord, Value } from './values.js';

/** Values wait for their neighbours until a record ends after this many bytes. */
const BATCH_BYTES = 256 * 1024;
const MAX_VALUE_MIB = 16;
const MAX_DEPTH = 200;
/** Every pattern needs one of these, and most values have none. */
const COULD_HOLD_PATTERN = /[@%:=>/'"]|\d[\d ().-]{5}|eyJ|[Bb]earer |Basic /;
const TIMESTAMP = /^\d{4}-\d\d-\d\dT[\d:.]+Z$/;
/** The kinds of value that a note or a fault may repeat. A town or a postcode may well be a store's too. */
const MENTIONED = new Set<string | undefined>([
  'name',
  'login',
  'street',
  'phone',
  'birthday',
  'account',
  'detail',
]);

export class Rewriter {
  /** The innermost record that is open. */
  record: DataRecord;
  #depth = 0;
  /** The part of the document that is not yet written out, and where it starts. */
  #source = '';
  #offset = 0;
  #values: Value[] = [];
  #output = '';

  constructor(
    private readonly job: Job,
    private readonly escapes: Escapes,
  ) {
    this.record = { field: job.fields.of(job.root), values: [] };
  }

  /** Adds the next piece of the document, before the parser sees it. */
  append(text: string): void {
    if (this.#source.length > MAX_VALUE_MIB * 1024 * 1024)
      throw new Unmaskable(`it has a value of more than ${MAX_VALUE_MIB} MiB`);
    this.#source += text;
  }

  slice(start: number, end?: number): string {
    return this.#source.slice(start - this.#offset, end === undefined ? end : end - this.#offset);
  }

  open(name: string): void {
    if (++this.#depth > MAX_DEPTH) throw new Unmaskable(`it is nested more than ${MAX_DEPTH} deep`);
    this.record = { field: this.job.fields.of(name), parent: this.record, values: [] };
  }

  /** Ends the innermost record at this offset. */
  close(offset: number): void {
    this.#depth -= 1;
    this.record = this.record.parent ?? this.record;
    if (offset - this.#offset > BATCH_BYTES) this.#write(offset);
  }

  value(name: string, start: number, raw: string, isNumber = false, record = this.record): void {
    const value = {
      record,
      field: this.job.fields.of(name),
      start,
      raw,
      text: isNumber ? raw : unescape(raw, this.escapes),
      isNumber,
    };
    if (name === '_type') record.declared = this.job.fields.of(value.text).subject;
    record.values.push(value);
    this.#values.push(value);
    if (start - this.#offset > 4 * BATCH_BYTES) this.#write(start + raw.length);
  }

  /** What is ready of the masked document. At its end, that is all the rest. */
  take(isEnd: boolean): Buffer {
    if (isEnd) this.#write(this.#offset + this.#source.length);
    const output = Buffer.from(this.#output, 'latin1');
    this.#output = '';
    return output;
  }

  #write(end: number): void {
    const values = this.#values;
    const treatments = values.map((value) => (value.text === '' ? 'keep' : treatmentOf(value, this.job)));
    let mentions: Mentions | undefined;
    const isMentioned = ({ field }: Value, index: number): boolean =>
      treatments[index] === 'whole' && MENTIONED.has(field.kind);
    const mentionsOf = (): Mentions =>
      (mentions ??= new Mentions(values.filter(isMentioned).map(({ text }) => text)));

    let copied = this.#offset;
    values.forEach((value, index) => {
      const masked = this.#masked(value, treatments[index] ?? 'whole', mentionsOf);
      if (masked === undefined) return;
      this.#output += this.slice(copied, value.start) + masked;
      copied = value.start + value.raw.length;
    });
    this.#output += this.slice(copied, end);
    this.#source = this.slice(end);
    this.#offset = end;
    for (const { record } of values) if (record.values.length > 0) record.values = [];
    this.#values = [];
  }

  /** The new spelling of a value, if it needs one. */
  #masked(
    { text, raw, isNumber }: Value,
    treatment: Treatment,
    mentions: () => Mentions,
  ): string | undefined {
    const { job } = this;
    if (treatment === 'keep') return undefined;
    if (treatment === 'whole') {
      job.count += 1;
      return isNumber ? job.masks.number(text) : job.masks.text(text.trim());
    }
    if (isNumber) return undefined;

    const found: Finding[] = [];
    if (treatment === 'prose') mentions().find(text, found);
    if (COULD_HOLD_PATTERN.test(text) && !TIMESTAMP.test(text)) {
      if (treatment === 'url') findInUrl(text, found);
      else findInText(text, job.fields, found);
    }
    if (found.length === 0) return undefined;
    const rawOffset = rawOffsets(raw, this.escapes);
    let masked = '';
    let copied = 0;
    for (const finding of inOrder(found)) {
      masked += raw.slice(copied, rawOffset(finding.start));
      const start = rawOffset(finding.start);
      copied = rawOffset(finding.end);
      // The markers of a CDATA section stand for nothing, and must stay in pairs.
      const markers = raw.slice(start, copied).match(/<!\[CDATA\[|\]\]>/g) ?? [];
      masked += markers.join('') + job.masks.text(finding.value);
      job.count += 1;
    }
    return masked + raw.slice(copied);
  }
}
