import { UsageError } from '../../base/errors.js';
import { memoize } from '../../base/memoize.js';
import { ANY_CHAR, type Chars, NOT_SLASH, SLASH, type Token, dotted, parseGlob, toBytes } from './syntax.js';

/** 1 for each byte of a set. */
type Table = Uint8Array;

const tableOf = memoize((chars: Chars): Table => {
  const bits = chars.toString(2).padStart(256, '0');
  return new Uint8Array(256).map((_, byte) => Number(bits[255 - byte]));
});

/** A place in a glob. It reads one of `chars` and goes on, or, without them, goes on at once. */
interface Place {
  id: number;
  chars?: Table;
  next: Place[];
  /** The index of the glob that ends here. */
  ends?: number;
  /** The last search that came by. */
  visit: number;
}

/** All places that some text leads to. */
export interface State {
  /** The indexes of the globs that match that text, in order. */
  readonly matches: readonly number[];
  readonly places: readonly Place[];
  readonly tables: readonly Table[];
  /** The next state by byte, and by which tables hold a byte: bytes that no table tells apart lead to one state. */
  readonly after: (State | undefined)[];
  readonly afterKind: Map<string, State>;
}

/** Places visited for one text, before its globs are refused as too complex: well under a second's work. */
const MAX_WORK = 5_000_000;
const COST_OF_A_PLACE = 4;
const MAX_STATES = 20_000;

const byId = (a: Place, b: Place): number => a.id - b.id;

export function kindOf(byte: number, tables: readonly Table[]): string {
  let kind = '';
  for (const table of tables) kind += table[byte] ? '1' : '0';
  return kind;
}

/** Matches a text against many globs in one pass. It never backtracks, so no glob can make it slow unnoticed. */
export class GlobSet {
  /** How many places have been visited so far. */
  work = 0;
  start: State;
  /** The distinct sets of characters that the globs tell apart. */
  readonly tables = new Set<Table>();
  private readonly entries: Place[];
  private readonly states = new Map<string, State>();
  private size = 0;
  private sizeOfFirst = 0;
  private visits = 0;

  constructor(globs: readonly string[]) {
    this.entries = globs.map((glob, ends) => {
      const entry = this.chain(parseGlob(glob), this.place(undefined, [], ends));
      this.sizeOfFirst ||= this.size;
      return entry;
    });
    this.work = COST_OF_A_PLACE * this.size;
    this.start = this.stateAt([...this.entries]);
  }

  /** The indexes of the globs that match, in order. */
  match(text: string): readonly number[] {
    if (this.states.size > MAX_STATES) {
      this.states.clear();
      this.start = this.stateAt([...this.entries]);
    }
    return this.read(this.start, toBytes(text)).matches;
  }

  /** Whether the first glob matches some text that starts with the one that led here. */
  firstCanMatch({ places: [first] }: State): boolean {
    return first !== undefined && first.id < this.sizeOfFirst;
  }

  read(from: State, bytes: string): State {
    const limit = this.work + MAX_WORK;
    let state = from;
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes.charCodeAt(at);
      state = state.after[byte] ??= this.step(state, byte, limit);
    }
    return state;
  }

  private step(state: State, byte: number, limit: number): State {
    if (this.work > limit)
      throw new UsageError('The globs of this policy are too complex to judge.', 'Use fewer wildcards.');
    const kind = kindOf(byte, state.tables);
    let next = state.afterKind.get(kind);
    this.work += state.tables.length;
    if (!next) {
      const reached: Place[] = [];
      for (const place of state.places) if (place.chars?.[byte]) reached.push(...place.next);
      this.work += state.places.length;
      state.afterKind.set(kind, (next = this.stateAt(reached)));
    }
    return next;
  }

  /** The state for these places and all that they go on to at once. Uses up the list. */
  private stateAt(pending: Place[]): State {
    const visit = ++this.visits;
    const places: Place[] = [];
    for (let place = pending.pop(); place; place = pending.pop()) {
      if (place.visit === visit) continue;
      place.visit = visit;
      if (place.chars || place.ends !== undefined) places.push(place);
      else for (const next of place.next) pending.push(next);
      this.work += COST_OF_A_PLACE;
    }
    let key = '';
    for (const { id } of places.sort(byId)) key += String.fromCharCode(id >> 15, id & 0x7fff);
    const known = this.states.get(key);
    if (known) return known;

    const matches: number[] = [];
    const tables: Table[] = [];
    for (const { chars, ends } of places) {
      if (ends !== undefined) matches.push(ends);
      else if (chars && !tables.includes(chars)) tables.push(chars);
    }
    const state = { places, tables, matches, after: new Array<undefined>(128), afterKind: new Map() };
    this.states.set(key, state);
    return state;
  }

  private place(set: Chars | undefined, next: Place[], ends?: number): Place {
    const chars = set === undefined ? undefined : tableOf(set);
    if (chars) this.tables.add(chars);
    return { id: this.size++, chars, next, ends, visit: 0 };
  }

  private loop(chars: Chars, exit: Place): Place {
    const fork = this.place(undefined, [exit]);
    fork.next.push(this.place(chars, [fork]));
    return fork;
  }

  private chain(tokens: readonly Token[], end: Place): Place {
    return tokens.reduceRight((next: Place, token): Place => {
      const folders = (): Place =>
        this.place(undefined, [next, this.loop(ANY_CHAR, this.place(SLASH, [next]))]);
      switch (token.kind) {
        case 'one':
          return this.place(token.chars, [next]);
        case 'star':
          return this.loop(NOT_SLASH, next);
        case 'leading':
          return folders();
        case 'middle':
          return this.place(SLASH, [folders()]);
        case 'trailing':
          return this.place(SLASH, [this.loop(ANY_CHAR, next)]);
        case 'either':
          return this.place(
            undefined,
            token.branches.map((branch) => this.chain(branch, next)),
          );
      }
    }, end);
  }
}

/** Whether any of the globs matches a host or a query value. */
export function dottedMatcher(globs: readonly string[]): (text: string) => boolean {
  const set = new GlobSet(globs.map(dotted));
  return (text) => set.match(dotted(text)).length > 0;
}
