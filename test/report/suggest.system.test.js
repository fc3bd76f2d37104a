import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { suggest } from '../../src/report/suggestions.js';
import { auditWorkspace, event, jsonLines, logLine, requestLine } from '../support/audit.js';
import { DW_JSON, writeFiles } from '../support/cli.js';
import { sandboxPolicy } from '../support/policies.js';

const DAV = '/on/demandware.servlet/webdav/Sites';
const DATA = '/s/-/dw/data/v25_6';
const request = (method, path, host = DW_JSON.hostname) => ({ host, method, path });
const WRITES = [
  request('PUT', `${DAV}/Impex/a%20b.xml`),
  request('PUT', `${DAV}/Impex/*`),
  request('PUT', `${DAV}/Impex/**/+(a)`),
  request('PUT', `${DAV}/Impex/{c,d}[e]`),
  request('PATCH', `${DATA}/code_versions/v2`),
  request('POST', `${DATA}/jobs/reindex/executions`),
  request('POST', '/api/projects/shop/builds/', 'cloud.mobify.com'),
  request(
    'PATCH',
    '/product/products/v1/organizations/f_ecom_abcd_001/products/1',
    'kv7kzm78.api.commercecloud.salesforce.com',
  ),
];
const DELETES = [request('DELETE', `${DATA}/code_versions/v1`), request('MOVE', `${DAV}/Impex/old`)];
const NEIGHBOURS = [
  request('PUT', `${DAV}/Impex/other.xml`),
  request('PUT', `${DAV}/Impex/x/a`),
  request('PUT', `${DAV}/Impex/ce`),
  request('DELETE', `${DAV}/Impex/a%20b.xml`),
  request('DELETE', `${DATA}/code_versions/v2`),
  request('POST', `${DATA}/jobs/other/executions`),
  request('GET', '/', 'docs.example.com'),
];

test('the suggestions admit the denied requests and not their neighbours, and deletes only when chosen', async () => {
  const lines = [...WRITES, ...DELETES, ...WRITES].map(({ method, path, host }, index) =>
    requestLine(index, method, path, 'DENIED', host),
  );
  lines.push(
    logLine(50, 'NET:REFUSE [MED] DENIED docs.example.com [reason:policy_dns_ineligible]'),
    logLine(
      51,
      'NET:OPEN [MED] DENIED /bin/curl(0) -> docs.example.com:8443 [reason:transparent_tcp_policy_denied]',
    ),
  );
  const { b2c, project } = auditWorkspace({ 'dw.json': DW_JSON, 'saved.log': lines.join('\n') });
  await b2c(['audit', 'sync', '--from', 'saved.log']);
  const before = [readdirSync(project), readFileSync(join(project, 'dw.json'), 'utf8')];
  const { rules, deletes, allowHosts } = JSON.parse((await b2c(['policy', 'suggest', '--json'])).stdout);
  expect([rules.length, deletes.length, allowHosts]).toEqual([
    WRITES.length,
    DELETES.length,
    ['docs.example.com:8443'],
  ]);
  const [safe, grave] = (await b2c(['policy', 'suggest'])).stdout.split('Deletes and the like');
  for (const rule of rules) expect(safe).toContain(JSON.stringify(rule));
  for (const rule of deletes) expect(grave).toContain(JSON.stringify(rule));
  expect([readdirSync(project), readFileSync(join(project, 'dw.json'), 'utf8')]).toEqual(before);

  const wanted = [...WRITES, { ...request('GET', '/', 'docs.example.com'), port: 8443 }];
  const all = [...wanted, ...DELETES, ...NEIGHBOURS];
  async function admitted(chosen, hosts) {
    const safety = { level: 'READ_ONLY', rules: chosen };
    writeFiles(project, {
      'dw.json': { ...DW_JSON, safety },
      'requests.jsonl': all.map((one) => JSON.stringify(one)).join('\n'),
    });
    const { stdout } = await b2c([
      'policy',
      'check',
      '--requests',
      'requests.jsonl',
      '--json',
      ...hosts.flatMap((host) => ['--allow-host', host]),
    ]);
    const verdicts = jsonLines(stdout);
    return all.filter((_, index) => verdicts[index].allowed);
  }
  expect(await admitted([], [])).toEqual([]);
  expect(await admitted(rules, allowHosts)).toEqual(wanted);
  expect(await admitted([...rules, ...deletes], allowHosts)).toEqual([...wanted, ...DELETES]);
});

const denial = (action, params = {}, fields = {}) =>
  event({ action, outcome: 'denied', params_json: JSON.stringify(params), ...fields });
const openshell = (outcome_detail) => ({ source: 'openshell', outcome_detail });

