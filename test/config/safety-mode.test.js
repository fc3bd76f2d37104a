import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadInstance } from '../../src/config/load.js';
import { DW_JSON } from '../support/cli.js';
import { fault, project, warnings } from './support.js';

const BLOCK = { method: 'DELETE', action: 'block' };
const withSafety = (safety, options) => project({ 'dw.json': { ...DW_JSON, safety } }, options);

test("the strictest level wins, any source turns confirm on, and the entry's rules come first", () => {
  const allow = { job: 'export', action: 'allow' };
  withSafety(
    { level: 'no-delete', confirm: false, rules: [allow] },
    {
      env: { SFCC_SAFETY_LEVEL: 'NONE', SFCC_SAFETY_CONFIRM: '1' },
      home: { '.config/b2c/safety.json': { level: 'NO_UPDATE', rules: [BLOCK] } },
    },
  );
  expect(loadInstance().safety).toMatchObject({ level: 'NO_UPDATE', confirm: true, rules: [allow, BLOCK] });
});

test('no source, no level', () => {
  withSafety(undefined);
  expect(loadInstance().safety).toEqual({ level: undefined, confirm: false, rules: [] });
});

test.each([
  [{ level: 'READONLY' }, /dw\.json: safety\.level: .* Did you mean READ_ONLY\?/],
  [{ levle: 'READ_ONLY' }, /safety\.levle is not a known key. Did you mean level\?/],
  ['READ_ONLY', /safety is not an object/],
  [{ rules: BLOCK }, /safety\.rules is not a list/],
  [{ rules: [{ ...BLOCK, action: 'deny' }] }, /rules\[0\]\.action: "deny" .* allow, block, confirm/],
  [{ rules: [{ method: 'PUT' }] }, /rules\[0\] has no action/],
  [{ rules: [{ method: 'POST', pth: '/s/**', action: 'allow' }] }, /rules\[0\]\.pth .* Did you mean path\?/],
  [{ rules: [{ ...BLOCK, method: 'DELET' }] }, /Did you mean DELETE\?/],
  [{ rules: [{ ...BLOCK, method: '{PUT,DELTE}' }] }, /"DELTE" is not a method. Did you mean DELETE\?/],
  [{ rules: [{ ...BLOCK, method: '{PUT, DELETE}' }] }, /" DELETE" is not a method/],
  [{ rules: [{ ...BLOCK, method: ['PUT', 'DELETE'] }] }, /method is a list.*\{PUT,POST\}/],
  [{ rules: [{ method: 'POST', path: '', action: 'allow' }] }, /path is empty/],
])('a slip is an error, never NONE: %j', (safety, message) => {
  withSafety(safety);
  expect(fault()).toMatch(message);
});

test('so is a slip in the key itself, in the variable or in the name of the file', () => {
  project({
    'dw.json': { saftey: { level: 'READ_ONLY' } },
    'a.env': 'SFCC_SAFETY_LEVEL=RO',
    'b.env': 'SFCC_SAFETY_CONFIG=gone.json',
    'empty.json': {},
  });
  expect(fault()).toMatch(/saftey is not a known key/);
  expect(fault({ config: 'empty.json', dotenvFile: 'a.env' })).toMatch(/a\.env: SFCC_SAFETY_LEVEL/);
  expect(fault({ config: 'empty.json', dotenvFile: 'b.env' })).toMatch(/gone\.json, which does not exist/);
});

test.each([
  [{ path: '/code_versions/*' }, /can never match.*Try \/\*\*\/code_versions\/\*/],
  [{ path: 'https://example.com/s/**' }, /can never match/],
  [{ path: '/**/codes?delete=true' }, /can never match/],
  [{ path: '*' }, /can never match.*Try \/\*\*$/],
  [{ path: '*.zip' }, /can never match.*Try \/\*\*\/\*\.zip$/],
  [{ path: '*/products/*' }, /can never match.*Try \/\*\*\/products\/\*$/],
  [{ path: '^/s/.*/products' }, /can never match.*not a regular expression/],
  [{ path: '**/products/*' }, /^$/],
  [{ command: 'sandbox delete' }, /can never match/],
  [{ method: 'PUT,POST' }, /can never match/],
  [{}, /can never match/],
  [{ job: 'import', method: 'POST' }, /goes by its job alone/],
  [{ path: '/**/code_versions/*', method: '{put,patch}', description: 'No activation' }, /^$/],
  [{ path: '/product/products/v1/**' }, /^$/],
])('what a rule does not do is said: %j', (matchers, message) => {
  withSafety({ rules: [{ ...matchers, action: 'block' }] });
  expect(warnings()).toMatch(message);
});

