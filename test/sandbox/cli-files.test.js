import { readFileSync } from 'node:fs';
import { minimatch } from 'minimatch';
import { expect, test } from 'vitest';
import { DW_JSON, workspace } from '../support/cli.js';

const RULES = [
  { method: 'DELETE', action: 'block' },
  { command: 'sandbox:delete', action: 'block' },
  { command: 'code:*', action: 'allow' },
];
const CONTENT = {
  cartridgesPath: 'app_a:app_b',
  'content-library': 'Shared',
  libraries: [{ id: 'a', siteLibrary: true }],
};

async function generated(rules = RULES) {
  const configs = [
    { ...DW_JSON, ...CONTENT, name: 'dev', active: true, safety: { level: 'READ_ONLY', rules } },
    { ...DW_JSON, name: 'staging', hostname: 'staging.example.com' },
  ];
  const { b2c, project } = workspace({ 'dw.json': { configs } });
  await b2c(['setup', 'openshell', '--dry-run'], { reject: true });
  const read = (name) => JSON.parse(readFileSync(`${project}/.openshell/b2c-dev/${name}`, 'utf8'));
  return { dwJson: read('instance.json'), safety: read('safety.json') };
}

/** As the official CLI decides: the chosen entry's rules, then safety.json's, and the first match wins. */
function actionFor({ dwJson, safety }, instance, operation) {
  const entry = dwJson.configs.find(({ name }) => name === instance);
  const matches = ({ action, ...matchers }) =>
    action &&
    Object.entries(matchers).every(([key, glob]) => operation[key] && minimatch(operation[key], glob));
  return [...(entry?.safety.rules ?? []), ...safety.rules].find(matches)?.action;
}

test('the dw.json inside keeps the settings, and has no secret and no other instance', async () => {
  const { dwJson } = await generated();
  expect(dwJson.configs).toEqual([
    expect.objectContaining({ ...CONTENT, name: 'dev', hostname: DW_JSON.hostname }),
  ]);
  expect(JSON.stringify(dwJson)).not.toMatch(/s3cr3t|staging/);
});

test('requests go on to the proxy, command rules hold, and another instance is refused', async () => {
  const files = await generated();
  expect(actionFor(files, 'dev', { method: 'DELETE', path: '/a' })).toBe('allow');
  expect(actionFor(files, 'dev', { command: 'job:run' })).toBe('allow');
  expect(actionFor(files, 'dev', { command: 'sandbox:delete' })).toBe('block');
  for (const other of ['staging', 'typo'])
    expect(actionFor(files, other, { command: 'code:deploy' })).toBe('block');
});

test('a rule by operation id stays inside, behind the rules that come before it', async () => {
  const files = await generated([
    { method: 'GET', action: 'allow' },
    { operationId: '*Product', action: 'block' },
  ]);
  expect(actionFor(files, 'dev', { method: 'GET', operationId: 'getProduct' })).toBe('allow');
  expect(actionFor(files, 'dev', { method: 'PUT', operationId: 'putProduct' })).toBe('block');
});
