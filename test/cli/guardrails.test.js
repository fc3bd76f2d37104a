import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workspace, writeFiles } from '../support/cli.js';
import { TEAM_FILE, limitsFile } from '../support/guardrails.js';

const login = { username: 'me', password: 's3cr3t' };
const DW_JSON = {
  configs: [
    {
      name: 'dev',
      active: true,
      hostname: 'abcd-001.dx.commercecloud.salesforce.com',
      'code-version': 'agent1',
      ...login,
    },
    {
      name: 'live',
      hostname: 'production-eu.example.com',
      'tenant-id': 'abcd_prd',
      'code-version': 'v9',
      ...login,
    },
  ],
};
const UPLOAD = [
  'PUT',
  'https://production-eu.example.com/on/demandware.servlet/webdav/Sites/Cartridges/agent1/a.js',
];

test('policy init limits production and scopes writes, and never overwrites', async () => {
  const { b2c, project, home } = workspace({ 'dw.json': DW_JSON });
  expect(await b2c(['policy', 'init'])).toMatchObject({ exitCode: 0, stderr: '' });
  const text = readFileSync(join(project, TEAM_FILE), 'utf8');
  expect(text).toContain('- codeVersions: ["agent1"]\n    sandboxes: ["abcd-001"]');
  expect(text).not.toContain('s3cr3t');

  const line = text.split('\n').indexOf('    level: READ_ONLY') + 1;
  const [shown, checked, loosened, again, own] = await Promise.all([
    b2c(['policy', 'show', '--instance', 'live']),
    b2c(['policy', 'check', '--instance', 'live', ...UPLOAD]),
    b2c(['policy', 'check', '--instance', 'live', '--safety-level', 'NONE', ...UPLOAD]),
    b2c(['policy', 'init']),
    b2c(['policy', 'init', '--user'], { cwd: home, env: { XDG_CONFIG_HOME: join(home, 'other') } }),
  ]);
  expect(shown.stdout).toMatch(
    new RegExp(`level READ_ONLY at most .*abcd_prd .*guardrails.yaml, line ${line}\n`),
  );
  expect(checked).toMatchObject({ exitCode: 3, stdout: expect.stringContaining('That is a limit') });
  expect(checked.stdout).not.toContain('--');
  expect(loosened).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(`line ${line}`) });
  expect(again).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('exists already') });
  expect(readFileSync(join(project, TEAM_FILE), 'utf8')).toBe(text);
  expect(own.exitCode).toBe(0);
  expect(readFileSync(join(home, 'other/b2c-openshell/guardrails.yaml'), 'utf8')).toContain(
    '["production-*"',
  );
});

test('policy diff fails on a guardrails file that was loosened', async () => {
  const { b2c, project } = workspace();
  writeFiles(project, {
    'strict.yaml': `${limitsFile({ level: 'READ_ONLY' })}defaults: { level: READ_ONLY }`,
    'loose.yaml': limitsFile({ level: 'NO_DELETE' }),
  });
  const diff = (...files) => b2c(['policy', 'diff', ...files, '--json']);
  const [loosened, tightened, added] = await Promise.all([
    diff('strict.yaml', 'loose.yaml'),
    diff('loose.yaml', 'strict.yaml'),
    diff('/dev/null', 'strict.yaml'),
  ]);
  expect([loosened, tightened, added].map(({ exitCode }) => exitCode)).toEqual([3, 0, 0]);
  expect(JSON.parse(loosened.stdout)).toEqual({
    widened: [
      { what: 'gone: the limit "level READ_ONLY at most" for every instance' },
      { what: 'new: the default level unset, in place of READ_ONLY' },
    ],
    narrowed: [],
  });
});

test('a policy file is judged as it stands, with a warning if it exceeds the limit on its instance', async () => {
  const { b2c, project } = workspace({ 'dw.json': DW_JSON });
  await b2c([
    'setup',
    'openshell',
    '--dry-run',
    '--all-instances',
    '--safety-level',
    'NO_DELETE',
    '--agent',
    'claude',
  ]);
  writeFiles(project, { [TEAM_FILE]: limitsFile({ instances: ['*_prd'], level: 'READ_ONLY' }) });
  const check = (name) => b2c(['policy', 'check', '--policy', `.openshell/${name}/policy.yaml`, ...UPLOAD]);
  const [live, dev] = await Promise.all([check('b2c-live'), check('b2c-dev')]);
  expect(live).toMatchObject({
    exitCode: 0,
    stderr: expect.stringMatching(/It allows.*against the limit.*line 5/),
  });
  expect(live.stderr).not.toContain('anthropic.com/v1/messages');
  expect(dev).toMatchObject({ exitCode: 3, stderr: expect.not.stringContaining('limit') });
});

test('policy check denies a write that `undo: required` would refuse', async () => {
  const { b2c } = workspace({
    'dw.json': { hostname: 'dev.example.com', 'client-id': 'id', 'client-secret': 's3cr3t' },
    [TEAM_FILE]: limitsFile({ undo: 'required' }),
  });
  const check = (method, path) =>
    b2c(['policy', 'check', method, `https://dev.example.com/s/-/dw/data/v25_6/${path}`]);
  const answers = await Promise.all([
    check('POST', 'jobs/a/executions'),
    check('PATCH', 'products/a'),
    check('POST', 'product_search'),
  ]);
  expect(answers.map(({ exitCode }) => exitCode)).toEqual([3, 0, 0]);
  expect(answers[0].stdout).toMatch(/could not be undone.*line 3/);
});
