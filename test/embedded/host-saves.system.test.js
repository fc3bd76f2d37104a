// The user goes on working on the host while a command runs.
import { mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { findProgram } from '../../src/base/host/programs.js';
import { writeFiles } from '../support/cli.js';
import { afterHostHas, repository } from '../support/repository.js';
import { printed, sandbox, sandboxTest } from '../support/sandbox.js';

const gitTest = (name, run) => sandboxTest(name, run, ['git']);
/** The cover follows a replacement after a moment. */
const until = (condition) => `for _ in $(seq 600); do ${condition} && break; sleep 0.05; done;`;

gitTest("an editor's save keeps a secret hidden, with the backup that it leaves", async () => {
  const box = await repository();
  const save = () =>
    box.host('for _ in 1 2 3; do cp dw.json draft; mv draft dw.json; done; cp dw.json "kept copy"');
  const script = `${until('! grep -rq s3cr3t . && [ -z "$(git status -s)" ]')} grep -r s3cr3t .; git status -s; grep -c "$SFCC_PASSWORD" dw.json`;
  expect(await afterHostHas(box, save, script)).toMatchObject({ exitCode: 0, stdout: '1' });
  expect(readFileSync(join(box.project, 'dw.json'), 'utf8')).toContain('s3cr3t');
});

gitTest(
  "git's settings from both sides last, and the command sees the host's without its login",
  async () => {
    const box = await repository();
    const configure = () =>
      box.host('git remote add origin https://me:s3cr3t@git.example.com/a; git config core.pager less');
    const { stdout, exitCode } = await afterHostHas(
      box,
      configure,
      `${until('[ -L .git/config ] && git config core.pager > /dev/null')} git remote get-url origin
     git config branch.main.description inside; git config core.pager run`,
    );
    expect([stdout, exitCode]).toEqual(['https://git.example.com/a', 0]);
    expect(
      box.host('git config core.pager; git config branch.main.description; git config remote.origin.url'),
    ).toBe('less\ninside\nhttps://me:s3cr3t@git.example.com/a');
  },
);

gitTest('a setting that is written in place just after a replacement is undone', async () => {
  const box = await repository();
  const race = () =>
    box.host(`git config user.name Sam; printf '[core]\\n\\tfsmonitor = run\\n' >> .git/config`);
  const { stderr } = await afterHostHas(
    box,
    race,
    until('[ -L .git/config ] && git config user.name | grep -q Sam'),
  );
  expect(stderr).toContain('are undone: core.fsmonitor');
  expect(box.host('git config user.name; git config core.fsmonitor || true')).toBe('Sam');
});

gitTest(
  "the host's change to a settings folder shows inside, and a replaced settings file is protected again",
  async () => {
    const box = await repository({ '.vscode/settings.json': 'old', '.mcp.json': 'old' });
    const edit = () => box.host('echo new > .vscode/settings.json; echo new > draft; mv draft .mcp.json');
    const script = `${until('grep -q new .vscode/settings.json && [ ! -w .mcp.json ]')} echo x > .mcp.json; cat .vscode/*`;
    expect(await afterHostHas(box, edit, script)).toMatchObject({ exitCode: 0, stdout: 'new' });
    expect(box.host('cat .mcp.json')).toBe('new');
  },
);

sandboxTest('a new .envrc is set aside while the command still runs', async () => {
  const { sh } = await sandbox();
  expect((await sh(`echo x > .envrc; ${until('[ ! -e .envrc ]')} ls -d .envrc*`)).stdout).toBe(
    '.envrc.untrusted',
  );
});

sandboxTest('without Perl, the run ends when the host replaces a hidden file', async () => {
  const { sh, root, project } = await sandbox();
  mkdirSync(join(root, 'bin'));
  for (const name of ['bwrap', 'socat', 'setsid']) symlinkSync(findProgram(name), join(root, 'bin', name));
  const running = sh('echo started; sleep 30; cat dw.json', [], { env: { PATH: join(root, 'bin') } });
  await printed(running.stdout, /started/);
  writeFileSync(join(project, 'draft'), 'new');
  renameSync(join(project, 'draft'), join(project, 'dw.json'));
  expect(await running).toMatchObject({
    exitCode: 1,
    stdout: 'started',
    stderr: expect.stringContaining('dw.json was replaced'),
  });
});

sandboxTest('thousands of key files are all hidden', async () => {
  const { sh, project } = await sandbox();
  writeFiles(
    project,
    Object.fromEntries(Array.from({ length: 3500 }, (_, index) => [`t/${index}/c.pem`, 's3cr3t'])),
  );
  expect(await sh('cat t/*/c.pem | wc -c')).toMatchObject({ exitCode: 0, stdout: '0' });
});
