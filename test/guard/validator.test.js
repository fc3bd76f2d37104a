import { expect, test } from 'vitest';
import * as z from 'zod';
import { InputValidator } from '../../dist/index.js';

const validator = new InputValidator()
  .requireString('name', { minLength: 2, maxLength: 3 })
  .forbidSubstrings('name', [';'])
  .requireNumber('size', { min: 0, max: 10 })
  .forbidSubstrings('script', ['exec(']);

test.each([
  ['{"name":"ab","size":0,"other":1}', undefined],
  ['{"name":"😀😀😀","size":10}', undefined],
  ['{"name":"😀","size":1}', 'name is shorter than the minimum length of 2'],
  ['{"name":"abcd","size":1}', 'name is longer than the maximum length of 3'],
  ['{"name":"a;","size":1}', 'name must not contain ";"'],
  ['{"name":null}', 'name is required'],
  ['{"name":12}', 'name must be a string'],
  ['{"name":"ab","size":"1"}', 'size must be a number'],
  ['{"name":"ab","size":1e999}', 'size must be a number'],
  ['{"name":"ab","size":-0.1}', 'size must be at least 0'],
  ['{"name":"ab","size":11}', 'size must be at most 10'],
  ['{"name":"ab","size":1,"script":[{"a":["\\u0065xec(1)"]}]}', 'script must not contain "exec("'],
  ['{"name":"ab","size":1,"script":{"exec(":1}}', 'script must not contain "exec("'],
  ['[]', 'the parameters must be an object'],
  ['{"name":', 'the parameters are not valid JSON'],
])('%s: %s', (json, error) => {
  expect(validator.validate(json)).toEqual({ ok: error === undefined, error });
});

test('rules apply after a zod schema', () => {
  const trimmed = new InputValidator(z.object({ name: z.string().trim() })).requireString('name', {
    maxLength: 1,
  });
  expect(trimmed.validate({ name: ' a ' }).ok).toBe(true);
  expect(trimmed.validate('{"name":1}').error).toMatch(/^name: .*expected string/);
});

test('bounds that would check nothing are refused', () => {
  expect(() => new InputValidator().requireString('a', { max: 5 })).toThrow(/maxLength/);
  expect(() => new InputValidator().requireNumber('a', { min: 2, max: 1 })).toThrow(/not above/);
});
