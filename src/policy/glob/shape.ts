import { memoize } from '../../base/memoize.js';
import { type Items, type Pattern, RUN, covers, overlap, subtractAll } from './sequence.js';
import { type Chars, NOT_SLASH, parseGlob } from './syntax.js';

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
  overlap: (a, b) => a === b || overlap(CHARS, a, b),
  covers: (outer, inner) => outer === inner || covers(CHARS, outer, inner),
  narrow: (a, b) => (covers(CHARS, a, b) ? b : a),
  subtract: (a, b) => subtractAll(CHARS, [a], [b]),
};

export const EVERY_PATH: Shape = [ANY_SEGMENT, RUN];

export function shapesOverlap(a: readonly Shape[], b: readonly Shape[]): boolean {
  return a.some((x) => b.some((y) => overlap(SEGMENTS, x, y)));
}

/** Whether a canonical path can have this shape: it has a segment, and none but the last is empty. */
export function isPossible(shape: Shape): boolean {
  const last = shape.findLastIndex((segment) => segment !== RUN);
  return shape.length > 0 && shape.every((segment, index) => segment.length > 0 || index === last);
}

export function subtractShapes(from: readonly Shape[], holes: readonly Shape[]): Shape[] | undefined {
  return subtractAll(SEGMENTS, from, holes)?.filter(isPossible);
}

/** Spells out braces, which our own globs neither nest nor escape. */
function withoutBraces(glob: string): string[] {
  const open = glob.indexOf('{');
  if (open < 0) return [glob];
  const close = glob.indexOf('}', open);
  const rests = withoutBraces(glob.slice(close + 1));
  const branches = glob.slice(open + 1, close).match(/(?:\[[^\]]*\]|\\.|[^,])+/g) ?? [];
  return branches.flatMap((branch) => rests.map((rest) => glob.slice(0, open) + branch + rest));
}

const readSegment = memoize((text: string): Segment | typeof RUN =>
  text === '**' ? RUN : parseGlob(text).map((token) => (token.kind === 'one' ? token.chars : RUN)),
);

/** The shapes of a glob of our own making, which starts with a slash and has no class that matches one. */
export const shapesOf = memoize((glob: string): Shape[] =>
  withoutBraces(glob).map((text) => {
    const shape = text
      .slice(1)
      .split(/\/(?!\])/)
      .map(readSegment);
    return shape.at(-1) === RUN ? [...shape.slice(0, -1), ...EVERY_PATH] : shape;
  }),
);
