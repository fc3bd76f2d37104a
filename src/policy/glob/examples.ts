// Finds one short text for each combination of globs that some text matches. Whatever holds for these examples
// holds for every text, which is what lets two policies be compared by meaning.
import { memoize } from '../../base/memoize.js';
import { LITERALS, encodeByte } from '../canonical.js';
import { GlobSet, type State, kindOf } from './glob-set.js';
import { dotted } from './syntax.js';

/** A kind of text, made of units. `next` gives the phase after a unit, or nothing where the unit cannot follow. */
export interface Language {
  first: string;
  units: readonly string[];
  next(phase: string, unit: string): string | undefined;
  /** Where a text may end, a mark that keeps apart texts which no glob tells apart. */
  ending(phase: string): string | undefined;
  spell: (text: string) => string;
}

/** Work that is left, in places visited. Comparisons draw on it, and stop when it is gone. */
export interface Budget {
  left: number;
}

const COST_OF_A_SEARCH = 3000;
const COST_OF_A_STATE = 100;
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

/** Canonical paths, where no rule but a glob tells an encoded slash from another escape. */
export const PATHS_WITH_ANY_ESCAPE: Language = {
  ...PATHS,
  next: (phase, unit) => PATHS.next(phase, unit)?.replace('%', ''),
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

interface Move {
  unit: string;
  bytes: string;
  phase: string;
}

/** From each phase, one move for each way in which the globs and the language can treat a unit. */
function movesFrom(set: GlobSet, language: Language): (phase: string) => Move[] {
  const tables = [...set.tables];
  let count = 0;
  const idOf = memoize<string, number>(() => count++);
  const kindOfByte = memoize((byte: string) => idOf(kindOf(byte.charCodeAt(0), tables)));
  const kinds = new Map<string, string>();
  for (const unit of language.units) {
    const kind = `${language.next('', unit)} ${[...language.spell(unit)].map(kindOfByte).join()}`;
    if (!kinds.has(kind)) kinds.set(kind, unit);
  }
  return memoize((from) =>
    [...kinds.values()].flatMap((unit) => {
      const phase = language.next(from, unit);
      return phase === undefined ? [] : { unit, bytes: language.spell(unit), phase };
    }),
  );
}

/** The examples among the texts that `within` matches, shortest first. If the budget runs out, some are missing. */
export function* examplesOf(
  within: string,
  globs: Iterable<string>,
  language: Language,
  budget: Budget,
): Generator<string> {
  const set = new GlobSet([...new Set([within, ...globs])]);
  budget.left -= set.work + COST_OF_A_SEARCH;
  const moves = movesFrom(set, language);
  const kinds = new Set<string>();
  const queue = [
    { state: set.read(set.start, language.spell(language.first)), phase: '', text: language.first },
  ];
  const seen = memoize<string, Set<State>>(() => new Set());
  for (const { state, phase, text } of queue) {
    const ending = language.ending(phase);
    const kind = `${ending} ${state.matches.join()}`;
    if (ending !== undefined && state.matches[0] === 0 && !kinds.has(kind)) {
      kinds.add(kind);
      yield text;
    }
    let last: { state?: State; phase?: string } = {};
    for (const move of moves(phase)) {
      if (budget.left <= 0) break;
      const before = set.work;
      const next = set.read(state, move.bytes);
      budget.left -= set.work - before + 1;
      if (next === last.state && move.phase === last.phase) continue;
      last = { state: next, phase: move.phase };
      if (!set.firstCanMatch(next) || seen(move.phase).has(next)) continue;
      seen(move.phase).add(next);
      budget.left -= COST_OF_A_STATE;
      queue.push({ state: next, phase: move.phase, text: text + move.unit });
    }
  }
}
