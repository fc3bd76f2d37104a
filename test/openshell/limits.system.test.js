import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { entry, managed } from '../agent/support.js';
import { writeFiles } from '../support/cli.js';
import { TEAM_FILE, limitsFile } from '../support/guardrails.js';
import { sandboxTest } from '../support/sandbox.js';
import { WEBDAV_ONLY } from './project.js';

function limited(dwJson = WEBDAV_ONLY) {
  const p = managed(dwJson);
  return { ...p, limit: (...limits) => writeFiles(p.project, { [TEAM_FILE]: limitsFile(...limits) }) };
}
const withUploads = (policy) =>
  policy.replace(/^( *)- allow: \{ method: "?GET.*$/m, '$&\n$1- allow: { method: PUT, path: "/**" }');

test('a flag above a limit writes nothing, and losing the limit needs consent', async () => {
  const p = limited();
  p.limit({ level: 'READ_ONLY' });
  expect(await p.refuse(2, '--safety-level', 'NONE', '--yes')).toContain('guardrails.yaml, line 3');
  expect(existsSync(p.folder)).toBe(false);
  expect((await p.succeed()).stderr).toContain('lowered to READ_ONLY');
  rmSync(join(p.project, TEAM_FILE));
  expect(await p.refuse(2, '--safety-level', 'NONE')).toContain('no longer has the limit');
  expect(await p.refuse(2, '--name', 'other', '--safety-level', 'NONE')).toContain('no longer has the limit');
  await p.succeed('--safety-level', 'NONE', '--yes');
});

test('an edited policy may stay within a limit, but not exceed it, and setup.sh takes no unchecked one', async () => {
  const p = limited();
  p.limit({ level: 'READ_ONLY' });
  await p.succeed('--dry-run');
  p.edit('policy.yaml', (text) => `${text}# reviewed\n`);
  await p.succeed('--dry-run');
  p.edit('policy.yaml', withUploads);
  expect(await p.refuse(2, '--yes')).toMatch(/It allows PUT https:\S+, against the limit in \S+, line 3/);
  expect(await p.script()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('policy.yaml') });
  expect(p.gateway.changes()).toEqual([]);
  await p.succeed('--dry-run', '--force');
  expect((await p.script()).exitCode).toBe(0);
});

test("setup.sh refuses to run under limits that it was not made for, such as this machine's", async () => {
  const p = limited();
  await p.succeed('--dry-run', '--safety-level', 'NONE');
  for (const text of [limitsFile({ level: 'READ_ONLY' }), 'limts: [{ level: READ_ONLY }]']) {
    writeFiles(p.home, { '.config/b2c-openshell/guardrails.yaml': text });
    expect(await p.script()).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('guardrails.yaml'),
    });
  }
  expect(p.gateway.changes()).toEqual([]);
});

test('a live sandbox above a new limit has drifted, even if its policy was edited', async () => {
  const p = limited();
  await p.succeed('--safety-level', 'NO_DELETE');
  p.edit('policy.yaml', (text) => `${text}# reviewed\n`);
  p.limit({ level: 'NO_DELETE' });
  expect((await p.json(0, 'status')).drifted).toBe(false);
  p.limit({ level: 'READ_ONLY' });
  const [{ drift }] = (await p.json(3, 'status')).sandboxes;
  expect(drift[0]).toMatchObject({
    kind: 'limit',
    what: expect.stringMatching(/It allows \w+ https:.*line 3/),
  });
  expect(drift[0].fix).toContain('--force');
});

test('--all-instances holds each instance to its own limit', async () => {
  const safety = { level: 'NO_DELETE' };
  const p = limited({ configs: [entry('dev', { safety }), entry('live', { safety })] });
  p.limit({ instances: ['live.*'], level: 'READ_ONLY' });
  const { stdout } = await p.succeed('--all-instances', '--dry-run', '--json');
  expect(stdout.match(/"safetyLevel":"\w+"/g)).toEqual([
    '"safetyLevel":"NO_DELETE"',
    '"safetyLevel":"READ_ONLY"',
  ]);
  expect(await p.refuse(2, '--all-instances', '--safety-level', 'NONE')).toContain('line 5');
});

sandboxTest("the team's limits are remembered for the project, across names and back ends", async () => {
  const p = limited();
  const run = (...flags) =>
    p.b2c(['agent', 'run', '--name', 'first', ...flags, '--', 'true'], { stdin: 'ignore' });
  p.limit({ level: 'READ_ONLY' });
  expect((await run()).exitCode).toBe(0);
  rmSync(join(p.project, TEAM_FILE));
  expect(await p.refuse(2)).toContain('no longer has the limit "level READ_ONLY');
  p.limit({ codeVersions: ['agent-*'] });
  await p.succeed('--yes');
  rmSync(join(p.project, TEAM_FILE));
  expect((await run()).stderr).toContain('no longer has the limit "writes to code versions');
});
