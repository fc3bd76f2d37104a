// Set operations on patterns. A path is a sequence of segments and a segment is a sequence of characters, so one
// algebra serves both: a pattern is a list of items, each matching one element, and of RUNs, which match any number.

export const RUN = '*';
export type Pattern<Item> = readonly (Item | typeof RUN)[];

export interface Items<Item> {
  /** The item that matches every element. */
  any: Item;
  overlap(a: Item, b: Item): boolean;
  covers(outer: Item, inner: Item): boolean;
  /** An item within `a` that holds all that the two share. */
  narrow(a: Item, b: Item): Item;
  /** Items for exactly what `a` matches and `b` does not, if such items exist. */
  subtract(a: Item, b: Item): Item[] | undefined;
}

/** Beyond this many patterns, a difference counts as one that cannot be written. */
const MAX_PIECES = 1000;

/** Whether a walk through both patterns, by the moves that `moves` offers at each pair of positions, can end both. */
function walk(
  lengthA: number,
  lengthB: number,
  moves: (i: number, j: number) => [number, number][],
): boolean {
  const width = lengthB + 1;
  const reached = new Set([0]);
  for (const position of reached) {
    const [i, j] = [Math.floor(position / width), position % width];
    if (i === lengthA && j === lengthB) return true;
    for (const [nextI, nextJ] of moves(i, j))
      if (nextI <= lengthA && nextJ <= lengthB) reached.add(nextI * width + nextJ);
  }
  return false;
}

export function overlap<Item>(items: Items<Item>, a: Pattern<Item>, b: Pattern<Item>): boolean {
  return walk(a.length, b.length, (i, j) => {
    const [x, y] = [a[i], b[j]];
    // prettier-ignore
    if (x === RUN || y === RUN) return [[i + 1, j], [i, j + 1]];
    return x !== undefined && y !== undefined && items.overlap(x, y) ? [[i + 1, j + 1]] : [];
  });
}

/** True only if `outer` matches all that `inner` does. It can miss that, which costs brevity and never safety. */
export function covers<Item>(items: Items<Item>, outer: Pattern<Item>, inner: Pattern<Item>): boolean {
  return walk(outer.length, inner.length, (i, j) => {
    const [x, y] = [outer[i], inner[j]];
    // prettier-ignore
    if (x === RUN) return [[i + 1, j], [i, j + 1]];
    return x !== undefined && y !== undefined && y !== RUN && items.covers(x, y) ? [[i + 1, j + 1]] : [];
  });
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
