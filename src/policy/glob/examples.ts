// Finds one short text for each combination of globs that some text matches. Whatever holds for these examples
// holds for every text, which is what lets two policies be compared by meaning.
import { LITERALS, encodeByte } from '../canonical.js';
import { GlobSet, type State } from './glob-set.js';
import { dotted } from './syntax.js';

/** A kind of text, made of units. `next` gives the phase after a unit, or nothing where the unit cannot follow. */
export interface Language {
  first: string;
  units: readonly string[];
  next(phase: string, unit: string): string | undefined;
  /** Where a text may end, a mark that keeps apart texts which no glob tells apart. */
  ending(phase: string): string | undefined;
  spell(text: string): string;
}

/** Work that is left, in places visited. Comparisons draw on it, and stop when it is gone. */
export interface Budget {
  left: number;
}

const BYTES = Array.from({ length: 224 }, (_, index) => String.fromCharCode(index + 32));
const LETTERS = ['x', ...LITERALS];
const PRINTABLE = BYTES.slice(0, 95);

/** Canonical paths. A phase is how the segment reads so far, after a `%` if the path holds an encoded slash. */
export const PATHS: Language = {
  first: '/',
  units: [
    ...new Set([
      ...LETTERS,
      '/',
      ...BYTES.filter((byte) => !';\x7f'.includes(byte)).map(encodeByte),
      'openshell:resolve:env:KEY-',
    ]),
  ],
  next(phase, unit) {
    const [mark, segment] = phase.startsWith('%') ? ['%', phase.slice(1)] : ['', phase];
    if (unit === '/') return segment === 'word' || segment === 'after' ? mark : undefined;
    if (unit === '%2F') return segment.startsWith('.') ? undefined : '%after';
    if (unit !== '.') return `${mark}word`;
    return mark + (segment === '' || segment === 'after' ? '.' : segment === '.' ? '..' : 'word');
  },
  ending: (phase) => (phase.endsWith('.') ? undefined : phase.startsWith('%') ? '%' : ''),
  spell: (text) => text.replace('openshell:resolve:env:KEY', '[CREDENTIAL]'),
};

/** Names without an empty part, such as hosts and the paths of programs. */
function names(
  first: string,
  units: readonly string[],
  separator: string,
  spell: Language['spell'],
): Language {
  return {
    first,
    units,
    next: (phase, unit) => (unit !== separator ? 'word' : phase === 'word' ? '' : undefined),
    ending: (phase) => (phase === 'word' ? '' : undefined),
    spell,
  };
}

export const HOSTS = names('', [...'xabcdefghijklmnopqrstuvwyz0123456789-_:.'], '.', dotted);
export const PROGRAMS = names('/', [...new Set([...LETTERS, ...PRINTABLE])], '/', (text) => text);
export const VALUES: Language = {
  first: '',
  units: [...new Set([...LETTERS, ...PRINTABLE])],
  next: () => '',
  ending: () => '',
  spell: dotted,
};

/** One unit for each way in which the globs and the language can treat a unit. */
function distinctUnits(set: GlobSet, language: Language): { unit: string; bytes: string }[] {
  const sets = [...set.charSets];
  const kinds = new Map<string, string>();
  const kindOf = (byte: string): string => {
    if (!kinds.has(byte))
      kinds.set(byte, sets.map((chars) => (chars >> BigInt(byte.charCodeAt(0))) & 1n).join(''));
    return kinds.get(byte) ?? '';
  };
  const seen = new Set<string>();
  return language.units.flatMap((unit) => {
    const bytes = language.spell(unit);
    const kind = `${language.next('', unit)} ${[...bytes].map(kindOf).join()}`;
    return seen.size < seen.add(kind).size ? { unit, bytes } : [];
  });
}

/** The examples, shortest first. If the budget runs out, some are missing. */
export function examplesOf(globs: readonly string[], language: Language, budget: Budget): string[] {
  const set = new GlobSet([...new Set(globs)]);
  const units = distinctUnits(set, language);
  const examples = new Map<string, string>();
  const queue = [
    { state: set.read(set.start, language.spell(language.first)), phase: '', text: language.first },
  ];
  const seen = new Map<State, string[]>();
  for (const { state, phase, text } of queue) {
    const ending = language.ending(phase);
    const kind = `${ending} ${state.matches.join()}`;
    if (ending !== undefined && !examples.has(kind)) examples.set(kind, text);
    const before = set.work;
    for (const { unit, bytes } of budget.left > 0 ? units : []) {
      const nextPhase = language.next(phase, unit);
      if (nextPhase === undefined) continue;
      const next = set.read(state, bytes);
      const phases = seen.get(next) ?? [];
      if (phases.includes(nextPhase)) continue;
      seen.set(next, [...phases, nextPhase]);
      queue.push({ state: next, phase: nextPhase, text: text + unit });
    }
    budget.left -= set.work - before + units.length;
  }
  return [...examples.values()];
}