test('settings that the official rules drop in silence draw a warning', () => {
  const safety = { level: 'READ_ONLY' };
  project(
    {
      'dw.json': { ...DW_JSON, safety, configs: [{ name: 'dev', hostname: 'dev.example.com' }] },
      'more.env': 'SFCC_SAFETY_LEVEL=READ_ONLY\nSFCC_SAFETY_CONFIG=loose.json',
      'loose.json': {},
    },
    { env: { SFCC_SAFETY_LEVEL: 'NONE' }, home: { '.config/b2c/safety.json': {} } },
  );
  expect(warnings({ instance: 'dev' })).toMatch(/safety at the root does not apply to dev/);
  expect(warnings({ server: 'other.example.com' })).toMatch(/not even its safety settings/);
  expect(warnings({ dotenvFile: 'more.env' })).toMatch(
    /safety\.json is not used.*\n.*SFCC_SAFETY_LEVEL is not used/,
  );
});

test('safety.json is read from B2C_CONFIG_DIR itself, and one in a b2c folder below it draws a warning', () => {
  const files = { 'dw.json': DW_JSON, 'own/b2c/safety.json': { level: 'READ_ONLY' } };
  const { project: folder } = project(files, { env: { B2C_CONFIG_DIR: 'own' } });
  expect(loadInstance().safety.level).toBeUndefined();
  expect(warnings()).toMatch(/own\/b2c\/safety\.json is not used.* Move it to .*own\/safety\.json/);
  renameSync(join(folder, 'own/b2c/safety.json'), join(folder, 'own/safety.json'));
  expect(loadInstance().safety.level).toBe('READ_ONLY');
  expect(warnings()).not.toContain('safety.json');
});

test.each(['level', 'safety-mode'])('"%s" beside the hostname is an error, never NONE', (key) => {
  project({ 'dw.json': { ...DW_JSON, [key]: 'READ_ONLY' } });
  expect(fault()).toMatch(/is not a known key. Write it as "safety"/);
});

test('a second "safety" or "rules" draws a warning, and other repeated keys do not', () => {
  project(
    { 'dw.json': '{"safety": {"level": "READ_ONLY"}, "realm": "a", "realm": "b",\n"safety": {"rules": []}}' },
    { home: { '.config/b2c/safety.json': '{"rules": [], "rules": []}' } },
  );
  expect(loadInstance().warnings).toEqual([
    expect.stringMatching(/dw\.json, line 2: a second "safety" replaces the first/),
    expect.stringMatching(/safety\.json, line 1: a second "rules"/),
  ]);
});

test('a level in .env is not lost to a stray line, a colon or a slip in its name', () => {
  project({
    'stray.env': "the team's settings\nexport SFCC_SAFETY_LEVEL=READ_ONLY\n",
    'colon.env': 'A=1\nSFCC_SAFETY_LEVEL: READ_ONLY\n',
    'slip.env': 'SFCC_SAFTEY_LEVEL=READ_ONLY\nSFCC_SAFETY_MODE=READ_ONLY\nSFCC_LOG_LEVEL=info\n',
  });
  expect(loadInstance({ dotenvFile: 'stray.env' }).safety.level).toBe('READ_ONLY');
  expect(fault({ dotenvFile: 'colon.env' })).toMatch(/colon\.env, line 2: .* has no =/);
  const hint = expect.stringMatching(/slip\.env: .* Did you mean SFCC_SAFETY_LEVEL\?/);
  expect(loadInstance({ dotenvFile: 'slip.env' }).warnings).toEqual([hint, hint]);
});

test.each([
  ['# SFCC_SAFETY_LEVEL=NONE\nNOTE=see SFCC_SAFETY_LEVEL\nSFCC_SAFETY_LEVEL=READ_ONLY', []],
  ['set SFCC_SAFETY_LEVEL=READ_ONLY', [/line 1: SFCC_SAFETY_LEVEL is not read/]],
  ['A=1\r\n$env:SFCC_SAFETY_LEVEL="READ_ONLY"', [/line 2: SFCC_SAFETY_LEVEL is not read/]],
  ['A="a\nSFCC_SAFETY_LEVEL=READ_ONLY\nB="b"', [/line 2: SFCC_SAFETY_LEVEL is not read/]],
  ['SFCC_SAFETY_LEVEL=READ_ONLY\nSFCC_SAFETY_LEVEL=NO_DELETE', [/in lines 1 and 2/]],
])('with a level in dw.json, a line of the .env %j that has no effect is named', (dotenv, warnings) => {
  project({ 'dw.json': { hostname: 'example.com', safety: { level: 'NO_DELETE' } }, '.env': dotenv });
  expect(loadInstance().warnings).toEqual(warnings.map((warning) => expect.stringMatching(warning)));
});

test('an unknown key is ignored however deep its value', () => {
  project({ 'dw.json': `{"hostname": "example.com", "x": ${'['.repeat(50_000)}${']'.repeat(50_000)}}` });
  expect(loadInstance().warnings).toEqual([]);
});
