// A document as its parser reports it, whatever the format: values, each in a field of a record.
import type { Subject } from '../../catalog/customer-data/fields.js';
import type { Field } from '../fields.js';

/** A JSON object, an XML element or a row. */
export interface DataRecord {
  field: Field;
  parent?: DataRecord;
  /** What the record itself says that it is about, as by OCAPI's `_type`. */
  declared?: Subject;
  /** Those of its values that are not yet written out. */
  values: Value[];
}

export interface Value {
  record: DataRecord;
  field: Field;
  /** Where it stands in the document, without quotes. */
  start: number;
  raw: string;
  /** `raw` with its escapes resolved. */
  text: string;
  /** Set where the format demands a number. */
  isNumber?: boolean;
}

/** The record, or the one around it if its name only wraps, as `hits` and `data` do. */
export function unwrapped(record: DataRecord): DataRecord {
  let named = record;
  while (named.parent && named.field.isWrapper && !named.declared) named = named.parent;
  return named;
}

export function ownSubject({ declared, field }: DataRecord): Subject | undefined {
  return declared ?? field.subject;
}

/** What the nearest record that says so is about. */
export function nearestSubject(record: DataRecord | undefined): Subject | undefined {
  for (let each = record; each; each = each.parent) {
    const subject = ownSubject(each);
    if (subject) return subject;
  }
  return undefined;
}
