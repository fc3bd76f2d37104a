import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { jsonLines } from '../support/audit.js';
import { writeFiles } from '../support/cli.js';
import { usedByFirstRelease } from './stored.js';

test('an audit log of 0.1.0 verifies and lists', async () => {
  const { b2c } = usedByFirstRelease();
  expect(JSON.parse((await b2c(['audit', 'verify', '--json'])).stdout)).toMatchObject({
    ok: true,
    entries: 2,
  });
  const entries = jsonLines((await b2c(['audit', 'list', '--no-sync', '--json'])).stdout);
  expect(entries.map(({ outcome }) => outcome)).toEqual(['success', 'denied']);
});

test('the options of 0.1.0 are remembered, and its policy does not count as edited', async () => {
  const { b2c, project } = usedByFirstRelease();
  const { stdout, stderr } = await b2c(['setup', 'openshell', '--dry-run', '--json']);
  expect(JSON.parse(stdout), stderr).toMatchObject({
    safetyLevel: 'READ_ONLY',
    hosts: expect.arrayContaining(['docs.example.com']),
  });
  expect(stderr).not.toMatch(/edited/);
  expect(readFileSync(join(project, '.openshell/b2c-dev/policy.yaml'), 'utf8')).toContain('READ_ONLY');
});

test('a policy that was edited under 0.1.0 is kept', async () => {
  const { b2c, project } = usedByFirstRelease();
  const file = '.openshell/b2c-dev/policy.yaml';
  const edited = readFileSync(join(project, file), 'utf8').replaceAll('docs.example.com', 'help.example.com');
  writeFiles(project, { [file]: edited });
  expect((await b2c(['setup', 'openshell', '--dry-run'])).exitCode).toBe(0);
  expect(readFileSync(join(project, file), 'utf8')).toBe(edited);
});

test('a consent of 0.1.0 is listed', async () => {
  const { stdout } = await usedByFirstRelease().b2c(['mcp', 'consents']);
  expect(stdout).toMatch(/75dab97d[^]*api\.example\.com/);
});
