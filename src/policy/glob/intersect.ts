import { type Pattern, RUN } from './sequence.js';
import { type Segment, type Shape, isPossible } from './shape.js';
import { GlobError } from './syntax.js';

const MAX_STEPS = 100_000;

/** Shapes for exactly the paths that both lists match. */
export function intersectShapes(one: readonly Shape[], other: readonly Shape[]): Shape[] {
  let steps = 0;

  /** `shared` gives the items for what two items both match. */
  function intersect<Item>(
    a: Pattern<Item>,
    b: Pattern<Item>,
    shared: (x: Item, y: Item) => Item[],
  ): Pattern<Item>[] {
    if (++steps > MAX_STEPS) throw new GlobError('its matchers are too many to combine');
    const [[x, ...restOfA], [y, ...restOfB]] = [a, b];
    const rest = (left: Pattern<Item>, right: Pattern<Item>): Pattern<Item>[] =>
      intersect(left, right, shared);
    if (x === RUN && restOfA.length === 0) return [b];
    if (y === RUN && restOfB.length === 0) return [a];
    if (x === RUN && y === RUN)
      return [...rest(restOfA, b), ...rest(a, restOfB)].map((tail) => [RUN, ...tail]);
    // A run is either empty, or takes in the other side's first item.
    if (x === RUN)
      return [...rest(restOfA, b), ...(y === undefined ? [] : rest(a, restOfB).map((tail) => [y, ...tail]))];
    if (y === RUN) return rest(b, a);
    if (x === undefined || y === undefined) return x === y ? [[]] : [];
    return shared(x, y).flatMap((head) => rest(restOfA, restOfB).map((tail) => [head, ...tail]));
  }

  const sharedSegments = (x: Segment, y: Segment): Segment[] =>
    intersect(x, y, (p, q) => (p & q ? [p & q] : []));
  return one.flatMap((a) => other.flatMap((b) => intersect(a, b, sharedSegments))).filter(isPossible);
}
