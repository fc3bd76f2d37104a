import fc from 'fast-check';
import { minimatch } from 'minimatch';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { METHODS } from '../../src/catalog/operation.js';
import { canonicalPath } from '../../src/policy/canonical.js';
import { diffPolicies } from '../../src/policy/openshell/diff/diff.js';
import { Evaluator } from '../../src/policy/openshell/evaluate.js';
import { pathShapes } from '../../src/policy/glob/from-minimatch.js';
import { GlobSet } from '../../src/policy/glob/glob-set.js';
import { renderShapes } from '../../src/policy/glob/render.js';
import { subtractShapes } from '../../src/policy/glob/shape.js';
import { parsePolicy } from '../../src/policy/openshell/parse/parse.js';
import { INSTANCE, LEVELS, NODE, SCAPI, sandboxPolicy, smallPolicy } from '../support/policies.js';

const scale = Number(process.env.PROPERTY_SCALE ?? 1);
const check = (numRuns, ...args) =>
  fc.assert(fc.property(...args), { seed: 20261225, numRuns: numRuns * scale, endOnFailure: true });
const pick = (...values) => fc.constantFrom(...values);
const several = (item, minLength, maxLength) => fc.array(item, { minLength, maxLength, size: 'max' });
const joined = (segment, min, max) => several(segment, min, max).map((segments) => `/${segments.join('/')}`);

const word = pick('a', 'A', 'b', 'ab', 'aB', 'ba', 'a.b', '.a', 'a,b', '%20', 'a-', '!');
const path = fc.tuple(joined(word, 1, 4), pick('', '', '/')).map((parts) => parts.join(''));
const piece = pick(
  'a',
  'B',
  'ab',
  '*',
  '**',
  '**',
  'a*',
  '*b',
  '*a*',
  '?',
  '??',
  '[a-b]',
  '[!a]',
  '{a,ab}',
  '{a/b,b}',
  '@(a|ba)',
  'a?(b)',
  'a,b',
  '[!-]',
  '%20',
);
const pattern = fc
  .tuple(pick('', '', '', '', '!', '**'), joined(piece, 1, 3), pick('', '', '', '/'))
  .map((parts) => parts.join(''));
const matcher = (shapes) => {
  const set = new GlobSet(renderShapes(shapes));
  return (text) => set.match(text).length > 0;
};

test('a translated pattern matches what minimatch does, or says that it matches more', () => {
  check(400, pattern, several(path, 40, 40), (glob, paths) => {
    const { shapes, exact } = pathShapes(glob);
    const matches = matcher(shapes);
    for (const text of ['/', ...paths]) {
      const expected = minimatch(text, glob, { dot: true, nocase: true });
      if (exact || expected) expect(matches(text), `${glob} on ${text}`).toBe(expected);
    }
  });
});

test('a difference of patterns holds exactly the paths of one that are not in the other', () => {
  let written = 0;
  check(400, pattern, pattern, several(path, 60, 60), (from, hole, paths) => {
    const [a, b] = [pathShapes(from).shapes, pathShapes(hole).shapes];
    const rest = subtractShapes(a, b);
    if (!rest) return;
    written++;
    const [inA, inB, inRest] = [a, b, rest].map(matcher);
    for (const text of ['/', ...paths])
      expect(inRest(text), `${from} less ${hole} on ${text}`).toBe(inA(text) && !inB(text));
  });
  expect(written).toBeGreaterThan(200);
});

test('a canonical path is its own canonical path', () => {
  const raw = joined(
    several(pick('a', '.', '..', ';', '%2e', '%2F', '%3b', '%25', '%40', ' ', '[', '\\'), 0, 3).map((parts) =>
      parts.join(''),
    ),
    1,
    4,
  );
  check(2000, raw, (text) => {
    const once = canonicalPath(text);
    if (once.path) expect(canonicalPath(once.path)).toEqual(once);
  });
});

const BASES = [
  [INSTANCE, '/s/-/dw/data/v25_6'],
  [INSTANCE, '/dw/data/v19_5'],
  [INSTANCE, '/s/-/dw'],
  [INSTANCE, '/on/demandware.servlet/webdav/Sites'],
  [SCAPI, '/operation/jobs/v1/organizations/f_ecom_abcd_001'],
  [SCAPI, '/operation/jobs/v1/organizations/f_ecom_abcd_prd'],
  ['cloud.mobify.com', '/api'],
  ['account.demandware.com', '/dw/rest/v1'],
];
const resource = pick(
  'a',
  'ab',
  'A',
  'users',
  'Cartridges',
  'a.zip',
  'site_search',
  'batch',
  'reset',
  'password',
  'a%2Fb',
);
const tail = fc.oneof(
  joined(resource, 1, 3),
  fc
    .tuple(pick('a', 'ab', 'AB', 'b', 'reset'), pick('', '/1'))
    .map(([id, rest]) => `/jobs/${id}/executions${rest}`),
  pick('/sites/a/cartridges', '/users/a/password'),
);
const request = fc
  .tuple(
    pick(...BASES),
    tail,
    pick('', '', '', '/'),
    pick(...METHODS, 'POST', 'POST', 'GET', 'DELETE', 'TRACE'),
    pick({}, {}, {}, { method: ['DELETE'] }),
  )
  .map(([[host, base], rest, slash, method, query]) => ({
    host,
    port: 443,
    method,
    path: base + rest + slash,
    query,
  }));

