import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { WEBDAV } from '../support/b2c-server.js';
import { TEAM_FILE, limitsFile } from '../support/guardrails.js';
import { at, sandbox, sandboxTest } from '../support/sandbox.js';
import { execa } from 'execa';
import { BIN, DW_JSON, workspace } from '../support/cli.js';

const READ_ONLY = limitsFile({ level: 'READ_ONLY' });

sandboxTest(
  'a limit stops an upload that an allow rule permits, and the answer advises no flag',
  async () => {
    const safety = { confirm: true, rules: [{ method: 'PUT', action: 'allow' }] };
    const s = await sandbox({ files: { [TEAM_FILE]: READ_ONLY }, config: { safety } });
    const { stdout, stderr } = await s.sh(
      `call -u "$SFCC_USERNAME:$SFCC_PASSWORD" -X PUT -d x "$B2C${WEBDAV}/Cartridges/v1/a.js"`,
      ['--yes'],
    );
    expect(stdout).toMatch(/That is a limit, set in \S+guardrails.yaml, line 3[^]*403$/);
    expect(stdout).not.toContain('--safety-level');
    expect(stderr).not.toContain('policy suggest');
    expect(s.seen()).toEqual([]);
    expect(JSON.parse((await s.b2c(['policy', 'suggest', '--json'])).stdout)).toMatchObject({
      rules: [],
      deletes: [],
    });
  },
);

sandboxTest('a sandbox can change no guardrails file, even where the project holds them all', async () => {
  const s = await sandbox({ files: { 'rules/team.yaml': READ_ONLY, 'it/company.yaml': READ_ONLY } });
  mkdirSync(join(s.project, '.openshell'));
  symlinkSync('../rules/team.yaml', join(s.project, TEAM_FILE));
  const env = {
    B2C_GUARDRAILS: join(s.project, 'it/company.yaml'),
    XDG_CONFIG_HOME: join(s.project, 'settings'),
  };
  const script = `for file in ${TEAM_FILE} rules/team.yaml it/company.yaml; do echo 'limits: []' >$file; rm -f $file; done
    mv rules a; mv it b; mv .openshell c
    mkdir -p settings/b2c-openshell && echo 'limits: []' >settings/b2c-openshell/guardrails.yaml
    cat ${TEAM_FILE}`;
  expect(`${(await s.sh(script, [], { env })).stdout}\n`).toBe(READ_ONLY);
  for (const file of [TEAM_FILE, 'it/company.yaml'])
    expect(readFileSync(join(s.project, file), 'utf8')).toBe(READ_ONLY);
  expect(existsSync(join(s.project, 'settings/b2c-openshell/guardrails.yaml'))).toBe(false);
});

sandboxTest('a run says that it does not enforce an edited policy.yaml', async () => {
  const s = await sandbox();
  await s.b2c(['setup', 'openshell', '--dry-run', ...at('READ_ONLY')]);
  expect((await s.run(['true'], at('READ_ONLY'))).stderr).not.toContain('policy.yaml');
  writeFileSync(join(s.project, '.openshell/b2c-dev/policy.yaml'), '# reviewed\n', { flag: 'a' });
  expect((await s.run(['true'])).stderr).toMatch(/policy.yaml was edited, but/);
});

sandboxTest("the company's file is read from /etc", async () => {
  const { project, env } = workspace({ 'dw.json': DW_JSON, 'company.yaml': READ_ONLY });
  const file = '/etc/b2c-openshell/guardrails.yaml';
  const ownEtc = ['--dev-bind', '/', '/', '--tmpfs', '/etc', '--ro-bind', 'company.yaml', file];
  const command = [process.execPath, BIN, 'policy', 'show', ...at('NONE')];
  const options = { cwd: project, env, extendEnv: false, reject: false };
  expect(await execa('bwrap', [...ownEtc, ...command], options)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(`${file}, line 3`),
  });
});

sandboxTest("a sandbox cannot plant the user's guardrails through a link into the project", async () => {
  const s = await sandbox({ files: { 'dotfiles/b2c/notes.txt': 'mine' } });
  mkdirSync(join(s.home, '.config'), { recursive: true });
  symlinkSync(join(s.project, 'dotfiles/b2c'), join(s.home, '.config/b2c-openshell'));
  const { stderr } = await s.sh("echo 'hosts: []' >dotfiles/b2c/guardrails.yaml", at('READ_ONLY'));
  expect(stderr).toContain('Read-only file system');
});

sandboxTest('a run that a flag chose is no baseline for the default instance', async () => {
  const s = await sandbox();
  s.configure({
    configs: [{ name: 'other', hostname: 'other.example.com', username: 'me', password: 's3cr3t' }],
  });
  const flags = at('READ_ONLY');
  expect((await s.run(['true'], ['--instance', 'other', ...flags])).exitCode).toBe(0);
  expect((await s.run(['true'], flags)).exitCode).toBe(0);
  await s.run(['true'], ['--instance', 'other', ...flags]);
  s.configure({ name: 'renamed', hostname: 'elsewhere.example.com' });
  expect(await s.run(['true'], flags)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('elsewhere'),
  });
});
