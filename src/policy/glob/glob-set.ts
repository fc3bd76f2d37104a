import { UsageError } from '../../errors.js';
import { ANY_CHAR, type Chars, NOT_SLASH, SLASH, type Token, dotted, parseGlob, toBytes } from './syntax.js';

/** A place in a glob. It reads one of `chars` and goes on, or, without them, goes on at once. */
interface Place {
  id: number;
  chars?: Chars;
  next: Place[];
  /** The index of the glob that ends here. */
  ends?: number;
}

/** All places that some text leads to. */
export interface State {
  readonly key: string;
  /** The indexes of the globs that match that text, in order. */
  readonly matches: readonly number[];
  readonly places: readonly Place[];
  readonly after: (State | undefined)[];
}

/** Places visited for one text, before its globs are refused as too complex: well under a second's work. */
const MAX_WORK = 2_000_000;
const MAX_STATES = 20_000;

/** Matches a text against many globs in one pass. It never backtracks, so no glob can make it slow unnoticed. */
export class GlobSet {
  /** How many places have been visited so far. */
  work = 0;
  start: State;
  /** The distinct sets of characters that the globs tell apart. */
  readonly charSets = new Set<Chars>();
  private readonly entries: Place[];
  private readonly states = new Map<string, State>();
  private size = 0;

  constructor(globs: readonly string[]) {
    this.entries = globs.map((glob, ends) =>
      this.chain(parseGlob(glob), { id: this.size++, next: [], ends }),
    );
    this.start = this.stateAt(this.entries);
  }

  /** The indexes of the globs that match, in order. */
  match(text: string): readonly number[] {
    if (this.states.size > MAX_STATES) {
      this.states.clear();
      this.start = this.stateAt(this.entries);
    }
    return this.read(this.start, toBytes(text)).matches;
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
    const bit = 1n << BigInt(byte);
    const next: Place[] = [];
    for (const place of state.places) if ((place.chars ?? 0n) & bit) next.push(...place.next);
    this.work += state.places.length;
    return this.stateAt(next);
  }

  private stateAt(from: readonly Place[]): State {
    const reached = new Set(from);
    for (const place of reached)
      if (place.chars === undefined) for (const next of place.next) reached.add(next);
    this.work += reached.size;
    const places = [...reached]
      .filter((place) => place.chars ?? place.ends !== undefined)
      .sort((a, b) => a.id - b.id);
    const key = places.map((place) => place.id).join();
    let state = this.states.get(key);
    if (!state) {
      state = { key, places, matches: places.flatMap((place) => place.ends ?? []), after: [] };
      this.states.set(key, state);
    }
    return state;
  }

  private place(chars: Chars | undefined, ...next: Place[]): Place {
    if (chars !== undefined) this.charSets.add(chars);
    return { id: this.size++, chars, next };
  }

  private loop(chars: Chars, exit: Place): Place {
    const fork = this.place(undefined, exit);
    fork.next.push(this.place(chars, fork));
    return fork;
  }

  private chain(tokens: readonly Token[], end: Place): Place {
    return tokens.reduceRight((next: Place, token): Place => {
      const folders = (): Place => this.place(undefined, next, this.loop(ANY_CHAR, this.place(SLASH, next)));
      switch (token.kind) {
        case 'one':
          return this.place(token.chars, next);
        case 'star':
          return this.loop(NOT_SLASH, next);
        case 'leading':
          return folders();
        case 'middle':
          return this.place(SLASH, folders());
        case 'trailing':
          return this.place(SLASH, this.loop(ANY_CHAR, next));
        case 'either':
          return { id: this.size++, next: token.branches.map((branch) => this.chain(branch, next)) };
      }
    }, end);
  }
}

/** Whether any of the globs matches a host or a query value. */
export function dottedMatcher(globs: readonly string[]): (text: string) => boolean {
  const set = new GlobSet(globs.map(dotted));
  return (text) => set.match(dotted(text)).length > 0;
}
