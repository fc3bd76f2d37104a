// What a developer does with git works inside, and leaves the repository as it would outside.
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { writeFiles } from '../support/cli.js';
import { repository } from '../support/repository.js';
import { sandbox, sandboxTest } from '../support/sandbox.js';

const gitTest = (name, run) => sandboxTest(name, run, ['git']);
const succeeds = (stdout) => ({ exitCode: 0, stdout });

gitTest("git has the user's name, aliases and ignore rules, but none of their tokens", async () => {
  const { sh, host, home, root } = await repository();
  writeFiles(home, { '.config/git/ignore': '*.local\n', work: '[user]\nemail = "work@example.com"\n' });
  host(`git config --global includeIf.gitdir:${root}/.path ~/work; git config --global alias.ci 'commit -q'
        git config --global http.extraheader 'Bearer s3cr3t'; git config --global alias.up '!curl -u s3cr3t'`);
  const { stdout } = await sh('touch a.local b.js; git add -A; git ci -m work; git config --list; env');
  expect(stdout).not.toContain('s3cr3t');
  expect(host('git show --name-only --format="%an %ae"')).toBe('Robin work@example.com\n\nb.js');
});

gitTest('stash, clean and reset pass by all that is hidden or protected', async () => {
  const { sh, host, project } = await repository({
    '.env.example': 'A=\n',
    'config/.env.test': 'TOKEN=tracked\n',
    'certs/a [1].pem': 'certificate\n',
    '.vscode/settings.json': '{}\n',
  });
  writeFiles(project, { '.env': 's3cr3t', 'config/.env.test': 'TOKEN=local-s3cr3t\n', '.idea/a.xml': '' });
  const before = [host('git status --porcelain'), readdirSync(project)];
  expect(
    await sh(`set -e; git reset -q --hard; git status --porcelain; echo more >> app.js; echo new > notes
      git stash -uq; git status --porcelain; git stash pop -q; git clean -fdq; git checkout -q .
      git status --porcelain; cat .env.example; grep -r s3cr3t . || true`),
  ).toMatchObject(succeeds('A='));
  expect([host('git status --porcelain'), readdirSync(project)]).toEqual(before);
});

gitTest('a hidden file is never added, and never committed blank', async () => {
  const { sh, host, project } = await repository({ 'test.key': 'tracked\n' });
  writeFiles(project, { '.env': 's3cr3t' });
  const { stderr } = await sh(`echo more >> app.js; git add -f .env; git add -f dw.json
    git read-tree HEAD; git add --renormalize .; git add -A; git commit -qam work`);
  expect(stderr).toContain('The sandbox hides or protects .env');
  expect(host('git show --name-only --format=')).toBe('app.js');
});

gitTest('nor does a repository that the command makes take in a hidden file', async () => {
  const { sh } = await sandbox({ files: { 'app.js': '' } });
  expect(await sh('git init -q && git add -A && git clean -fdq && git ls-files')).toMatchObject(
    succeeds('app.js'),
  );
});

gitTest(
  'a sample stays readable when the command edits it, and is hidden when the user fills it in',
  async () => {
    const { sh, host } = await repository({ '.env.example': 'A=\n' });
    await sh('echo B= >> .env.example; echo C= > .env.sample');
    expect((await sh('cat .env.example .env.sample')).stdout).toBe('A=\nB=\nC=');
    host('echo TOKEN=s3cr3t >> .env.example');
    expect((await sh('cat .env.example')).stdout).not.toContain('s3cr3t');
  },
);

gitTest('push -u and branch tracking last, and settings that run programs do not', async () => {
  const { sh, host } = await repository({ '.gitignore': 'dw.json\n*.git\n' });
  host(
    'git init -q --bare remote.git; git remote add origin "$PWD/remote.git"; git branch old; git push -qu origin old',
  );
  const { exitCode, stderr } = await sh(`set -e; git switch -qc feature; git push -qu origin feature
    git branch -qD old; git remote add fork https://git.example.com/fork; git rev-parse --abbrev-ref @{u} >&2
    git config core.fsmonitor ./run; git config core.worktree /; git remote add home ~/hooked.git
    git config branch.main.remote node_modules; git config include.path ../more`);
  expect([exitCode, stderr]).toEqual([
    0,
    expect.stringMatching(/origin\/feature[^]*were not kept: core.fsmonitor/),
  ]);
  expect(host('git config --local --list --name-only').split('\n').slice(4)).toEqual([
    ...['remote.origin.url', 'remote.origin.fetch', 'branch.feature.remote', 'branch.feature.merge'],
    ...['remote.fork.url', 'remote.fork.fetch'],
    // Without its address, this names no remote.
    'remote.home.fetch',
  ]);
});

