import { describe, expect, test } from 'vitest';
import { decide } from '../../src/policy/decide.js';
import {
  DATA,
  DAV,
  INSTANCE,
  PASSES,
  REFUSED,
  SCAPI,
  sandboxPolicy,
  toRequest,
} from '../support/policies.js';

const EXPORT = 'sfcc-site-archive-export';
const ARCHIVE = `${DAV}/Impex/src/instance/20260101T000000000Z_export.zip`;
const scapiJob = (tenant, id) =>
  `POST ${SCAPI}/operation/jobs/v1/organizations/f_ecom_${tenant}/jobs/${id}/executions`;

function expectExactly(choices, { passes = [], refused = [] }) {
  const { answers, warnings } = sandboxPolicy(choices);
  expect(warnings).toEqual([]);
  for (const request of passes) expect(answers(request), request).toEqual(PASSES);
  for (const request of refused) expect(answers(request), request).toEqual(REFUSED);
}

describe('job rules', () => {
  test('an allowed export runs to its end at READ_ONLY, and opens nothing else', () =>
    expectExactly(
      { level: 'READ_ONLY', rules: [{ job: EXPORT, action: 'allow' }] },
      {
        passes: [`POST ${DATA}/jobs/${EXPORT}/executions`, `DELETE ${ARCHIVE}`, scapiJob('abcd_001', EXPORT)],
        refused: [
          `POST ${DATA}/jobs/sfcc-site-archive-import/executions`,
          `PUT ${DAV}/Impex/jobs/${EXPORT}/executions`,
          `DELETE ${DAV}/Impex/dw/data/v25_6/jobs/${EXPORT}/executions/1`,
          `PUT ${ARCHIVE}`,
          scapiJob('abcd_prd', EXPORT),
        ],
      },
    ));

  test.each(['READ_ONLY', 'NO_DELETE', 'NONE'])('allow some jobs and block all others, at %s', (level) => {
    const start = (id) => `POST ${DATA}/jobs/${id}/executions`;
    const rules = [EXPORT, 'Feed-*']
      .map((job) => ({ job, action: 'allow' }))
      .concat({ job: '*', action: 'block' });
    expectExactly(
      { level, rules },
      {
        passes: [
          start(EXPORT),
          start(EXPORT.toUpperCase()),
          start('feed-1'),
          `GET ${DATA}/jobs/${EXPORT}/executions/1`,
        ],
        refused: [
          start('sfcc'),
          start(`${EXPORT}2`),
          start('Feed'),
          `GET ${DATA}/jobs/x/executions/1`,
          scapiJob('abcd_001', 'x'),
        ],
      },
    );
  });

  test('a job that an earlier rule blocks gets no archive', () =>
    expectExactly(
      {
        level: 'READ_ONLY',
        rules: [
          { job: EXPORT, action: 'block' },
          { job: '*', action: 'allow' },
        ],
      },
      { passes: [`POST ${DATA}/jobs/x/executions`], refused: [`DELETE ${ARCHIVE}`] },
    ));
});

describe('request rules', () => {
  test('a blocked path stays blocked at NONE, in any case and on every host', () =>
    expectExactly(
      { rules: [{ method: 'delete', path: '/**/{code_versions,projects}/*', action: 'block' }] },
      {
        passes: [`GET ${DATA}/code_versions/v1`, `DELETE ${DATA}/products/a`, `POST ${DATA}/product_search`],
        refused: [
          `DELETE ${DATA}/code_versions/v1`,
          `DELETE ${DATA}/CODE_versions/v1/`,
          `DELETE ${DATA}//code%5Fversions/./v1;a`,
          'DELETE cloud.mobify.com/api/projects/shop/',
        ],
      },
    ));

  test('neither a batch nor an override gets around a block', () => {
    const choices = { rules: [{ method: 'DELETE', path: '/**/code_versions/*', action: 'block' }] };
    const target = `POST ${DATA}/code_versions/v1`;
    expectExactly(choices, {
      passes: [`POST ${DATA}/products/a?method=PUT`],
      refused: [
        `POST ${INSTANCE}/s/-/dw/batch`,
        `${target}?method=DELETE`,
        target,
        `POST ${SCAPI}/a/code_versions/v1?method=DELETE`,
      ],
    });
    const withHeader = (line) =>
      decide(sandboxPolicy(choices).policy, { ...toRequest(line), overrides: ['DELETE'] }).verdict;
    expect([withHeader(target), withHeader(`POST ${DATA}/products/a`)]).toEqual(['deny', 'allow']);
  });

  test('allowing a POST does not allow the DELETE that it could become', () =>
    expectExactly(
      { level: 'READ_ONLY', rules: [{ method: 'POST', path: '/**/ocapi_configs/*', action: 'allow' }] },
      { passes: [`POST ${DATA}/ocapi_configs/a`], refused: [`POST ${DATA}/ocapi_configs/a?method=DELETE`] },
    ));

  test('the first match wins', () => {
    const allow = { path: '/**/code_versions/scratch-*', action: 'allow' };
    const block = { path: '/**/code_versions/*', action: 'block' };
    const [scratch, live] = [`DELETE ${DATA}/code_versions/scratch-1`, `GET ${DATA}/code_versions/live`];
    expectExactly({ rules: [allow, block] }, { passes: [scratch], refused: [live] });
    expectExactly({ rules: [block, allow] }, { refused: [scratch, live] });
  });

  test('a pattern and a request may each encode a character or not', () =>
    expectExactly(
      {
        rules: ['/**/users/a%40example.com', '/**/Impex/my é.zip'].map((path) => ({ path, action: 'block' })),
      },
      { refused: [`GET ${DATA}/users/a@example.com`, `GET ${DAV}/Impex/my%20%c3%a9.zip`] },
    ));

  test('confirm is a question for decide and a denial for OpenShell', () => {
    const { policy, answers } = sandboxPolicy({
      level: 'NO_DELETE',
      confirm: true,
      rules: [{ method: 'PUT', action: 'confirm' }],
    });
    for (const request of [`PUT ${DATA}/products/a`, `DELETE ${DATA}/products/a`]) {
      expect(decide(policy, toRequest(request)).verdict).toBe('confirm');
      expect(answers(request)).toEqual(REFUSED);
    }
  });
});

