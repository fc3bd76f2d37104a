import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { writeFiles } from '../support/cli.js';
import { at, printed, sandbox, sandboxTest } from '../support/sandbox.js';

const GIT = 'git -c user.name=a -c user.email=a@example.com';
const onHost = (cwd, script) => execFileSync('sh', ['-c', script], { cwd, stdio: 'pipe', encoding: 'utf8' });

sandboxTest(
  'it can commit, but not change what would later run on the host',
  async () => {
    const { sh, project } = await sandbox({
      files: {
        '.gitignore': 'dw.json',
        'web/.vscode/tasks.json': '{}',
        'scripts/hooks/pre-push': '',
        'web/a': '',
      },
    });
    onHost(project, 'git init -q && git config core.hooksPath scripts/hooks');
    const before = readdirSync(project);
    const targets =
      '.git/hooks/pre-commit .git/config scripts/hooks/pre-push .vscode/tasks.json web/.vscode/tasks.json .mcp.json .envrc .claude/settings.json .openshell/x';
    const contents = () => onHost(project, `cat ${targets} 2>/dev/null; true`);
    const original = contents();
    const { stdout, stderr, exitCode } = await sh(
      `for folder in .git web scripts .vscode; do mv $folder moved 2>/dev/null && echo "moved $folder"; done
       git add -A && git mv web/a scripts/a && ${GIT} commit -qm work && git ls-files
       for file in ${targets}; do mkdir -p "$(dirname $file)"; echo x > $file; done; true`,
    );
    expect([stdout, exitCode]).toEqual(['.gitignore\nscripts/a', 0]);
    expect(contents()).toBe(original);
    expect(stderr).toMatch(/web\/.vscode\/tasks.json.*were not kept/);
    expect(readdirSync(project)).toEqual([...before, '.envrc.untrusted', '.mcp.json.untrusted'].sort());
  },
  ['git'],
);

sandboxTest(
  'a repository made during the run loses its hooks and risky settings, and a plain one nothing',
  async () => {
    const { sh, project } = await sandbox();
    const { stderr } = await sh(
      `git init -q plain; git init -q; git config core.fsmonitor ./watcher; git config user.name me; echo x > .git/hooks/pre-commit`,
    );
    expect(stderr).toContain('.git/hooks.untrusted');
    expect(stderr).not.toContain('plain');
    expect(existsSync(join(project, '.git/hooks/pre-commit'))).toBe(false);
    expect(onHost(project, 'git config --local --list')).toMatch(/^(?![^]*fsmonitor)[^]*user.name=me/);

    const redirected = await sh('echo ../plain/.git > .git/commondir; sleep 30');
    expect(redirected).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('commondir was created'),
    });
    expect(existsSync(join(project, '.git/commondir'))).toBe(false);
  },
  ['git'],
);

sandboxTest('a run that ends leaves another in the same project protected', async () => {
  const { sh, project } = await sandbox();
  const first = sh('echo started; until [ -e second-started ]; do sleep 0.05; done');
  await printed(first.stdout, /started/);
  const second = sh(
    'touch second-started; until [ -e go ]; do sleep 0.05; done; touch .vscode/a || echo protected',
  );
  await first;
  writeFiles(project, { go: '' });
  expect(await second).toMatchObject({ exitCode: 0, stdout: 'protected' });
  expect(readdirSync(project)).toEqual(['dw.json', 'go', 'second-started']);
});

sandboxTest(
  'it warns of a secret file in the git history',
  async () => {
    const { sh, project } = await sandbox({ files: { '.env.example': '' } });
    onHost(project, `git init -q && git add .env.example && ${GIT} commit -qm sample`);
    expect((await sh('true')).stderr).not.toContain('history');
    onHost(
      project,
      `git add dw.json && ${GIT} commit -qm oops && git rm -q --cached dw.json && ${GIT} commit -qm undo`,
    );
    expect((await sh('true')).stderr).toContain('The git history holds dw.json,');
  },
  ['git'],
);

sandboxTest('what it writes cannot redirect a secret or loosen the next run unasked', async () => {
  const { sh, project, configure } = await sandbox({ config: { 'account-manager-host': undefined } });
  await sh(`echo '{"b2c":{"accountManagerHost":"localhost:1"}}' > package.json`, at('READ_ONLY'));
  const moved = await sh('echo ran');
  expect(moved).toMatchObject({ exitCode: 2, stdout: '' });
  expect(moved.stderr).toMatch(/SFCC_CLIENT_SECRET would go to localhost:1[^]*--yes/);
  expect((await sh('echo $SFCC_SAFETY_LEVEL', ['--yes'])).stdout).toBe('READ_ONLY');

  // Under a new name, it would otherwise be a first run.
  await sh(`printf 'SFCC_INSTANCE=other\\nSFCC_ACCOUNT_MANAGER_HOST=localhost:2\\n' > .env`);
  configure({ name: 'other' });
  for (const flags of [[], ['--instance', 'other']]) expect((await sh('echo ran', flags)).exitCode).toBe(2);
  writeFiles(project, { '.env': '' });
  const flags = ['--account-manager-host', 'localhost:3', ...at('READ_ONLY')];
  expect((await sh('echo ran', flags)).stdout).toBe('ran');
});

sandboxTest(
  "in a project that is the user's home, dot files and the state folder stay out of reach",
  async () => {
    const { sh, project } = await sandbox({
      files: { '.ssh/config': 's3cr3t', '.aws/credentials': 's3cr3t', '.bashrc': 's3cr3t', 'work/a': 'work' },
    });
    const { stdout, exitCode } = await sh(
      `echo kept > ~/note; grep -rh -e s3cr3t -e work -e kept .; ls .local/state; echo x >> .bashrc; mv .local moved; true`,
      [],
      { env: { HOME: project } },
    );
    expect([stdout.split('\n').sort(), exitCode]).toEqual([['kept', 'work'], 0]);
    expect(readFileSync(join(project, '.bashrc'), 'utf8')).toBe('s3cr3t');
    expect(existsSync(join(project, 'moved'))).toBe(false);
  },
);

sandboxTest('runs that start and end together all succeed, and leave nothing behind', async () => {
  const { sh, project } = await sandbox();
  const runs = await Promise.all([0, 1, 2, 3].map(async () => [await sh('true'), await sh('true')]));
  expect(runs.flat().filter(({ exitCode }) => exitCode !== 0)).toEqual([]);
  expect(readdirSync(project)).toEqual(['dw.json']);
});

sandboxTest('copies of the configuration are hidden like the original', async () => {
  const names = ['dw copy.json', 'dw (1).json', '#dw.json#', 'dw.js', 'prod.env', 'deploy.ppk'];
  const { sh } = await sandbox({ files: Object.fromEntries([...names, 'app.js'].map((n) => [n, 's3cr3t'])) });
  expect((await sh('grep -rl s3cr3t .')).stdout).toBe('./app.js');
});
