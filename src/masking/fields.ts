// Looks a field up in the catalogue and among the team's own fields, however its name is spelt.
import {
  ENDINGS,
  type FieldKind,
  QUALIFIERS,
  SUBJECTS,
  type Subject,
  WHOLE_NAMES,
  WRAPPERS,
} from '../catalog/customer-data/fields.js';
import { type TeamFields, fieldId, wordsOf } from '../catalog/customer-data/names.js';

const MAX_REMEMBERED = 10_000;

export interface Field {
  /** Its name in lower case, without separators or `c_`. */
  id: string;
  kind?: FieldKind;
  /** What the team says of it, which comes before its kind. */
  team?: 'mask' | 'keep';
  /** Whether the catalogue has this very name, and not only its last words. */
  isExact: boolean;
  isCustom: boolean;
  isWrapper: boolean;
  /** Whether its name makes it a store's, as `c_pickupStorePhone` does and `c_storePickupPhone` does not. */
  isOfStore: boolean;
  /** What a record of this name is about. */
  subject?: Subject;
}

function index(names: typeof ENDINGS): Map<string, FieldKind> {
  const kinds = Object.entries(names) as [FieldKind, string][];
  return new Map(kinds.flatMap(([kind, list]) => list.split(/\s+/).map((name) => [name, kind] as const)));
}

const endings = index(ENDINGS);
const wholeNames = index(WHOLE_NAMES);

function kindOf(words: string[]): Pick<Field, 'kind' | 'isExact' | 'isOfStore'> {
  for (let first = 0; first < words.length; first++) {
    const name = words.slice(first).join('');
    const kind = endings.get(name) ?? (first === 0 ? wholeNames.get(name) : undefined);
    if (kind) return { kind, isExact: first === 0, isOfStore: words[first - 1] === 'store' };
  }
  return QUALIFIERS.test(words.at(-1) ?? '')
    ? kindOf(words.slice(0, -1))
    : { isExact: false, isOfStore: false };
}

export class Fields {
  readonly #known = new Map<string, Field>();
  readonly #team: Map<string, Field['team']>;

  constructor({ mask, keep }: TeamFields) {
    this.#team = new Map([
      ...keep.map((name) => [fieldId(name), 'keep'] as const),
      ...mask.map((name) => [fieldId(name), 'mask'] as const),
    ]);
  }

  #describe(name: string): Field {
    const words = wordsOf(name);
    const id = words.join('');
    const phrase = words.join(' ');
    return {
      id,
      ...kindOf(words),
      team: this.#team.get(id),
      isCustom: name.startsWith('c_'),
      isWrapper: WRAPPERS.test(id),
      subject: (Object.keys(SUBJECTS) as Subject[]).find((subject) => SUBJECTS[subject].test(phrase)),
    };
  }

  of(name: string): Field {
    let field = this.#known.get(name);
    if (!field) {
      if (this.#known.size >= MAX_REMEMBERED) this.#known.clear();
      // A copy, since a slice of a string keeps the whole of it in memory.
      const copy = Buffer.from(name, 'latin1').toString('latin1');
      this.#known.set(copy, (field = this.#describe(copy.slice(-200))));
    }
    return field;
  }
}

/** Whether a field of this kind is a store's too, with the very same name. */
export function isContact(kind: FieldKind | undefined): boolean {
  return kind === 'street' || kind === 'place' || kind === 'email' || kind === 'phone';
}

/** Whether a value can be what the field's name suggests: `c_contactByEmail: weekly` is no address. */
export function fitsKind({ kind, isExact }: Field, value: string): boolean {
  if (/^(true|false|null|undefined|none|n\/a|\*+)$/i.test(value)) return false;
  if (kind === 'email') return isExact ? !/^(yes|no|[yn01])$/i.test(value) : value.includes('@');
  if (kind === 'phone') return /(\d\D*){4}/.test(value.slice(0, 64));
  if (kind === 'ip') return /[.:]/.test(value);
  if (kind === 'street' || kind === 'place') return isExact || !/^(yes|no|[yn01])$/i.test(value);
  return true;
}
