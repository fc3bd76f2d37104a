// Decides what becomes of one value of a document, by its field, its record and its neighbours.
import { NOBODY } from '../../catalog/customer-data/fields.js';
import { type Field, fitsKind, isContact } from '../fields.js';
import type { Job } from '../job.js';
import { type DataRecord, type Value, nearestSubject, ownSubject, unwrapped } from './values.js';

/**
 * `whole` replaces the value. `url` looks in it for addresses and logins, `text` for all patterns, and
 * `prose` also for the names that the document holds elsewhere.
 */
export type Treatment = 'keep' | 'url' | 'text' | 'prose' | 'whole';

/** For a value that only says `value` or the like, the neighbours that say of which field. */
const NAMED_BY = new Map([
  ['value', /^(name|key|id|attributeid|field)$/],
  ['values', /^fields?$/],
  ['searchphrase', /^fields$/],
  ['fromvalue', /^field$/],
  ['tovalue', /^field$/],
  ['keyvaluestring', /^keyproperty$/],
  ['keyvalueinteger', /^keyproperty$/],
]);
/** So many neighbours are looked at, which keeps the work on a very wide record linear. */
const NEIGHBOURS = 100;

/** Hosts, addresses and tokens in the record of a job or a deployment are the shop's own. */
const OF_STAFF: Field['kind'][] = ['staff', 'login', 'name', 'phone', 'detail'];

const neighbours = ({ values }: DataRecord): Value[] =>
  values.length > NEIGHBOURS ? values.slice(0, NEIGHBOURS) : values;

function isPersonalKind({ kind, team }: Field): boolean {
  return team ? team === 'mask' : kind !== undefined && kind !== 'prose' && kind !== 'identifier';
}

/** The field that a value really belongs to, as in `{"name": "email", "value": …}` and `{"phone": {"number": …}}`. */
function realField({ field, record }: Value, { fields }: Job): Field {
  const namer = (field.team ?? field.kind) ? undefined : NAMED_BY.get(field.id);
  if (namer) {
    const named = neighbours(record)
      .filter((other) => namer.test(other.field.id))
      .map(({ text }) => fields.of(text.slice(text.lastIndexOf('.') + 1)));
    const personal = named.find(isPersonalKind) ?? named.find(({ team }) => team);
    if (personal) return personal;
    // The key of a custom object is often an address or a number, and `select` can hide which.
    if (field.id.startsWith('keyvalue')) return fields.of(named.length > 0 ? 'text' : 'login');
  }
  const around = field.isWrapper && !field.team ? unwrapped(record).field : field;
  return around.kind || around.team || around.isCustom ? around : field;
}

function isInMaskedRecord(record: DataRecord | undefined): boolean {
  for (let each = record; each; each = each.parent) if (each.field.team === 'mask') return true;
  return false;
}

function isAboutPerson({ record }: Value): boolean {
  const named = unwrapped(record);
  const subject = ownSubject(named);
  if (subject) return subject === 'person';
  const kinds = [...neighbours(record), ...neighbours(named)].map(({ field }) => field.kind);
  return kinds.some((kind) => kind === 'name' || kind === 'birthday' || isContact(kind));
}

function isAboutGift({ record }: Value): boolean {
  return (
    ownSubject(unwrapped(record)) === 'gift' ||
    neighbours(record).some(({ field }) => /^(recipient|sender)(name|email)$/.test(field.id))
  );
}

function isPersonal(field: Field, value: Value): boolean {
  if (!isPersonalKind(field) || !fitsKind(field, value.text)) return false;
  if (field.kind === 'staff') return !NOBODY.test(value.text);
  if (field.kind === 'message') return isAboutGift(value);
  if (field.kind === 'externalLogin')
    return neighbours(value.record).some((other) => other.field.id.endsWith('providerid'));
  if (field.kind !== 'detail') return true;
  // `<customer>` and a column of that name hold a customer's number as often as a name.
  if (field.subject === 'person') return /\S [^\d\s]/.test(value.text);
  // The `name` of a name and value pair is a field's.
  const isPair = field.id === 'name' && neighbours(value.record).some((other) => other.field.id === 'value');
  return !isPair && isAboutPerson(value);
}

export function treatmentOf(value: Value, job: Job): Treatment {
  const field = realField(value, job);
  const { kind, team } = field;
  if (team === 'mask' || isInMaskedRecord(value.record))
    return /^(true|false)$/.test(value.text) ? 'keep' : 'whole';
  if (team === 'keep' || job.scope === 'named' || (value.isNumber && !kind)) return 'keep';
  if (job.scope === 'staff') {
    if (OF_STAFF.includes(kind) && isPersonal(field, value)) return 'whole';
    return kind === 'message' || field.id === 'detail' ? 'prose' : 'url';
  }

  const subject = nearestSubject(value.record);
  const isStores = subject === 'store' || field.isOfStore;
  if (isStores && (isContact(kind) || kind === 'detail')) return 'keep';
  if (isPersonal(field, value)) return 'whole';
  if (kind === 'identifier') return 'url';
  const isProse = kind === 'prose' || kind === 'message' || kind === 'detail' || field.isCustom;
  const isFault = kind === 'message' || field.id === 'detail';
  return isFault || (isProse && subject !== 'thing' && !isStores) ? 'prose' : 'text';
}
