import { posix } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { belowAnyOf, holdBack } from '../../src/openshell/work/hold-back.ts';
import { patchOf } from '../../src/openshell/work/patch.ts';

const version = (text) => ({ kind: text === undefined ? 'deleted' : 'file', bytes: Buffer.from(text ?? '') });
const EMPTY_PROJECT = {
  kindAt: () => undefined,
  isLeftOut: belowAnyOf(['local']),
  isReadByGit: () => false,
  isGuardrails: () => false,
  otherNames: () => [],
};
const holdOf = (path, before, after = 'x') =>
  holdBack({ path, uploaded: version(before), inside: version(after) }, EMPTY_PROJECT);

test('a path that passes is plain, and reaches nothing protected under any spelling', () => {
  const piece = fc.constantFrom(
    '/',
    '/',
    '.',
    '..',
    ' ',
    '\u200c',
    '\\',
    'a',
    '.git',
    '.GiT',
    '.VScode',
    'LOCAL',
    '.env',
  );
  const paths = fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join(''));
  const property = fc.property(paths, (path) => {
    if (holdOf(path)) return;
    expect(posix.resolve('/project', path)).toBe(`/project/${path}`);
    expect(path.replaceAll('\u200c', '')).not.toMatch(/\\|(^local|(^|\/)\.(git|vscode|env))[. ]*(\/|$)/i);
  });
  fc.assert(property, { seed: 20261226, numRuns: 5000 });
});

test.each([
  ['src/ü [1].js', undefined, 'x', undefined],
  ['package.json', '{}', '\uFEFF{"dependencies":{"a":"1"},"scripts":{"test":"a"}}\r\n', undefined],
  ['package.json', '{"scripts":{"prepare":"a"}}', '{"scripts":{"prepare":"b"}}', 'runs'],
  ['package.json', '{}', '{"b2c":', 'runs'],
  ['eslint.config.mjs', 'a', 'b', 'runs'],
  ['a/.lintstagedrc.json', undefined, '{}', 'runs'],
  ['.opencode/plugin/a.js', undefined, 'x', 'runs'],
  ['.mise.toml', undefined, 'x', 'runs'],
  ['.eslintrc.json', '{}', '{ }', undefined],
  ['Package.JSON', undefined, '{"b2c":{}}', 'redirects'],
  ['.gitignore', 'a\n# note\n', 'a\r\nb\r\n', undefined],
  ['.gitignore', 'a\n', 'a\n!dw.json\n', 'unignores'],
])('%s, from %j to %j: %s', (path, before, after, hold) => {
  expect(holdOf(path, before, after)).toBe(hold);
});

test('files that take too long to compare are shown whole', () => {
  let now = 0;
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => (now += 5000));
  const lines = patchOf({ path: 'a', uploaded: version('1\n2\n'), inside: version('3\n') });
  clock.mockRestore();
  expect(lines.slice(3)).toEqual(['@@ -1,2 +1,1 @@', '-1', '-2', '+3']);
});
