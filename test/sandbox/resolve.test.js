import { afterEach, describe, expect, test, vi } from 'vitest';
import { loadInstance } from '../../src/config/load.js';
import { resolveSandbox } from '../../src/sandbox/resolve.js';
import { workspace, writeFiles } from '../support/cli.js';
import { TEAM_FILE, limitsFile } from '../support/guardrails.js';

afterEach(() => vi.unstubAllEnvs());

const DEV = { name: 'dev', hostname: 'dev.example.com', username: 'me', password: 's3cr3t' };
const LIVE = { ...DEV, name: 'live', hostname: 'production-eu.example.com', 'tenant-id': 'abcd_prd' };
const RUN = { backend: 'embedded' };
const host = (name) => ({ host: name, port: 443 });

/** `resolve(choices, remembered)` reads the project's files anew each time. */
function project(files) {
  const { project, home } = workspace({ 'dw.json': DEV, ...files });
  vi.stubEnv('HOME', home).stubEnv('XDG_CONFIG_HOME', home);
  const resolve = (choices = {}, remembered = {}) =>
    resolveSandbox(loadInstance({ ...choices, projectDirectory: project }), remembered, choices);
  return { resolve, write: (more) => writeFiles(project, more) };
}
const levelOf = ({ policy }) => policy.input.level;
const said = ({ warnings }) => warnings.join('\n');

describe('the level', () => {
  test("is the flag's, else the strictest of the configured, the default and the last one", () => {
    const { resolve } = project({
      'dw.json': { ...DEV, safety: { level: 'NONE' } },
      [TEAM_FILE]: 'defaults: { level: NO_DELETE }',
    });
    expect(levelOf(resolve())).toBe('NO_DELETE');
    expect(levelOf(resolve({}, { level: 'READ_ONLY' }))).toBe('READ_ONLY');
    expect(levelOf(resolve({ safetyLevel: 'NONE' }, { level: 'READ_ONLY' }))).toBe('NONE');
  });

  test.each([
    ['set SFCC_SAFETY_LEVEL=READ_ONLY', /No safety level is set.*SFCC_SAFETY_LEVEL/],
    ['SFCC_SAFETY_LEVEL=READ_ONLY\nSFCC_SAFETY_LEVEL=NONE', /NONE, from .*\.env: SFCC_SAFETY_LEVEL/],
  ])('is never NONE in silence after %j', (dotenv, warning) => {
    const { resolve } = project({ '.env': dotenv });
    expect(said(resolve(RUN))).toMatch(warning);
    expect(said(resolve({ ...RUN, safetyLevel: 'NONE' }))).not.toContain('may delete');
  });
});

describe('a limit', () => {
  const limited = (limit) => project({ 'dw.json': LIVE, [TEAM_FILE]: limitsFile(limit) }).resolve;

  test('refuses a flag, and lowers or drops what came from elsewhere', () => {
    const resolve = limited({ level: 'NO_UPDATE', extraHosts: ['*.example.org'] });
    expect(() => resolve({ safetyLevel: 'NO_DELETE' })).toThrow(
      /guardrails.yaml, line 3 allows NO_UPDATE at most/,
    );
    expect(() => resolve({ allowHost: [host('example.org.example.com')] })).toThrow(/line 4 allows only/);
    const sandbox = resolve(
      {},
      { level: 'NONE', extraHosts: [host('a.example.com'), host('a.b.example.org')] },
    );
    expect(sandbox.policy.input).toMatchObject({ level: 'NO_UPDATE', extraHosts: [host('a.b.example.org')] });
    expect(said(sandbox)).toMatch(/lowered from NONE to NO_UPDATE.*line 3[^]*a.example.com stays closed/);
  });

  test.each(['PRODUCTION-*', '*_PRD', 'abcd-prd', 'f_ecom_abcd_prd', '{staging,production}-??.example.com'])(
    'finds its instance by %s, even if a flag names another tenant',
    (pattern) => {
      const resolve = limited({ instances: [pattern], level: 'READ_ONLY' });
      expect(levelOf(resolve({ tenantId: 'abcd_001' }))).toBe('READ_ONLY');
    },
  );

  test('on a command reaches the official CLI', () => {
    const rule = { command: 'sandbox:delete', action: 'block' };
    expect(limited({ rules: [rule] })().policy.input.rules).toEqual([rule]);
  });

  test("draws a warning if it is for none of the project's instances", () => {
    const { resolve } = project({
      'dw.json': { ...DEV, configs: [LIVE] },
      [TEAM_FILE]: limitsFile({ instances: ['production-*', 'stagign-*'], level: 'READ_ONLY' }),
    });
    expect(resolve().warnings).toEqual([expect.stringMatching(/line 3: "stagign-\*" matches no/)]);
  });

  test("that the team's file has lost is a question, also for a new sandbox", () => {
    const { resolve, write } = project({ [TEAM_FILE]: limitsFile({ level: 'NO_DELETE' }) });
    const { input } = resolve().policy;
    const teamLimits = input.ceilings;
    write({ [TEAM_FILE]: limitsFile({ level: 'READ_ONLY' }) });
    expect(resolve({}, { agreed: input, teamLimits }).questions).toEqual([]);
    write({ [TEAM_FILE]: limitsFile() });
    for (const remembered of [{ agreed: input, teamLimits }, { teamLimits }])
      expect(resolve({ safetyLevel: 'NONE' }, remembered).questions).toEqual([
        expect.stringContaining('no longer has the limit "level NO_DELETE at most"'),
      ]);
  });
});

