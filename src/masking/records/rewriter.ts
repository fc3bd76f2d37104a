// Copies a document, with masks in the place of personal values. Every other byte stays as it was.
import { memoize } from '../../base/memoize.js';
import type { Field } from '../fields.js';
import { type Finding, type Job, Unmaskable } from '../job.js';
import { type Escapes, rawOffsets, unescape } from '../text/escapes.js';
import { findInText, findInUrl, inOrder } from '../text/text.js';
import { Mentions } from './mentions.js';
import { type Treatment, treatmentOf } from './rules.js';
import type { DataRecord, Value } from './values.js';

/** Values wait for their neighbours until an item of the document's list ends after this many bytes. */
const BATCH_BYTES = 256 * 1024;
const MAX_BATCH_BYTES = 4 * BATCH_BYTES;
const MAX_VALUE_MIB = 16;
const MAX_DEPTH = 200;
/** Every pattern needs one of these, and most values have none. */
const COULD_HOLD_PATTERN = /[@%:=>/'"]|\d[\d ().-]{5}|eyJ|[Bb]earer |Basic /;
const TIMESTAMP = /^\d{4}-\d\d-\d\dT[\d:.]+Z$/;
/** The kinds of value that a note or a fault may repeat. */
const MENTIONED: Field['kind'][] = ['name', 'login', 'street', 'phone', 'birthday', 'account', 'detail'];

export class Rewriter {
  /** The innermost record that is open. */
  record: DataRecord;
  #depth = 0;
  /** The least depth at which a record ended in the second half of this batch: that of the list's items. */
  #listDepth = Infinity;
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
    const size = offset - this.#offset;
    const endsBatch = size > BATCH_BYTES && this.#depth <= this.#listDepth;
    if (size > BATCH_BYTES / 2) this.#listDepth = Math.min(this.#listDepth, this.#depth);
    if (endsBatch || size > MAX_BATCH_BYTES) this.#write(offset);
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
    if (start - this.#offset > MAX_BATCH_BYTES) this.#write(start + raw.length);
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
    // In a custom attribute, a town or a postcode may well be a store's.
    const mentionsOf = memoize((isCustom: boolean) => {
      const kinds = isCustom ? MENTIONED : [...MENTIONED, 'place'];
      const masked = values.filter(
        ({ field }, index) => treatments[index] === 'whole' && kinds.includes(field.kind),
      );
      return new Mentions(masked.map(({ text }) => text));
    });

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
    this.#listDepth = Infinity;
  }

  /** The new spelling of a value, if it needs one. */
  #masked(
    { field, text, raw, isNumber }: Value,
    treatment: Treatment,
    mentions: (isCustom: boolean) => Mentions,
  ): string | undefined {
    const { job } = this;
    if (treatment === 'keep') return undefined;
    if (treatment === 'whole') {
      job.count += 1;
      return isNumber ? job.masks.number(text) : job.masks.text(text.trim());
    }
    if (isNumber) return undefined;

    const found: Finding[] = [];
    if (treatment === 'prose') mentions(field.isCustom).find(text, found);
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
