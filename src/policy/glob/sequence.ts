// Set operations on patterns. A path is a sequence of segments and a segment is a sequence of characters, so one
// algebra serves both: a pattern is a list of items, each matching one element, and of RUNs, which match any number.

export const RUN = '*';
export type Pattern<Item> = readonly (Item | typeof RUN)[];

export interface Items<Item> {
  /** The item that matches every element. */
  any: Item;
  overlap: (a: Item, b: Item) => boolean;
  covers: (outer: Item, inner: Item) => boolean;
  /** An item within `a` that holds all that the two share. */
  narrow(a: Item, b: Item): Item;
  /** Items for exactly what `a` matches and `b` does not, if such items exist. */
  subtract(a: Item, b: Item): Item[] | undefined;
}

/** Beyond this many patterns, a difference counts as one that cannot be written. */
const MAX_PIECES = 1000;

/** Whether the items of `pattern` fit those of `subject` one by one, with each run standing for any stretch. */
function fits<Item>(
  pattern: Pattern<Item>,
  subject: Pattern<Item>,
  fit: (item: Item, other: Item) => boolean,
): boolean {
  let at = 0;
  let lastRun = -1;
  let retryFrom = 0;
  for (let position = 0; position < subject.length;) {
    const item = pattern[at];
    const other = subject[position];
    if (item === RUN) {
      lastRun = at++;
      retryFrom = position;
    } else if (item !== undefined && other !== undefined && other !== RUN && fit(item, other)) {
      at++;
      position++;
    } else if (lastRun < 0) return false;
    else {
      at = lastRun + 1;
      position = ++retryFrom;
    }
  }
  while (pattern[at] === RUN) at++;
  return at === pattern.length;
}

export function overlap<Item>(items: Items<Item>, a: Pattern<Item>, b: Pattern<Item>): boolean {
  if (!a.includes(RUN)) return fits(b, a, items.overlap);
  if (!b.includes(RUN)) return fits(a, b, items.overlap);
  // With a run on each side, only what comes before the first and after the last can disagree.
  const agree = (start: number, step: number): boolean => {
    for (let at = start; ; at += step) {
      const x = a.at(at) ?? RUN;
      const y = b.at(at) ?? RUN;
      if (x === RUN || y === RUN) return true;
      if (!items.overlap(x, y)) return false;
    }
  };
  return agree(0, 1) && agree(-1, -1);
}

/** True only if `outer` matches all that `inner` does. It can miss that, which costs brevity and never safety. */
export function covers<Item>(items: Items<Item>, outer: Pattern<Item>, inner: Pattern<Item>): boolean {
  return fits(outer, inner, items.covers);
}

/** Patterns for exactly what `from` matches and none of `holes` does, or `undefined` if they cannot be written. */
export function subtractAll<Item>(
  items: Items<Item>,
  from: readonly Pattern<Item>[],
  holes: readonly Pattern<Item>[],
): Pattern<Item>[] | undefined {
  let pieces = from.filter((piece) => !holes.some((hole) => covers(items, hole, piece)));
  for (const hole of holes) {
    const rest: Pattern<Item>[] = [];
    for (const piece of pieces) {
      const left = subtract(items, piece, hole);
      if (!left || rest.push(...left) > MAX_PIECES) return undefined;
    }
    pieces = rest;
  }
  return pieces;
}

function subtract<Item>(
  items: Items<Item>,
  from: Pattern<Item>,
  hole: Pattern<Item>,
): Pattern<Item>[] | undefined {
  if (!overlap(items, from, hole)) return [from];
  if (covers(items, hole, from)) return [];
  const [[first, ...rest], [holeFirst, ...holeRest]] = [from, hole];
  if (first === undefined) return [];
  if (holeFirst === undefined) return [[items.any, RUN]];

  if (holeFirst === RUN) {
    if (hole.at(-1) !== RUN) {
      return subtract(items, from.toReversed(), hole.toReversed())?.map((piece) => piece.toReversed());
    }
    // "Of any length, and without this anywhere in it" is beyond a glob.
    if (from.includes(RUN)) return undefined;
    return subtractAll(items, [from], [holeRest, [items.any, ...hole]]);
  }
  if (first === RUN) return subtractAll(items, [rest, [items.any, ...from]], [hole]);

  const [heads, tails] = [items.subtract(first, holeFirst), subtract(items, rest, holeRest)];
  if (!heads || !tails) return undefined;
  const shared = items.narrow(first, holeFirst);
  return [...heads.map((head) => [head, ...rest]), ...tails.map((tail) => [shared, ...tail])];
}
