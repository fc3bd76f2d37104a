import { expect, test } from 'vitest';
import { buildPolicy } from '../../src/policy/access.js';
import { decide } from '../../src/policy/decide.js';
import { compilePolicy } from '../../src/policy/openshell/compile.js';
import { Evaluator } from '../../src/policy/openshell/evaluate.js';
import { ceilings } from '../support/guardrails.js';
import { DATA, DAV, INSTANCE, NODE, SCAPI, sandboxPolicy, toRequest } from '../support/policies.js';

const MRT = 'cloud.mobify.com/api';
const SANDBOXES = 'admin.dx.commercecloud.salesforce.com/api/v1/sandboxes';
const ID = '0b5c3c7e-1d2f-4a6b-9c8d-7e6f5a4b3c2d';

function scoped(limits, level = 'NONE') {
  const input = { ...sandboxPolicy().policy.input, level };
  const rules = level === 'NONE' ? [{ path: '/**', action: 'allow' }] : [];
  const policy = buildPolicy({ ...input, rules, ceilings: ceilings(...limits) });
  const { document, warnings, yaml } = compilePolicy(policy, { providers: {}, b2cBinaries: [NODE] });
  return { policy, warnings, yaml, evaluator: new Evaluator(document) };
}

const all = scoped([
  { codeVersions: ['agent-*', 'v2'], mrtEnvironments: ['shop/preview'], sandboxes: ['abcd-001', ID] },
  { codeVersions: ['agent-*', 'v3'] },
]);

// `proxy` is what only our own proxy can look into, and so only it lets through.
test.each([
  ['both', `GET ${DAV}/Cartridges/version1/app/a.js`],
  ['both', `PROPFIND ${DAV}/Cartridges`],
  ['both', `PUT ${DAV}/Impex/src/a.xml`],
  ['both', `PUT ${DAV}/Cartridges/AGENT-1/app/a.js`],
  ['both', `DELETE ${DAV}/Cartridges/agent-1`],
  ['proxy', `PUT ${DAV}/Cartridges/_sync-1.zip`],
  ['proxy', `POST ${DAV}/Cartridges/_sync-1.zip`],
  ['proxy', `POST ${DAV}/Cartridges/agent-1/_upload-1.zip`],
  ['proxy', `COPY ${DAV}/Cartridges/version1`],
  ['proxy', `MOVE ${DAV}/Temp/a`],
  ['neither', `MOVE ${DAV}/Cartridges/version1`],
  ['neither', `PUT ${DAV}/Cartridges/v2/a.js`],
  ['neither', `PUT ${DAV}/Cartridges/agent/a.js`],
  ['neither', `PUT ${DAV}/CARTRIDGES/version1/agent-1/a.zip`],
  ['neither', `PUT ${DAV}/Cartridges/agent-1/../version1/a.js`],
  ['neither', `PUT ${DAV}/Cartridges/agent-1/..%5cversion1%5ca.js`],
  ['neither', `MKCOL ${DAV}/Cartridges/release.zip`],
  ['neither', `DELETE ${DAV}/Cartridges/`],
  ['neither', `DELETE ${DAV}`],
  ['both', `DELETE ${DATA}/code_versions/agent-1`],
  ['both', `PUT ${DATA}/products/1`],
  ['proxy', `PATCH ${DATA}/code_versions/agent-1`],
  ['neither', `PATCH ${DATA}/code_versions/version1`],
  ['neither', `PATCH ${DATA}/Code_Versions/version1/`],
  ['neither', `GET ${DATA}/code_versions/version1?method=DELETE`],
  ['neither', `POST ${INSTANCE}/s/-/dw/batch`],
  ['neither', `PATCH ${SCAPI}/dx/scripts/v1/organizations/f_ecom_abcd_001/code-versions/version1`],
  ['both', `GET ${MRT}/projects/shop/target/production/`],
  ['both', `POST ${MRT}/projects/shop/target/production/jwt/`],
  ['both', `POST ${MRT}/projects/shop/builds/`],
  ['both', `POST ${MRT}/projects/shop/builds/preview/`],
  ['both', `PATCH ${MRT}/projects/shop/target/preview/env-var/`],
  ['both', `PUT ${MRT}/cc/b2c/projects/shop/b2c-target-info/preview/`],
  ['proxy', `PATCH ${MRT}/projects/shop/target/preview/`],
  ['proxy', `POST ${MRT}/projects/shop/target/`],
  ['neither', `POST ${MRT}/projects/shop/builds/production/`],
  ['neither', `POST ${MRT}/projects/blog/builds/preview/`],
  ['neither', `POST ${MRT}/projects/shop/target/preview2/deploy/`],
  ['neither', `PUT ${MRT}/cc/b2c/projects/shop/b2c-target-info/production/`],
  ['neither', `DELETE ${MRT}/projects/shop/`],
  ['neither', `POST ${MRT}/projects/shop/members/`],
  ['neither', `POST ${MRT}/organizations/acme/members/`],
  ['both', `GET ${SANDBOXES}/other-id`],
  ['both', `POST ${SANDBOXES}/${ID}/operations`],
  ['proxy', `DELETE ${SANDBOXES}/${ID.replace('0', '1')}`],
  ['neither', `DELETE ${SANDBOXES}/abcd-002`],
  ['neither', `POST ${SANDBOXES}`],
  ['neither', `POST ${SANDBOXES}/${ID}/clones`],
])('%s: %s', (passes, line) => {
  const request = toRequest(line);
  const { verdict, rule } = decide(all.policy, request);
  expect(verdict).toBe(passes === 'neither' ? 'deny' : 'allow');
  if (verdict === 'deny') expect(rule).toMatch(/^limit in guardrails\.yaml, line \d+$/);
  expect(all.evaluator.evaluate({ ...request, binary: NODE }).allowed).toBe(passes === 'both');
});

test('a warning says what OpenShell refuses although it is in scope, unless the level refuses it anyway', () => {
  const limits = [{ codeVersions: ['*draft*'] }];
  const { warnings, yaml } = scoped(limits, 'NO_DELETE');
  expect(warnings).toEqual([
    expect.stringMatching(/guardrails\.yaml, line 3.*code deploy.*--broker/),
    expect.stringContaining('cannot express every pattern'),
  ]);
  expect(yaml).not.toContain('guardrails.yaml');
  expect(scoped(limits, 'READ_ONLY').warnings).toEqual([]);
});
