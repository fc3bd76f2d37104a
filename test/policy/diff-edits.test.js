import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diffPolicies } from '../../src/policy/openshell/diff/diff.js';
import { Evaluator } from '../../src/policy/openshell/evaluate.js';
import { INSTANCE, LEVELS, sandboxPolicy } from '../support/policies.js';

const pick = (...values) => fc.constantFrom(...values);
const generated = Object.fromEntries(LEVELS.map((level) => [level, sandboxPolicy({ level }).document]));
const at = (list, index) => list[index % list.length];

test.each(LEVELS)('a redundant endpoint changes nothing at %s', (level) => {
  const edited = structuredClone(generated[level]);
  edited.network_policies.b2c_instance.endpoints.push({
    ...{ host: INSTANCE, port: 443, protocol: 'rest', enforcement: 'enforce', allow_encoded_slash: true },
    path: '/s/-/dw/data/*/sites',
    rules: [{ allow: { method: 'GET', path: '/s/-/dw/data/*/sites' } }],
  });
  expect(diffPolicies(generated[level], edited)).toMatchObject({ widened: [], narrowed: [] });
});

const rule = fc.record({
  method: pick('GET', 'POST', 'DELETE', '*'),
  path: pick(
    '/**',
    '/api/**',
    '/**/orders/**',
    '/s/-/dw/data/*/products/*',
    '/on/demandware.servlet/webdav/**',
  ),
});
const EDITS = {
  allow: (endpoint, { rule }) => endpoint.rules.push({ allow: rule }),
  deny: (endpoint, { rule }) => (endpoint.deny_rules ??= []).push(rule),
  dropAllow: ({ rules }, { index }) => rules.length > 1 && rules.splice(index % rules.length, 1),
  dropDeny: ({ deny_rules: rules }, { index }) => rules?.splice(index % rules.length, 1),
  audit: (endpoint) => (endpoint.enforcement = 'audit'),
  slashes: (endpoint) => (endpoint.allow_encoded_slash = !endpoint.allow_encoded_slash),
  endpoint: ({ host, port }, { rule, index }, endpoints) =>
    endpoints.push({
      ...{ host, port, protocol: 'rest', enforcement: 'enforce', rules: [{ allow: rule }] },
      ...(index % 2 && { path: rule.path }),
    }),
};
const edit = fc.record({ kind: pick(...Object.keys(EDITS)), rule, place: fc.nat(), index: fc.nat() });

test('a few edits to a generated policy are compared exactly', () => {
  const property = fc.property(
    pick(...LEVELS),
    fc.array(edit, { minLength: 1, maxLength: 4 }),
    (level, edits) => {
      const edited = structuredClone(generated[level]);
      const places = Object.values(edited.network_policies).flatMap(({ endpoints }) =>
        endpoints.map((endpoint) => ({ endpoint, endpoints })),
      );
      for (const each of edits) {
        const { endpoint, endpoints } = at(places, each.place);
        EDITS[each.kind](endpoint, each, endpoints);
      }
      const [before, after] = [generated[level], edited].map((document) => new Evaluator(document));
      const { widened, narrowed } = diffPolicies(generated[level], edited);
      expect(widened.filter(({ what }) => what.includes('too complex'))).toEqual([]);
      for (const { request } of [...widened, ...narrowed].filter((change) => change.request))
        expect(after.evaluate(request).allowed).not.toBe(before.evaluate(request).allowed);
    },
  );
  fc.assert(property, { seed: 11, numRuns: 20 * (process.env.PROPERTY_SCALE ?? 1) });
});
