import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, workspace } from '../support/cli.js';

const CASES = join(ROOT, 'test/conformance/data/configs');

test.each(readdirSync(CASES))('%s', async (name) => {
  const read = (file) => readFileSync(join(CASES, name, file));
  const inputs = readdirSync(join(CASES, name)).filter((file) => file !== 'expected.json');
  const { b2c, project } = workspace(
    Object.fromEntries(inputs.map((file) => [file.replace(/^dot\./, '.'), read(file)])),
  );
  const wanted = JSON.parse(read('expected.json'));

  const args = ['setup', 'openshell', '--dry-run', '--json', ...wanted.args];
  const { exitCode, stdout, stderr } = await b2c(args, { env: { ...wanted.env, HOME: project } });
  expect(stdout + stderr).not.toContain('s3cr3t');
  expect(exitCode, stderr).toBe(wanted.error ? 2 : 0);
  if (wanted.error) return expect(stderr).toContain(wanted.error);

  const { env, credentials } = JSON.parse(stdout);
  expect(env).toMatchObject(wanted.expect);
  expect(credentials.toSorted()).toEqual(wanted.credentials.toSorted());
  for (const variable of wanted.absent ?? []) expect(env).not.toHaveProperty(variable);
});
