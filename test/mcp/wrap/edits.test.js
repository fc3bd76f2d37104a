import fc from 'fast-check';
import { applyEdits, parse, parseTree } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { originalOf, unwrapEdits, wrapEdits } from '../../../src/mcp/wrap/edits.ts';

const gap = fc.constantFrom('', ' ', '\n  ', '\r\n\t', ' /* a, "b" */ ', ' // "c", d\n  ');
const word = fc.constantFrom('"-y"', '"--"', '"a // b"', '"\\u0041/*"', '"${input:x}"');
const list = (items) =>
  fc.tuple(fc.array(gap, { minLength: 12, maxLength: 12 }), fc.boolean()).map(([gaps, trails]) => {
    const spaced = items.map((item, index) => gaps[2 * index] + item + gaps[2 * index + 1]);
    return spaced.join(',') + (trails && items.length > 0 ? ',' : '') + gaps[11];
  });
const args = fc.option(fc.array(word, { maxLength: 4 }).chain(list));
const entry = fc.tuple(args, fc.boolean()).chain(([words, isReversed]) => {
  const members = [
    '"command": "n\\u0070x"',
    ...(words === null ? [] : [`"args": [${words}]`]),
    '"env": {"A": "1"}',
  ];
  return list(isReversed ? members.reverse() : members).map((inner) => `{${inner}}`);
});
const tree = (text) => parseTree(text, [], { allowTrailingComma: true });
const OWN = ['/node', '/b2c.js', 'mcp', 'run', 'npm:"x"', '--'];

test('in any layout, wrapping keeps the comments and unwrapping gives the same bytes', () => {
  const holds = (text, wanted) => {
    const before = parse(text);
    const length = Math.min(wanted, before.args?.length ?? 0);
    const original = originalOf(text, tree(text), length);
    const wrapped = applyEdits(text, wrapEdits(text, tree(text), original, OWN));
    const errors = [];
    const expected = {
      ...before,
      command: OWN[0],
      args: [...OWN.slice(1), ...(before.args ?? []).slice(length)],
    };
    expect([parse(wrapped, errors, { allowTrailingComma: true }), errors]).toEqual([expected, []]);
    expect(wrapped.match(/\/\* a|\/\/ "c"/g)).toEqual(text.match(/\/\* a|\/\/ "c"/g));
    expect(applyEdits(wrapped, unwrapEdits(wrapped, tree(wrapped), original, OWN.length - 1))).toBe(text);
  };
  fc.assert(fc.property(entry, fc.nat(3), holds), { seed: 1, numRuns: 1000 });
});