test('a run that may write to production with no limit is pointed to policy init, once', () => {
  const { resolve, write } = project({ 'dw.json': { ...DEV, configs: [LIVE] } });
  const hints = (choices) =>
    resolve({ ...RUN, ...choices }).warnings.filter((line) => line.includes('policy init'));
  expect(hints({ instance: 'live', safetyLevel: 'NO_DELETE' })).toHaveLength(1);
  expect(hints({ instance: 'live', safetyLevel: 'READ_ONLY' })).toEqual([]);
  expect(hints({ safetyLevel: 'NO_DELETE' })).toEqual([]);
  write({ [TEAM_FILE]: limitsFile({ level: 'NO_DELETE' }) });
  expect(hints({ instance: 'live', safetyLevel: 'NO_DELETE' })).toEqual([]);
});

test.each([
  [{ 'safety.json': { level: 'READ_ONLY' } }, 'safety.json is not enforced'],
  [{ 'dw.json': { ...DEV, p12: 'staging.pfx' } }, 'p12 is not read'],
  [{ '.env': 'B2C_GUARDRAILS=mine.yaml' }, 'cannot name a guardrails file'],
])('a setting that is not read draws a warning: %j', (files, warning) => {
  expect(said(project(files).resolve())).toContain(warning);
});

test('an instance is found however its accent is stored, and keeps its sandbox', () => {
  const { resolve } = project({ 'dw.json': { configs: [{ ...DEV, name: 'Mu\u0308nchen' }] } });
  expect(resolve({ instance: 'M\u00fcnchen' }).id).toEqual(resolve({ instance: 'Mu\u0308nchen' }).id);
});

test('under OpenShell alone, `undo: required` lets no write pass', () => {
  const { resolve } = project({ [TEAM_FILE]: limitsFile({ undo: 'required' }) });
  const first = resolve({ backend: 'openshell' });
  expect([levelOf(first), said(first)]).toEqual(['READ_ONLY', expect.stringMatching(/line 3.*--broker/)]);
  expect(() => resolve({ backend: 'openshell', safetyLevel: 'NO_DELETE' })).toThrow(/above a limit.*line 3/);
  const brokered = resolve({ backend: 'broker', safetyLevel: 'NO_DELETE' }, { agreed: first.policy.input });
  expect([levelOf(brokered), brokered.questions]).toEqual(['NO_DELETE', []]);
});

test('a host that a limit keeps closed needs no consent until it opens', () => {
  const hosts = 'hosts: [{ host: git.example.com }]\n';
  const { resolve, write } = project({ [TEAM_FILE]: limitsFile({ extraHosts: [] }) + hosts });
  const closed = resolve(RUN);
  expect(closed.questions).toEqual([]);
  write({ [TEAM_FILE]: hosts });
  expect(resolve(RUN, { agreed: closed.policy.input }).questions.join()).toContain('opens git.example.com');
});

test('production draws its warning as an extra host too, and under an entry that limits nothing', () => {
  const { resolve } = project({ [TEAM_FILE]: limitsFile({ level: 'NONE' }) });
  const allowHost = [host('production-eu-shop.demandware.net')];
  expect(said(resolve({ ...RUN, allowHost }))).toMatch(/demandware\.net looks like production/);
});
