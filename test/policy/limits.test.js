import { describe, expect, test } from 'vitest';
import { decide } from '../../src/policy/decide.js';
import { excessOver } from '../../src/policy/limits/excess.js';
import { lostLimits } from '../../src/policy/limits/loosening.js';
import { ceilings } from '../support/guardrails.js';
import {
  DATA,
  DAV,
  INSTANCE,
  PASSES,
  REFUSED,
  SCAPI,
  sandboxPolicy,
  smallPolicy,
  toRequest,
} from '../support/policies.js';

const ALLOW_ALL = { path: '/**', action: 'allow' };
const under = (limit, choices) => sandboxPolicy({ ceilings: ceilings(limit), ...choices });
const decisionOf = ({ policy }, line, more) => decide(policy, { ...toRequest(line), ...more });

describe('a limit on the level', () => {
  test('yields to no allow rule and no confirmation, and leaves searches open', () => {
    const sandbox = under({ level: 'READ_ONLY' }, { level: 'READ_ONLY', confirm: true, rules: [ALLOW_ALL] });
    expect(sandbox.answers(`POST ${DATA}/product_search`)).toEqual(PASSES);
    expect(sandbox.answers(`PUT ${DAV}/Cartridges/v1/a.js`)).toEqual(REFUSED);
    const { verdict, reason, remedy } = decisionOf(sandbox, `PUT ${DAV}/Cartridges/v1/a.js`);
    expect(verdict).toBe('deny');
    expect(reason).toContain('guardrails.yaml, line 3');
    expect(remedy).toEqual({ text: expect.not.stringContaining('--') });
    expect(sandbox.warnings).toEqual([]);
  });

  test('keeps a policy with wide allow rules well within the size that OpenShell takes', () => {
    const rules = ['code_versions', 'Cartridges', 'products', 'Impex', 'catalogs'].map((name) => ({
      path: `/**/${name}/**`,
      action: 'allow',
    }));
    const limited = under({ level: 'NO_DELETE' }, { level: 'READ_ONLY', rules });
    expect(limited.yaml.length).toBeLessThan(128 * 1024);
    const atLimit = under({ level: 'NO_DELETE' }, { level: 'NO_DELETE', rules });
    expect(atLimit.yaml.length).toBeLessThanOrEqual(sandboxPolicy({ level: 'NO_DELETE', rules }).yaml.length);
    expect(limited.answers(`PUT ${DAV}/Cartridges/v1/a.js`)).toEqual(PASSES);
    expect(limited.answers(`DELETE ${DAV}/Cartridges/_sync-1.zip`)).toEqual(PASSES);
    expect(limited.answers(`DELETE ${DAV}/Cartridges/v1/a.js`)).toEqual(REFUSED);
  });

  test('lets an allow rule open what lies between the level and the limit', () => {
    const rules = [
      { path: '/**/code_versions/**', action: 'allow' },
      { job: 'reindex', action: 'allow' },
    ];
    const { answers } = under({ level: 'NO_DELETE' }, { level: 'READ_ONLY', rules });
    expect(answers(`PATCH ${DATA}/code_versions/v1`)).toEqual(PASSES);
    expect(answers(`POST ${DATA}/jobs/reindex/executions`)).toEqual(PASSES);
    expect(answers(`POST ${DATA}/product_search`)).toEqual(PASSES);
    expect(answers(`DELETE ${DATA}/code_versions/v1`)).toEqual(REFUSED);
    expect(answers(`PATCH ${DATA}/products/1`)).toEqual(REFUSED);
  });

  test('sees a reset in a body, whatever rule allows the request', () => {
    const sandbox = under({ level: 'NO_DELETE' }, { level: 'NO_DELETE', rules: [ALLOW_ALL] });
    const line = 'POST admin.dx.commercecloud.salesforce.com/api/v1/sandboxes/1/operations';
    expect(decisionOf(sandbox, line, { operation: 'start' }).verdict).toBe('allow');
    expect(decisionOf(sandbox, line, { operation: 'reset' }).verdict).toBe('deny');
  });
});