test.each([
  ['a B2C host', denial(`CONNECT ${DW_JSON.hostname}:443`)],
  [
    'the instance under another domain',
    denial('CONNECT shop.example.com:443', {}, openshell('transparent_tcp_policy_denied')),
  ],
  ['a link-local address', denial('CONNECT 169.254.1.1:80')],
  ['a name with shell syntax', denial('CONNECT $(id):443')],
  [
    'a policy that had just changed',
    denial('CONNECT 198.18.0.3:443', {}, openshell('transparent_tcp_mapping_denied')),
  ],
  [
    'a misdirected secret',
    denial('GET https://x.example.com', {}, openshell('credential_endpoint_mismatch')),
  ],
  [
    'a missing credential',
    denial('GET https://cloud.mobify.com/api/projects/', { rule: 'missing credential' }),
  ],
  [
    'a method override',
    denial(`POST https://shop.example.com${DATA}/job_execution_search`, {
      rule: 'level READ_ONLY',
      effect: 'hidden',
    }),
  ],
  ['a path that was cut', denial(`PUT https://shop.example.com${DAV}/Impex/a…`)],
  ['a tool call', denial('delete_all', {}, { source: 'mcp' })],
])('suggests nothing for %s, and says why', (_, entry) => {
  const found = suggest([[event({ action: `GET https://shop.example.com${DATA}/sites` }), entry]]);
  expect(found).toMatchObject({
    rules: [],
    deletes: [],
    allowHosts: [],
    hosts: [],
    others: [{ example: entry.action }],
  });
});

test('nothing is suggested that a limit would refuse', () => {
  const ceilings = [
    {
      owner: 'user',
      source: 'a.yaml, line 2',
      sources: {},
      level: 'READ_ONLY',
      extraHosts: ['x.example.com'],
    },
  ];
  const { policy } = sandboxPolicy({
    level: 'READ_ONLY',
    settings: { hostname: 'shop.example.com' },
    ceilings,
  });
  const actions = [
    `PUT https://shop.example.com${DATA}/products/a`,
    'POST https://x.example.com/a',
    'CONNECT y.example.com:443',
  ];
  expect(suggest([actions.map((action) => denial(action))], policy)).toMatchObject({
    rules: [],
    hosts: [],
    allowHosts: [],
    others: [{ denials: 3, reason: expect.stringContaining('a.yaml, line 2') }],
  });
});

test('a write to an extra host needs an entry of its own, and a flood of hosts is bounded', () => {
  const hosts = Array.from({ length: 600 }, (_, index) => denial(`CONNECT h${index}.example.com:443`));
  const found = suggest([[denial('POST https://x.example.com/a', { rule: 'host list' }), ...hosts]]);
  expect(found).toMatchObject({
    hosts: [
      { entry: { host: 'x.example.com', level: 'READ_ONLY', allow: [{ method: 'POST', path: '/a' }] } },
    ],
    omitted: 100,
  });
});

test.each([
  `POST https://shop.example.com${DATA}/sites/a/coupons/b/multiple_codes`,
  'PUT https://a.api.commercecloud.salesforce.com/product/products/v1/organizations/f_ecom_abcd_prd/products/1',
])('sets apart a rule that opens more than the log shows: %s', (action) => {
  expect(suggest([[denial(action)]])).toMatchObject({ rules: [], deletes: [{ example: action }] });
});

test("a rule for an export's archive holds on the next run, and none is longer than a rule may be", () => {
  const folder = `https://shop.example.com${DAV}/Impex/src/instance`;
  const actions = [`DELETE ${folder}/20260101T101010123Z_export.zip`, `PUT ${folder}/${'a'.repeat(1100)}`];
  expect(suggest([actions.map((action) => denial(action))])).toMatchObject({
    rules: [],
    deletes: [{ rule: { path: `${DAV}/Impex/src/instance/????????T?????????Z_export.zip` } }],
  });
});

test('in JSON, a write to an extra host has the kind and the level that programs know', async () => {
  const { b2c } = auditWorkspace({
    'dw.json': DW_JSON,
    'saved.log': `${requestLine(0, 'POST', '/a', 'DENIED', 'x.example.com')}\n`,
  });
  await b2c(['audit', 'sync', '--from', 'saved.log']);
  expect(JSON.parse((await b2c(['policy', 'suggest', '--json'])).stdout)).toMatchObject({
    allowHosts: ['x.example.com'],
    details: [
      { kind: 'levels', host: 'x.example.com', level: 'NO_UPDATE', entry: { host: 'x.example.com' } },
    ],
  });
});

test("another port of the instance's machine is a host of its own, but a model's host is none", () => {
  const entries = [
    event({ action: `GET https://localhost:8443${DATA}/sites` }),
    denial('POST https://localhost:9000/api/a', { rule: 'level READ_ONLY' }),
    denial('POST https://llm.example.com/v1/files', { rule: 'default' }),
  ];
  expect(suggest([entries])).toMatchObject({
    hosts: [{ entry: { host: 'localhost:9000' } }],
    others: [{ reason: expect.stringContaining('model.requests') }],
  });
});