gitTest("settings follow a switch to one of the user's branches, and back", async () => {
  const { sh, host, project } = await repository({
    '.vscode/settings.json': 'main',
    '.vscode/gone.json': '',
  });
  host(`git switch -qc other; git rm -q .vscode/gone.json; mkdir .claude
        for file in .vscode/settings.json .claude/a.json .mcp.json; do echo other > $file; done
        git add -A; git commit -qm other; git switch -q main`);
  const there = await sh(
    'git switch -q other && echo more >> app.js && git commit -qam more && git status -s',
  );
  expect(there).toMatchObject(succeeds(''));
  expect([host('git status -s'), readFileSync(join(project, '.mcp.json'), 'utf8')]).toEqual(['', 'other\n']);
  await sh('git switch -q main');
  expect([host('git status -s'), host('cat .vscode/settings.json')]).toEqual(['', 'main']);
  expect(existsSync(join(project, '.claude'))).toBe(false);
});

gitTest(
  "settings from the command's own commits do not reach the host, in that run or a later one",
  async () => {
    const { sh, host } = await repository({ '.vscode/settings.json': 'main' });
    await sh('git switch -qc own; echo own > .vscode/settings.json; git commit -qam own; git switch -q main');
    const { stderr } = await sh('git switch -q own');
    expect(stderr).toContain('Git has another version of .vscode/settings.json');
    expect(host('cat .vscode/settings.json')).toBe('main');
  },
);

gitTest("a worktree can commit, and the main checkout's files, hooks and worktrees stay safe", async () => {
  const { sh, host, root, project } = await repository({ '.hooks/pre-push': '' });
  host(
    `git config core.hooksPath .hooks; git worktree add -q ../feature; git worktree add -q ../other; cp dw.json ../feature`,
  );
  const script = `echo more >> app.js; git commit -qam work; git worktree prune; git gc -q; cat ${project}/dw.json
    echo x > ${project}/.git/hooks/pre-commit; echo x > .hooks/pre-push; git config core.pager run`;
  expect((await sh(script, [], { cwd: join(root, 'feature') })).stdout).toBe('');
  expect(host('git log -1 --format=%s feature; git -C ../other status -s; git -C ../feature status -s')).toBe(
    'work',
  );
  expect(host('ls .git/hooks; git config --list')).not.toMatch(/pre-commit$|pager/m);
});

gitTest('submodules can be checked out and committed to, and one can be the project', async () => {
  const { sh, host, project } = await repository();
  host(`git clone -q . ../library; git -c protocol.file.allow=always submodule add -q ../library lib
        git commit -qm submodule; git submodule deinit -q lib`);
  const commit = 'echo more >> app.js && git commit -qam work';
  expect(
    await sh(`git submodule update -q --init && (cd lib && ${commit}) && git commit -qam bump`),
  ).toMatchObject(succeeds(''));
  host('cp dw.json lib');
  const inside = await sh(`${commit} && git config core.pager run; ls ..`, [], { cwd: join(project, 'lib') });
  expect(inside).toMatchObject(succeeds('lib'));
  expect(host('cd lib; git log --format=%s; git config core.pager || true')).toBe('work\nwork\nfirst');
});

gitTest(
  'a project in a subfolder switches the whole repository, whose secrets and settings stay safe',
  async () => {
    const { sh, host, project } = await repository({ 'shop/a.js': '', 'api/b.js': 'main' });
    host(
      'cp dw.json shop; echo s3cr3t > api/.env; git switch -qc other; echo other > api/b.js; git commit -qam other; git switch -q main',
    );
    const { stdout, stderr } = await sh(
      'git switch -q other; git status -s; grep -r s3cr3t ..; echo x > ../.git/hooks/pre-commit; echo x > ../.vscode/tasks.json',
      [],
      { cwd: join(project, 'shop') },
    );
    expect([stdout, stderr]).toEqual(['', expect.stringContaining('can write to the whole repository')]);
    expect(host('cat api/b.js; git status -s; ls .vscode .git/hooks/pre-commit 2>/dev/null || true')).toBe(
      'other\n?? api/.env',
    );
  },
);

gitTest('a repository that ignores the project, or that a .git file merely names, is not shown', async () => {
  const { sh, host, project, root } = await repository({ '.gitignore': 'dw.json\nscratch\n' });
  host(
    'mkdir scratch ../forged; cp dw.json scratch; cp dw.json ../forged; echo "gitdir: $PWD/.git" > ../forged/.git',
  );
  const look = `cat ${project}/app.js ${project}/.git/HEAD`;
  expect((await sh(look, [], { cwd: join(project, 'scratch') })).stdout).toBe('');
  expect(await sh(look, [], { cwd: join(root, 'forged') })).toMatchObject({
    stdout: '',
    stderr: expect.stringContaining('Git will not work in the sandbox'),
  });
});

gitTest("one run cannot take the protection off a repository's hooks for the next", async () => {
  const { sh, host, project } = await repository({ 'shop/hooks/pre-commit': 'kept' });
  host('git config core.hooksPath shop/hooks; cp dw.json shop');
  const options = { cwd: join(project, 'shop') };
  for (const preparation of [
    'echo /usr/bin > ../.git/gitdir',
    'git rm -rq --cached .; echo shop >> ../.gitignore',
  ]) {
    await sh(preparation, [], options);
    await sh('echo changed > hooks/pre-commit', [], options);
    expect(host('cat shop/hooks/pre-commit')).toBe('kept');
  }
});