describe("a limit's rule", () => {
  const noDeletes = { rules: [{ method: 'DELETE', path: '/**/products/*', action: 'block' }] };

  test.each([
    `DELETE ${DATA}/products/1`,
    `DELETE ${DATA}/PRODUCTS/1/`,
    `DELETE ${INSTANCE}/dw/data/v19_5/%70roducts/1`,
    `POST ${DATA}/products/1?method=DELETE`,
    `POST ${DATA}/products/1`,
    `POST ${INSTANCE}/s/-/dw/batch`,
    'DELETE api.example.com/products/1',
  ])('holds at NONE, and before an allow rule, against %s', (line) => {
    const sandbox = under(noDeletes, {
      rules: [ALLOW_ALL],
      extraHosts: [{ host: 'api.example.com', port: 443 }],
    });
    expect(sandbox.answers(line)).toEqual(REFUSED);
    expect(decisionOf(sandbox, line).rule).toBe('limit in guardrails.yaml, line 4');
    expect(sandbox.answers(`DELETE ${DATA}/catalogs/1`)).toEqual(PASSES);
  });

  test('turns a permission into a question, and never a refusal', () => {
    const sandbox = under({ rules: [{ path: '/**/products/*', action: 'confirm' }] }, { level: 'NO_DELETE' });
    expect(decisionOf(sandbox, `PUT ${DATA}/products/1`).verdict).toBe('confirm');
    expect(decisionOf(sandbox, `DELETE ${DATA}/products/1`).verdict).toBe('deny');
    expect(sandbox.answers(`PUT ${DATA}/products/1`)).toEqual(REFUSED);
  });

  test('blocks, even after an entry that only asks', () => {
    const limits = ceilings(
      { rules: [{ job: '*', action: 'confirm' }] },
      { rules: [{ job: 'wipe', action: 'block' }] },
    );
    expect(decisionOf(sandboxPolicy({ ceilings: limits }), `POST ${DATA}/jobs/wipe/executions`).verdict).toBe(
      'deny',
    );
  });
});

describe("another instance's limit", () => {
  const host = 'production-eu-shop.example.com';
  const dev = (more) =>
    sandboxPolicy({
      otherCeilings: ceilings({ instances: ['production-*', '*_prd'], level: 'READ_ONLY', ...more }),
      extraHosts: [{ host, port: 443 }],
      rules: [ALLOW_ALL],
    });
  const products = (tenant) => `${SCAPI}/product/products/v1/organizations/f_ecom_${tenant}/products/1`;

  test('holds on an extra host and on its tenant, and not on this instance', () => {
    const { answers } = dev();
    for (const line of [
      `POST ${host}/s/-/dw/batch`,
      `GET ${host}/dw/data/v1/a?method=DELETE`,
      `DELETE ${products('abcd_PRD')}`,
    ])
      expect(answers(line), line).toEqual(REFUSED);
    for (const line of [`GET ${host}/`, `GET ${products('abcd_prd')}`, `DELETE ${products('abcd_001')}`])
      expect(answers(line), line).toEqual(PASSES);
  });

  test('closes reads too where it guards customer data', () => {
    const { answers } = dev({ customerData: 'mask' });
    expect(answers(`GET ${host}/`)).toEqual(REFUSED);
    expect(answers(`GET ${products('abcd_prd')}`)).toEqual(REFUSED);
  });
});

