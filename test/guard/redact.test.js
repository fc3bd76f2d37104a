import fc from 'fast-check';
import { expect, test } from 'vitest';
import { redactParams } from '../../src/guard/redact.js';

test('flat parameters are redacted just as they would be inside others', () => {
  const key = fc.constantFrom('name', 'value', 'note', 'password', 'max_tokens');
  const text = fc.constantFrom('a red sphere', 'token', 'Bearer ABCDEFGH', 'a?password=b', 'x'.repeat(2000));
  const holds = (params) => void expect(`[${redactParams(params).json}]`).toBe(redactParams([params]).json);
  const flat = fc.dictionary(key, fc.oneof(text, fc.integer(), fc.boolean()), { maxKeys: 3 });
  fc.assert(fc.property(flat, holds), { seed: 6, numRuns: 300 });
});
