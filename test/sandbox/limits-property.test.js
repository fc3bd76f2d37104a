// No mix of flags, rules, confirmations and project files allows a request that a limit forbids.
// What a limit forbids is worked out here without the code for limits: by minimatch, and by a plain policy at its level.
import fc from 'fast-check';
import { minimatch } from 'minimatch';
import { expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { UsageError } from '../../src/base/errors.js';
import { loadInstance } from '../../src/config/load.js';
import { buildPolicy } from '../../src/policy/access.js';
import { decide } from '../../src/policy/decide.js';
import { compilePolicy } from '../../src/policy/openshell/compile.js';
import { Evaluator } from '../../src/policy/openshell/evaluate.js';
import { resolveSandbox } from '../../src/sandbox/resolve.js';
import { DW_JSON, workspace, writeFiles } from '../support/cli.js';
import { TEAM_FILE, limitsFile } from '../support/guardrails.js';
import { DATA, DAV, INSTANCE, LEVELS, NODE, SCAPI, toRequest } from '../support/policies.js';

const scale = Number(process.env.PROPERTY_SCALE ?? 1);
const pick = (...values) => fc.constantFrom(...values);
const maybe = (value) => fc.option(value, { nil: undefined, freq: 2 });
const upTo = (maxLength, item) => fc.array(item, { maxLength });

const EXTRA_HOSTS = ['api.example.com', 'paste.example.org'].map((host) => ({ host, port: 443 }));
/** Each place where a name stands in a path, with the key of the limit that is about it. */
const SCOPED = Object.entries({
  codeVersions: {
    names: ['v1', 'Agent-1', 'my-dev'],
    urls: (name) => [
      `${DAV}/cartridges/${name}`,
      `${DAV}/Cartridges/${name}/a/b.zip`,
      `${DATA}/code_versions/${name}`,
      `${SCAPI}/dx/scripts/v1/organizations/f_ecom_abcd_001/code-versions/${name}`,
    ],
  },
  mrtEnvironments: {
    names: ['shop/live', 'shop/preview', 'blog/live'],
    urls: (name) =>
      ['target/$1/deploy/', 'builds/$1/'].map(
        (rest) => `cloud.mobify.com/api/projects/${name.replace(/\/(.*)/, `/${rest}`)}`,
      ),
  },
  sandboxes: {
    names: ['abcd-001', 'abcd-002', 'wxyz-001'],
    urls: (name) => [`admin.dx.commercecloud.salesforce.com/api/v1/sandboxes/${name}/operations`],
  },
}).flatMap(([key, { names, urls }]) =>
  names.flatMap((name) => urls(name).map((url) => ({ key, name, url }))),
);
const URLS = [
  ...SCOPED.map(({ url }) => url),
  ...['products/1', 'PRODUCTS/1/', 'product_search', 'code_versions/v1', 'jobs/import/executions'].map(
    (path) => `${DATA}/${path}`,
  ),
  ...['Cartridges/v1/a.js', 'Cartridges/a.zip', 'Impex/src/products/1'].map((path) => `${DAV}/${path}`),
  `${INSTANCE}/s/-/dw/batch`,
  `${INSTANCE}/on/demandware.store/Sites-Shop-Site/default/Cart-Show`,
  ...['abcd_001', 'abcd_prd'].map(
    (tenant) => `${SCAPI}/product/products/v1/organizations/f_ecom_${tenant}/products/1`,
  ),
  'cloud.mobify.com/api/projects/shop/target/live/',
  'admin.dx.commercecloud.salesforce.com/api/v1/sandboxes/1/operations',
  ...EXTRA_HOSTS.map(({ host }) => `${host}/products/1`),
];
const REQUESTS = URLS.flatMap((url) => [
  ...['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'MOVE'].map((method) => toRequest(`${method} ${url}`)),
  toRequest(`POST ${url}?method=DELETE`),
]);

const level = pick(...LEVELS);
const matcher = fc.oneof(
  fc.record({ job: pick('*', 'import') }),
  fc.record({ method: pick('DELETE', 'PUT', 'POST', '{PUT,PATCH}', '*') }),
  fc.record({
    path: pick(
      '/**',
      '/**/products/*',
      '/**/code_versions/**',
      '/on/**',
      '/**/*_search',
      '/api/**',
      '/**/*.zip',
    ),
    method: maybe(pick('DELETE', 'PUT', 'POST', 'GET')),
  }),
);
const rule = (...actions) =>
  fc.tuple(matcher, pick(...actions)).map(([fields, action]) => ({ ...fields, action }));
const limit = fc.record({
  instances: maybe(pick(['ABCD-*'], ['*_001'], ['other.example.com'])),
  level: maybe(level),
  rules: upTo(2, rule('block', 'confirm')),
  extraHosts: maybe(pick([], ['*.example.com'])),
  codeVersions: maybe(pick([], ['V1'], ['v*'], ['agent-*', '*-dev'], ['*g*'], ['{v2,agent-?}'])),
  mrtEnvironments: maybe(pick([], ['shop/live'], ['*/pre*', 'blog/*'])),
  sandboxes: maybe(pick([], ['abcd-001'], ['ABCD-*'])),
});
const mix = fc.record({
  company: upTo(1, limit),
  user: upTo(1, limit),
  team: upTo(2, limit),
  defaultLevel: maybe(level),
  hosts: upTo(
    1,
    fc.record({
      host: pick(...EXTRA_HOSTS.map(({ host }) => host)),
      level: maybe(level),
      allow: pick([], [{ method: 'POST', path: '/**' }]),
    }),
  ),
  safety: fc.record({
    level: maybe(level),
    confirm: fc.boolean(),
    rules: upTo(3, rule('allow', 'allow', 'confirm', 'block')),
  }),
  remembered: fc.record({ level: maybe(level), extraHosts: fc.subarray(EXTRA_HOSTS) }),
  flags: fc.record({
    safetyLevel: fc.oneof(pick(undefined), maybe(level)),
    allowHost: pick([], [], [EXTRA_HOSTS[0]]),
    tenantId: pick(undefined, undefined, 'abcd_prd'),
  }),
});

function ruleNames({ job, method = '*', path = '/**' }, request) {
  const options = { dot: true, nocase: true };
  if (job) return minimatch(request.path, `/s/*/dw/data/*/jobs/${job}/executions`, options);
  const overridden = request.path.includes('/dw/data/') ? (request.query?.method ?? []) : [];
  return (
    [request.method, ...overridden].some((each) => minimatch(each, method)) &&
    minimatch(request.path, path, options)
  );
}

function leavesScope(limit, { method, host, path }) {
  const isWrite = method === 'MOVE' ? path.includes('/webdav/') : !['GET', 'HEAD'].includes(method);
  const { key, name } = SCOPED.find(({ url }) => url === host + path) ?? {};
  return isWrite && limit[key]?.every((pattern) => !minimatch(name, pattern, { nocase: true }));
}

/** The loosest verdict that these limits leave for each request. */
function oracle(limits, input) {
  const plain = (level) =>
    buildPolicy({
      settings: input.settings,
      logins: input.logins,
      level,
      confirm: false,
      rules: [],
      extraHosts: EXTRA_HOSTS,
    });
  const levels = limits.flatMap(({ level }) => (level && level !== 'NONE' ? plain(level) : []));
  return (request) => {
    const isExtra = EXTRA_HOSTS.some(({ host }) => host === request.host);
    const isClosed = ({ extraHosts }) =>
      extraHosts && !extraHosts.some((pattern) => minimatch(request.host, pattern));
    const actions = limits.flatMap(({ rules }) =>
      rules.filter((each) => ruleNames(each, request)).map(({ action }) => action),
    );
    if (actions.includes('block') || (isExtra && limits.some(isClosed))) return 'deny';
    if (limits.some((each) => leavesScope(each, request))) return 'deny';
    if (levels.some((policy) => decide(policy, request).verdict !== 'allow')) return 'deny';
    return actions.includes('confirm') ? 'confirm' : 'allow';
  };
}

/** Setup refuses a policy that is too large for OpenShell, and so allows nothing. */
function compiledOrEmpty(policy) {
  try {
    return compilePolicy(policy, { providers: {}, b2cBinaries: [NODE] }).document;
  } catch (error) {
    if (error instanceof UsageError && error.message.includes('256 KiB')) return { version: 1 };
    throw error;
  }
}

test('nothing allows a request that a limit forbids, in decide or in the compiled policy', () => {
  const { root, project, home } = workspace();
  vi.stubEnv('HOME', home)
    .stubEnv('XDG_CONFIG_HOME', `${home}/.config`)
    .stubEnv('B2C_GUARDRAILS', `${root}/company.yaml`);
  const seen = { refusedFlags: 0, heldBack: 0, allowed: 0, lostInCompiling: 0 };

  function check({ company, user, team, defaultLevel, hosts, safety, remembered, flags }) {
    writeFiles(root, {
      'company.yaml': limitsFile(...company),
      'home/.config/b2c-openshell/guardrails.yaml': limitsFile(...user),
    });
    writeFiles(project, {
      'dw.json': { ...DW_JSON, safety },
      [TEAM_FILE]: stringify({ limits: team, hosts, defaults: { level: defaultLevel } }),
    });
    let policy;
    try {
      ({ policy } = resolveSandbox(loadInstance({ ...flags, projectDirectory: project }), remembered, flags));
    } catch (error) {
      if (!(error instanceof UsageError && error.message.includes('is above a limit'))) throw error;
      seen.refusedFlags++;
      return;
    }
    const limits = [...company, ...user, ...team].filter(
      ({ instances }) => instances?.[0] !== 'other.example.com',
    );
    const loosest = oracle(limits, policy.input);
    const unlimited = buildPolicy({ ...policy.input, ceilings: [], otherCeilings: [] });
    const evaluator = new Evaluator(compiledOrEmpty(policy));
    for (const request of REQUESTS) {
      const [{ verdict }, limitVerdict] = [decide(policy, request), loosest(request)];
      const without = decide(unlimited, request).verdict;
      const compiled = evaluator.evaluate({ ...request, binary: NODE }).allowed;
      const order = ['deny', 'confirm', 'allow'];
      const isWithin = [limitVerdict, without].every(
        (outer) => order.indexOf(verdict) <= order.indexOf(outer),
      );
      if (!isWithin || (compiled && verdict !== 'allow'))
        expect.fail(JSON.stringify({ request, verdict, limitVerdict, without, compiled }));
      if (limitVerdict === 'deny' && without !== 'deny') seen.heldBack++;
      if (verdict === 'allow') seen[compiled ? 'allowed' : 'lostInCompiling']++;
    }
  }

  try {
    fc.assert(fc.property(mix, check), { seed: 20261226, numRuns: 40 * scale, endOnFailure: true });
  } finally {
    vi.unstubAllEnvs();
  }
  // Denying everything would pass the checks above.
  expect(seen.refusedFlags).toBeGreaterThan(1);
  expect(seen.heldBack).toBeGreaterThan(200);
  expect(seen.allowed).toBeGreaterThan(500);
  expect(seen.lostInCompiling).toBeLessThan(seen.allowed / 20);
});