describe('what cannot be enforced as written draws a warning', () => {
  test('an exception that no glob can spare is denied', () => {
    const rules = [
      { path: '/**/scratch/**', action: 'allow' },
      { path: '/**/Impex/**', action: 'block' },
    ];
    const { answers, warnings } = sandboxPolicy({ rules });
    expect(answers(`GET ${DAV}/Impex/scratch/a`)).toEqual({ decided: true, compiled: false });
    expect(warnings.join()).toMatch(/cannot except Safety Mode rule 1 .* rule 2/);
  });

  test.each([
    [{ command: 'sandbox:*', action: 'block' }, 'cannot see commands'],
    [{ path: '/**/+(a|b)', action: 'allow' }, 'allows nothing'],
    [{ path: '/**/x/!(a)', action: 'block' }, 'more requests than it names'],
    [{ path: '/s/-/dw/data/v25_6/sites', action: 'block' }, 'one OCAPI version'],
    [{ method: 'POST', action: 'block' }, 'nothing can sign in'],
  ])('%j', (rule, warning) => expect(sandboxPolicy({ rules: [rule] }).warnings.join()).toContain(warning));

  test.each(['{a,b}'.repeat(30), '/{1..999999999}', `/${'*a'.repeat(100)}`, '/[z-a]'])(
    'the pattern %s is refused',
    (path) => {
      expect(() => sandboxPolicy({ rules: [{ path, action: 'block' }] })).toThrow(
        /rule 1 has a pattern that cannot be used/,
      );
    },
  );
});

describe('extra hosts', () => {
  const at = (host, port = 443) => ({ extraHosts: [{ host, port }] });

  test('follow the level by method, and take a scoped package name', () =>
    expectExactly(
      { level: 'READ_ONLY', ...at('packages.example.com') },
      {
        passes: ['GET packages.example.com/@acme%2ftools'],
        refused: ['POST packages.example.com/a', 'GET packages.example.com:80/'],
      },
    ));

  test.each([INSTANCE, 'cloud.mobify.com'])('the B2C host %s widens nothing', (host) => {
    const choices = { level: 'NO_DELETE', logins: ['oauth'] };
    const { yaml, warnings } = sandboxPolicy({ ...choices, ...at(host) });
    expect(yaml).toBe(sandboxPolicy(choices).yaml);
    expect(warnings.join()).toContain('widens nothing');
  });

  test.each(['localhost', '127.0.0.2', '::1', '169.254.1.1', 'fe80::1'])(
    'OpenShell cannot reach %s',
    (host) => {
      expect(() => sandboxPolicy(at(host))).toThrow(/loopback|link-local/);
    },
  );
});

describe('rules by API, search and operation id', () => {
  const api = (name) => `${SCAPI}/${name}/v1/organizations/f_ecom_abcd_001`;
  const [product, catalog] = [
    `${api('product/products')}/products/a`,
    `${api('product/catalogs')}/catalogs/a`,
  ];

  test('an api names SCAPI paths, and combines with method and path', () => {
    const { answers, warnings } = sandboxPolicy({
      rules: [
        { api: 'product/products/*', method: 'PATCH', action: 'block' },
        { api: 'product/**', path: '/**/catalogs/a', action: 'block' },
      ],
    });
    expect(answers(`PATCH ${product}`)).toEqual(REFUSED);
    expect(answers(`GET ${product}`)).toEqual(PASSES);
    expect(answers(`GET ${catalog}`)).toEqual(REFUSED);
    expect(answers(`GET ${DATA}/catalogs/a`)).toEqual(PASSES);
    expect(warnings.join()).not.toContain('cannot except');
  });

  test('searches can be kept ahead of a block', () => {
    const { answers } = sandboxPolicy({
      rules: [
        { readOnlySearch: true, action: 'allow' },
        { method: 'POST', action: 'block' },
      ],
    });
    expect(answers(`POST ${DATA}/product_search`)).toEqual(PASSES);
    expect(answers(`POST ${api('product/products')}/product-search`)).toEqual(PASSES);
    expect(answers(`POST ${DATA}/jobs/a/executions`)).toEqual(REFUSED);
  });

  test('an operation id opens and closes nothing on the network, with a warning', () => {
    const rules = [{ operationId: 'deleteProduct', method: 'DELETE', action: 'allow' }];
    const { answers, warnings } = sandboxPolicy({ level: 'NO_DELETE', rules });
    expect(answers(`DELETE ${product}`)).toEqual(REFUSED);
    expect(warnings.join()).toContain('cannot see operation ids');
  });
});