describe('a policy file', () => {
  const excess = (limit, document) =>
    excessOver(under(limit, { level: 'READ_ONLY' }).policy.input, document).join('\n');

  test('exceeds a limit only if it allows more, and then gets an example', () => {
    const { document } = sandboxPolicy({ level: 'NO_DELETE' });
    expect(excess({ level: 'NO_DELETE' }, document)).toBe('');
    expect(excess({ level: 'READ_ONLY' }, document)).toMatch(
      /It allows PUT https:\S+, against the limit in guardrails.yaml, line 3/,
    );
    expect(excess({ rules: [{ job: '*', action: 'block' }] }, document)).toMatch(/jobs\/\S+\/executions/i);
  });

  test.each([['oauth'], ['webdav'], ['mrt']])(
    'that was generated for %s alone is within its limits',
    (login) => {
      const limit = { level: 'NO_DELETE', codeVersions: ['agent-*'], rules: [{ job: '*', action: 'block' }] };
      const { policy, document } = under(limit, { level: 'NO_DELETE', logins: [login] });
      expect(excessOver(policy.input, document)).toEqual([]);
    },
  );

  test('is held to --customer-data as to a limit', () => {
    const customerData = { mode: 'block', fields: { mask: [], keep: [] } };
    const blocked = sandboxPolicy({ level: 'READ_ONLY', customerData });
    expect(excessOver(blocked.policy.input, blocked.document)).toEqual([]);
    const { document } = sandboxPolicy({ level: 'READ_ONLY' });
    expect(excessOver(blocked.policy.input, document)[0]).toContain('against --customer-data');
  });

  test.each([
    [{ extraHosts: ['*.example.com'] }, { protocol: undefined, rules: undefined }, false],
    [{ extraHosts: ['git.example.com'] }, {}, true],
    [{ extraHosts: ['*.example.com'] }, { host: '*.example.org' }, true],
    [{ level: 'READ_ONLY' }, {}, false],
    [{ level: 'READ_ONLY' }, { enforcement: 'audit' }, true],
    [{ level: 'READ_ONLY' }, { host: INSTANCE, port: 8443 }, true],
    [{ level: 'READ_ONLY' }, { host: INSTANCE, protocol: 'graphql' }, true],
  ])('under %j, an endpoint with %j exceeds it: %s', (limit, endpoint, exceeds) => {
    expect(excess(limit, smallPolicy(endpoint)) !== '').toBe(exceeds);
  });
});

test.each([
  [[{ level: 'NO_DELETE' }], [{ level: 'READ_ONLY' }], 0],
  [[{ level: 'READ_ONLY' }], [{ level: 'NO_DELETE' }], 1],
  [[{ level: 'READ_ONLY', undo: 'required' }], [{ undo: 'required' }, { level: 'READ_ONLY' }], 0],
  [[{ level: 'READ_ONLY' }], [{ instances: ['*_prd'], level: 'READ_ONLY' }], 1],
  [[{ instances: ['production-*'], level: 'READ_ONLY' }], [{ instances: ['PROD*'], level: 'READ_ONLY' }], 0],
  [[{ instances: ['a*'], customerData: 'mask' }], [{ instances: ['a?'], customerData: 'block' }], 1],
  [[{ customerData: 'block' }], [{ customerData: 'mask' }], 1],
  [[{ codeVersions: ['agent-*'] }], [{ codeVersions: ['agent-1'] }], 0],
  [[{ codeVersions: ['agent-*'] }], [{ codeVersions: ['agent-*', 'live'] }], 1],
  [[{ mrtEnvironments: ['shop/preview'] }], [{ mrtEnvironments: ['shop/*'] }], 1],
  [[{ rules: [{ job: '*', action: 'confirm' }] }], [{ rules: [{ job: '*', action: 'block' }] }], 0],
  [[{ rules: [{ job: '*', action: 'block' }] }], [{ rules: [{ job: '*', action: 'confirm' }] }], 1],
  [[{ extraHosts: [], sandboxes: ['abcd-001'] }], [], 2],
])('from %j to %j loses %i', (before, after, lost) => {
  expect(lostLimits(ceilings(...before), ceilings(...after))).toHaveLength(lost);
});

test('opening a host is not advised where a limit would refuse the request there', () => {
  const sandbox = under(
    { rules: [{ method: 'DELETE', action: 'block' }] },
    { level: 'NONE', otherCeilings: ceilings({ instances: ['live.*'], level: 'READ_ONLY' }) },
  );
  const adviceFor = (method, host) => decide(sandbox.policy, { method, host, port: 443, path: '/a' }).remedy;
  expect(adviceFor('GET', 'live.example.org').allowHost).toBe('live.example.org');
  expect(adviceFor('PUT', 'other.example.org').allowHost).toBe('other.example.org');
  for (const request of [
    ['PUT', 'live.example.org'],
    ['DELETE', 'other.example.org'],
  ])
    expect(adviceFor(...request)).toEqual({ text: expect.stringContaining('Nothing can loosen') });
});

test('the example for a host that is open without rules is a write that the limit refuses', () => {
  const { policy } = under({ level: 'READ_ONLY' }, { level: 'READ_ONLY' });
  const open = { binaries: [{ path: '/usr/bin/curl' }], endpoints: [{ host: INSTANCE, port: 443 }] };
  expect(excessOver(policy.input, { version: 1, network_policies: { open } })).toEqual([
    expect.stringMatching(/^It allows (DELETE|PUT) .*line 3/),
  ]);
});