const action = pick('allow', 'allow', 'block', 'block', 'confirm');
const method = pick('GET', 'post', 'DELETE', 'PUT', 'HEAD', 'P*', '{POST,DELETE}');
const rulePath = fc
  .tuple(
    pick('/**', '/**', '/s/*/dw/data/*', ...BASES.map(([, base]) => base)),
    joined(fc.oneof(resource, pick('*', '**', 'a*', '*.zip', '+(a|b)')), 1, 2),
  )
  .map((parts) => parts.join(''));
const rule = fc.oneof(
  fc.record({ action, path: rulePath }),
  fc.record({ action, path: rulePath, method }),
  fc.record({ action, job: pick('*', 'a', 'a*', '{ab,b}', '*b') }),
  fc.record({ action, method }),
);

test('the compiled policy never allows what decide denies, and equals it where nothing was lost', () => {
  let exact = 0;
  check(120, pick(...LEVELS), several(rule, 1, 4), several(request, 400, 400), (level, rules, requests) => {
    const { answers, warnings } = sandboxPolicy({ level, rules });
    const isExact = !warnings.some((warning) => warning.includes('cannot except'));
    if (isExact) exact++;
    const wrong = requests.find((each) => {
      const { decided, compiled } = answers(each);
      return compiled !== decided && (compiled || isExact);
    });
    expect(wrong, JSON.stringify({ level, rules, wrong, answers: wrong && answers(wrong) })).toBeUndefined();
  });
  expect(exact).toBeGreaterThan(60);
});

test('a stricter level never allows more', () => {
  check(25, several(rule, 0, 3), several(request, 400, 400), (rules, requests) => {
    const policies = LEVELS.map((level) => sandboxPolicy({ level, rules }));
    const wrong = requests.find((each) => {
      const answers = policies.map(({ answers }) => answers(each));
      return ['decided', 'compiled'].some((form) =>
        answers.some((answer, index) => answer[form] && answers[index + 1]?.[form] === false),
      );
    });
    expect(wrong, JSON.stringify({ rules, wrong })).toBeUndefined();
  });
});

test('the YAML says what the document does, and a gateway would take it', () => {
  const hostile = { path: '/**/"$(a)"\'#: {{b}}\u2028', action: 'block' };
  check(8, pick(...LEVELS), several(rule, 0, 2), (level, rules) => {
    const { yaml, document } = sandboxPolicy({
      level,
      rules: [hostile, ...rules],
      extraHosts: [{ host: '2001:db8::1', port: 8443 }],
    });
    expect(parse(yaml, { version: '1.1' })).toEqual(document);
    expect(parsePolicy(yaml, 'policy.yaml')).toEqual(document);
  });
});

const fileRule = fc.record(
  {
    method: pick('GET', 'POST', '*'),
    path: joined(pick('a', 'b', '*', '**', 'a*', '[!a]', '{a,b/a}'), 1, 3),
    query: pick({ q: 'a' }, { q: '*' }, { q: { any: ['a', 'b'] } }),
  },
  { requiredKeys: ['method', 'path'] },
);
const fileEndpoint = fc.record(
  {
    host: pick('api.example.com', '*.example.com'),
    path: pick('/a/**', '/*'),
    enforcement: pick('enforce', 'enforce', 'enforce', 'audit'),
    allow_encoded_slash: fc.boolean(),
    rules: several(
      fileRule.map((allow) => ({ allow })),
      1,
      3,
    ),
    deny_rules: several(fileRule, 1, 2),
  },
  { requiredKeys: ['rules'] },
);
const fileRequest = fc.record({
  host: pick('api.example.com', 'b.example.com'),
  port: pick(443),
  binary: pick(NODE),
  method: pick('GET', 'HEAD', 'POST', 'PUT'),
  path: fc
    .tuple(joined(pick('a', 'b', 'ab', 'c', 'a%2Fb'), 1, 3), pick('', '/'))
    .map((parts) => parts.join('')),
  query: pick({}, { q: ['a'] }, { q: ['a', 'b'] }, { q: ['a.b'] }),
});

test('every example of a diff is real, and no difference is missed', () => {
  check(
    150,
    fileEndpoint,
    fileEndpoint,
    fc.subarray(['host', 'path', 'enforcement', 'rules', 'deny_rules']),
    several(fileRequest, 200, 200),
    (first, second, kept, requests) => {
      const documents = [
        first,
        {
          ...second,
          ...Object.fromEntries(kept.filter((key) => key in first).map((key) => [key, first[key]])),
        },
      ].map((endpoint) => smallPolicy(endpoint));
      const [before, after] = documents.map((document) => new Evaluator(document));
      const gains = (from, to) => (each) => !from.evaluate(each).allowed && to.evaluate(each).allowed;
      const { widened, narrowed } = diffPolicies(...documents);
      for (const [changes, isReal] of [
        [widened, gains(before, after)],
        [narrowed, gains(after, before)],
      ]) {
        for (const change of changes) expect(isReal(change.request), JSON.stringify(change)).toBe(true);
        if (requests.some(isReal)) expect(changes).not.toEqual([]);
      }
    },
  );
});
