import { expect, test } from 'vitest';
import { silenceLimits } from '../../src/proxy/upstream.js';

test.each([
  ['GET', undefined, [60_000, 300_000]],
  ['PROPFIND', undefined, [300_000, 300_000]],
  ['GET', 'journal', [30_000, 30_000]],
  ['PROPFIND', 'journal', [30_000, 30_000]],
  ['POST', 'journal', [300_000, 300_000]],
])('a server may be silent on a %s for the purpose %s for %j ms', (method, purpose, limits) => {
  expect(silenceLimits({ purpose, outgoing: { method } })).toEqual(limits);
});
