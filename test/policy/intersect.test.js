import fc from 'fast-check';
import { expect, test } from 'vitest';
import { intersectShapes } from '../../src/policy/glob/intersect.js';
import { shapesOf, shapesOverlap } from '../../src/policy/glob/shape.js';

const pathOf = (...segments) =>
  fc
    .array(fc.constantFrom(...segments), { minLength: 1, maxLength: 4 })
    .map((parts) => shapesOf(`/${parts.join('/')}`));

test('an intersection matches a path exactly if both globs do', () => {
  const glob = pathOf('a', 'b', '*', '**', 'a*', '*b', '?');
  const property = fc.property(glob, glob, pathOf('a', 'b', 'ab'), (one, other, path) => {
    expect(shapesOverlap(intersectShapes(one, other), path)).toBe(
      shapesOverlap(one, path) && shapesOverlap(other, path),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
