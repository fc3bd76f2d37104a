import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { afterEach, expect, test, vi } from 'vitest';
import * as z from 'zod';
import { attempt } from '../../src/base/errors.js';
import { loadGuardrails } from '../../src/config/guardrails/load.js';
import { guardrailsSchema } from '../../src/config/guardrails/schema.js';
import { ROOT, workspace, writeFiles } from '../support/cli.js';
import { TEAM_FILE } from '../support/guardrails.js';

afterEach(() => vi.unstubAllEnvs());

function place({ team, user, company }) {
  const { root, project, home } = workspace(team === undefined ? {} : { [TEAM_FILE]: team });
  vi.stubEnv('XDG_CONFIG_HOME', home).stubEnv('B2C_GUARDRAILS', company ? join(root, 'company.yaml') : '');
  if (user) writeFiles(home, { 'b2c-openshell/guardrails.yaml': user });
  if (company) writeFiles(root, { 'company.yaml': company });
  return project;
}

function faultOf(project) {
  const { exitCode, message, hint } = attempt(() => loadGuardrails(project));
  expect(exitCode).toBe(2);
  return `${message} ${hint}`;
}

test("reads all three files, and takes each default from the project's first", () => {
  const { ceilings, defaults } = loadGuardrails(
    place({
      team: 'defaults:\n  level: NO_DELETE\nlimits:\n',
      user: 'defaults: { level: READ_ONLY, customerData: mask }\nlimits:\n  - undo: required\n',
      company: 'version: 1\nlimits:\n  - instances: ["*_prd"]\n    level: READ_ONLY\n',
    }),
  );
  expect(defaults).toEqual({
    level: { value: 'NO_DELETE', source: expect.stringMatching(/\.openshell.guardrails.yaml, line 2$/) },
    customerData: { value: 'mask', source: expect.stringMatching(/b2c-openshell.guardrails.yaml, line 1$/) },
  });
  expect(ceilings).toMatchObject([
    { owner: 'user', undo: 'required' },
    {
      owner: 'company',
      level: 'READ_ONLY',
      sources: { level: expect.stringMatching(/company.yaml, line 4$/) },
    },
  ]);
});

test('takes a BOM, any line end, other letter case, spaces and anchors', () => {
  const team =
    '\uFEFFlimits:\r\n  - instances: &live [" *_prd "]\r\n    level:\u00a0read-only # a note\r  - instances: *live\r\n    customerData: MASK\r\n';
  expect(loadGuardrails(place({ team })).ceilings).toMatchObject([
    { instances: ['*_prd'], level: 'READ_ONLY' },
    { instances: ['*_prd'], customerData: 'mask' },
  ]);
});

test.each([
  ['version: 1\nlimit: []', /line 2: limit is not a known key. Did you mean limits\?/],
  ['limits:\n  - undo: required\n    levl: NONE', /line 3: limits\[0\].levl .* Did you mean level\?/],
  ['limits:\n  - level: READONLY', /line 2: .*"READONLY". Did you mean READ_ONLY\?/],
  ['limits:\n  - level:', /line 2: limits\[0\].level has no value/],
  ['limits:\n  - instances: production-*', /line 2: .* It takes a list/],
  ['limits:\n  - instances: []', /line 2: .* is empty/],
  ['limits:\n\n  - instances: [*_prd]', /line 3: .* in quotes/],
  ['limits:\n  - instances: ["https://shop.example.com/"]', /line 2: .* without https:/],
  ['limits:\n  - codeVersions: [1.10]', /line 2: .* put a number in quotes/],
  ['limits:\n  - mrtEnvironments: [preview]', /line 2: .* PROJECT\/ENVIRONMENT/],
  ['limits:\n  - rules:\n      - { job: a, action: allow }', /line 3: .* Use one of: block, confirm/],
  ['limits:\n  - rules:\n      - { method: DELTE, action: block }', /line 3: .* Did you mean DELETE\?/],
  ['limits:\n  - rules:\n      - { action: block }', /line 3: .* needs a command, job, path or method/],
  ['limits: []\nlimits: []', /line 2: the key "limits" is repeated/],
  ['limits:\n\t- level: NONE', /line 2: /],
  ['version: 2\nfuture: true', /line 1: version is not 1/],
  ['# nothing yet\n', /is empty/],
  [Buffer.from('\uFEFFlimits: []', 'utf16le'), /is not UTF-8/],
])('refuses %j', (team, fault) => {
  expect(faultOf(place({ team }))).toMatch(fault);
});

test('never takes a file that it cannot read for no limit', () => {
  const [dangling, folder, misnamed, named] = [1, 2, 3, 4].map(() => place({}));
  mkdirSync(join(dangling, '.openshell'));
  symlinkSync('gone.yaml', join(dangling, TEAM_FILE));
  mkdirSync(join(folder, TEAM_FILE), { recursive: true });
  writeFiles(misnamed, { '.openshell/guardrails.yml': 'limits: []' });
  expect(faultOf(dangling)).toContain('neither a file nor a link to one');
  expect(faultOf(folder)).toContain('neither a file nor a link to one');
  expect(faultOf(misnamed)).toContain('guardrails.yml is not read');
  vi.stubEnv('B2C_GUARDRAILS', join(named, 'gone.yaml'));
  expect(faultOf(named)).toContain('B2C_GUARDRAILS names');
});

test('the example is sound, and the JSON Schema is current', async () => {
  const team = readFileSync(join(ROOT, 'examples/guardrails.yaml'), 'utf8');
  expect(loadGuardrails(place({ team }))).toMatchObject({ ceilings: { length: 2 }, warnings: [] });
  const filepath = join(ROOT, 'docs/schemas/guardrails.schema.json');
  const json = JSON.stringify(z.toJSONSchema(guardrailsSchema, { io: 'input', target: 'draft-7' }), null, 2);
  await expect(await format(json, { ...(await resolveConfig(filepath)), filepath })).toMatchFileSnapshot(
    filepath,
  );
});
