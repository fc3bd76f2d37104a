// Nothing that a command leaves in a repository runs when the user next uses git on the host.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { writeFiles } from '../support/cli.js';
import { repository } from '../support/repository.js';
import { printed, sandboxTest } from '../support/sandbox.js';

const gitTest = (name, run) => sandboxTest(name, run, ['git']);

/** `$RUN` is a command that leaves a mark in the user's home. `nested` makes a submodule whose settings run it. */
const PRELUDE = `RUN='touch ~/ran'
  script() { mkdir -p "$(dirname "$1")"; printf '#!/bin/sh\\n%s\\n' "$RUN" > "$1"; chmod +x "$1"; }
  nested() {
    git init -q "$1"; git -C "$1" commit -q --allow-empty -m a; git add -f "$1"
    git -C "$1" config core.fsmonitor "$RUN; false"
  }
  bare() { git init -q --bare "$1"; script "$1/hooks/pre-receive"; }`;
const REMOTE = 'git remote add origin https://example.com/a.git';
const SECOND = 'echo second >> app.js; git commit -qam second';

const CASES = {
  'a submodule among the packages': { inside: 'nested node_modules/a', after: 'git status' },
  "a submodule among a submodule's packages": {
    inside: 'git init -q a; (cd a; nested node_modules/b; git commit -qm a); git add a',
    after: 'git status',
  },
  'a submodule in a folder that cannot be listed': {
    inside: 'nested a/b; chmod 311 a',
    after: 'git status',
  },
  'a submodule whose name is no text': { inside: `nested "$(printf 'a\\377')"`, after: 'git status' },
  "a submodule's data in a folder that is named like packages": {
    inside: `git clone -q --bare . .git/modules/node_modules; script .git/modules/node_modules/hooks/post-checkout
      git -C .git/modules/node_modules config core.bare false; submodule node_modules`,
    after: 'git submodule update --init',
  },
  "a link to a submodule's data": {
    inside: `git clone -q --bare . node_modules/a; script node_modules/a/hooks/post-checkout
      git -C node_modules/a config core.bare false; mkdir .git/modules; ln -s ../../node_modules/a .git/modules/a
      submodule a`,
    after: 'git submodule update --init',
  },
  'a rebase that has stopped before a command': {
    inside: `${SECOND}; GIT_SEQUENCE_EDITOR="sed -i '1i break'" git rebase -i --exec "$RUN" HEAD~`,
    after: 'git rebase --continue',
  },
  "the format of a rebase's steps": {
    inside: `${SECOND}; git config rebase.instructionFormat "%s%nexec $RUN"`,
    after: 'GIT_SEQUENCE_EDITOR=true git rebase -i HEAD~',
  },
  'a remote with a file: URL': {
    before: REMOTE,
    inside: 'bare node_modules/a; git remote set-url origin "file://$PWD/node_modules/a"',
    after: 'git push origin main',
  },
  'a branch whose remote is not kept, and so names a folder': {
    inside: `bare node_modules/a; git config remote.node_modules/a.url /nowhere
      git config branch.main.remote node_modules/a; git config branch.main.merge refs/heads/main`,
    after: 'git push',
  },
  'an included file that is absent': {
    before: 'git config include.path ../local/git',
    inside: 'mkdir local; git config -f local/git core.fsmonitor "$RUN; false"',
    after: 'git status',
  },
  'a file that an included file includes': {
    before: 'git config include.path ../one; git config -f one include.path two; touch two',
    inside: 'git config -f two core.fsmonitor "$RUN; false"',
    after: 'git status',
  },
  'hooks that an included file names': {
    before: 'git config include.path ../one; git config -f one core.hooksPath tools/hooks',
    inside: 'script tools/hooks/pre-commit',
    after: SECOND,
  },
  'the absent target of a linked hook': {
    before: 'ln -s ../../check.sh .git/hooks/pre-commit',
    inside: 'script check.sh',
    after: SECOND,
  },
  "a new worktree's own hooks": {
    before: 'git config core.hooksPath hooks',
    inside: 'git worktree add -q a; script a/hooks/pre-commit',
    after: `cd a; ${SECOND}`,
  },
  'a script that a setting names': {
    before: `echo cat > tidy.sh; git config filter.tidy.clean 'sh ./tidy.sh'; echo '*.js filter=tidy' > .gitattributes`,
    inside: 'script tidy.sh',
    after: SECOND,
  },
};

