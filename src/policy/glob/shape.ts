import { type Items, type Pattern, RUN, covers, overlap, subtractAll } from './sequence.js';
import { type Chars, NOT_SLASH, SLASH, type Token, parseGlob } from './syntax.js';

export type Segment = Pattern<Chars>;
/** A set of paths, segment by segment. A path that ends in a slash ends in an empty segment. */
export type Shape = Pattern<Segment>;

const CHARS: Items<Chars> = {
  any: NOT_SLASH,
  overlap: (a, b) => (a & b) !== 0n,
  covers: (outer, inner) => (inner & ~outer) === 0n,
  narrow: (a, b) => a & b,
  subtract: (a, b) => (a & ~b ? [a & ~b] : []),
};

export const ANY_SEGMENT: Segment = [RUN];

const SEGMENTS: Items<Segment> = {
  any: ANY_SEGMENT,
  overlap: (a, b) => {
    const [[x], [y]] = [a, b];
    // Most segments differ in their first character.
    return !(typeof x === 'bigint' && typeof y === 'bigint' && !(x & y)) && overlap(CHARS, a, b);
  },
  covers: (outer, inner) => covers(CHARS, outer, inner),
  narrow: (a, b) => (covers(CHARS, a, b) ? b : a),
  subtract: (a, b) => subtractAll(CHARS, [a], [b]),
};

export const EVERY_PATH: Shape = [ANY_SEGMENT, RUN];

export function shapesOverlap(a: readonly Shape[], b: readonly Shape[]): boolean {
  return a.some((x) => b.some((y) => overlap(SEGMENTS, x, y)));
}

export function shapesCover(outer: readonly Shape[], inner: readonly Shape[]): boolean {
  return inner.every((y) => outer.some((x) => covers(SEGMENTS, x, y)));
}

/** Whether a canonical path can have this shape: it has a segment, and none but the last is empty. */
export function isPossible(shape: Shape): boolean {
  const last = shape.findLastIndex((segment) => segment !== RUN);
  return shape.length > 0 && shape.every((segment, index) => segment.length > 0 || index === last);
}

export function subtractShapes(from: readonly Shape[], holes: readonly Shape[]): Shape[] | undefined {
  return subtractAll(SEGMENTS, from, holes)?.filter(isPossible);
}

function withoutBraces(tokens: readonly Token[]): Token[][] {
  let variants: Token[][] = [[]];
  for (const token of tokens) {
    if (token.kind === 'either') {
      const branches = token.branches.flatMap(withoutBraces);
      variants = variants.flatMap((start) => branches.map((branch) => [...start, ...branch]));
    } else for (const variant of variants) variant.push(token);
  }
  return variants;
}

function toShape(tokens: readonly Token[]): Shape {
  const shape: (Segment | typeof RUN)[] = [];
  let segment: (Chars | typeof RUN)[] = [];
  for (const token of tokens) {
    if (token.kind === 'star') segment.push(RUN);
    else if (token.kind === 'trailing') shape.push(...EVERY_PATH);
    else if (token.kind === 'middle') shape.push(RUN, (segment = []));
    else if (token.kind === 'one' && token.chars === SLASH) shape.push((segment = []));
    else if (token.kind === 'one') segment.push(token.chars);
  }
  return shape;
}

const known = new Map<string, Shape[]>();

/** The shapes of a glob of our own making, which starts with a slash and has no class that matches one. */
export function shapesOf(glob: string): Shape[] {
  const shapes = known.get(glob) ?? withoutBraces(parseGlob(glob)).map(toShape);
  known.set(glob, shapes);
  return shapes;
}