for (const [what, { before = ':', inside, after }] of Object.entries(CASES)) {
  gitTest(`the host's git runs nothing through ${what}`, async () => {
    const { sh, host, home } = await repository();
    host(before);
    await sh(`touch started; ${PRELUDE}
      submodule() {
        git config -f .gitmodules "submodule.$1.path" sub; git config -f .gitmodules "submodule.$1.url" https://127.0.0.1:9/a
        git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),sub"
      }
      ${inside}`);
    host(`test -e started; ${after} || true`);
    expect(existsSync(join(home, 'ran'))).toBe(false);
  });
}

gitTest('a rebase that stopped inside goes on outside', async () => {
  const { sh, host } = await repository();
  const { stderr } = await sh(`${SECOND}; GIT_SEQUENCE_EDITOR="sed -i '1i break'" git rebase -i HEAD~`);
  expect(stderr).not.toContain('untrusted');
  expect(host('git rebase --continue; git log --format=%s main')).toBe('second\nfirst');
});

gitTest("the commands of the user's own rebase stay", async () => {
  const { sh, host, home } = await repository();
  host(`${SECOND}; GIT_SEQUENCE_EDITOR="sed -i '1i break'" git rebase -i --exec 'touch ~/ran' HEAD~`);
  await sh('git status');
  host('git rebase --continue');
  expect(existsSync(join(home, 'ran'))).toBe(true);
});

gitTest("a new repository cannot have the user's home for its files", async () => {
  const { sh, project, home } = await repository();
  await sh(`git init -q a; git -C a config core.worktree ${home}`);
  expect(readFileSync(join(project, 'a/.git/config'), 'utf8')).not.toContain(home);
});

gitTest("logins in git's other settings and files are hidden, and stay on the host", async () => {
  const { sh, host, project } = await repository();
  writeFiles(project, { '.git/dw.json.bak': 's3cr3t', '.git/.git-credentials': 's3cr3t' });
  host(`git config github.token s3cr3t; git config sendemail.smtpPass s3cr3t; git config http.proxy me:s3cr3t@proxy:80
    git config credential.helper '!f() { echo password=s3cr3t; }; f'
    git config extensions.worktreeConfig true; git config --worktree http.extraheader s3cr3t
    git config include.path ../mine; git config -f mine remote.a.url https://me:s3cr3t@example.com/a`);
  const { stdout } = await sh('git config pull.rebase true; git config --list; grep -r s3cr3t .');
  expect(stdout).toContain('pull.rebase=true');
  expect(stdout).not.toContain('s3cr3t');
  expect(host('git config --list | grep -c s3cr3t; git config pull.rebase')).toBe('6\ntrue');
});

for (const [where, script] of Object.entries({
  'the index': 'git add -f dw.json',
  'a stash': 'git stash -aq; git stash apply -q',
  'an amended commit':
    'git add -f dw.json; git commit -qm a; git rm -q --cached dw.json; git commit -q --amend --allow-empty -m a',
})) {
  gitTest(`a warning names a secret file in ${where}`, async () => {
    const { sh, host } = await repository();
    host(script);
    // The search of the history ends soon after the command does.
    const running = sh('read -r _', [], { stdin: 'pipe' });
    await printed(running.stderr, /history holds dw\.json/);
    running.stdin.end('\n');
    expect((await running).exitCode).toBe(0);
  });
}

gitTest("b2c never runs a git that a subfolder's command has put on the PATH", async () => {
  const { sh, root, project, host, env } = await repository({ 'shop/app.js': '', 'bin/tool': '' });
  host('cp dw.json shop');
  const plant = `printf '#!/bin/sh\\n: > ${root}/ran\\n' > ../bin/git; chmod +x ../bin/git`;
  const options = { cwd: join(project, 'shop'), env: { PATH: `${project}/bin:${env.PATH}` } };
  for (const script of [plant, 'test -x ../bin/git'])
    expect((await sh(script, [], options)).exitCode).toBe(0);
  expect(existsSync(join(root, 'ran'))).toBe(false);
});

gitTest("a new worktree keeps the user's own hooks", async () => {
  const { sh, host } = await repository({ 'hooks/pre-commit': 'true\n' });
  host('git config core.hooksPath hooks');
  await sh('git worktree add -q a');
  expect(host('cd a; git status -s; ls hooks')).toBe('pre-commit');
});
