import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { workspace, writeFiles } from '../support/cli.js';

/** For each shell, a script that prints what it offers for the command line in $LINE. */
const OFFERS = {
  bash: `read -ra COMP_WORDS <<<"$LINE"; COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _b2c_openshell; echo "\${COMPREPLY[*]}"`,
  zsh: 'COMP_WORDS=(${=LINE}); COMP_CWORD=$(($#COMP_WORDS - 1)); compgen -F _b2c_openshell',
  fish: 'complete -C "$LINE"',
};

test.for(Object.keys(OFFERS))('%s completes topics, commands, flags and levels', async (shell, { skip }) => {
  skip(spawnSync(shell, ['-c', 'true']).status !== 0, `${shell} is not installed`);
  const { b2c, project, home, env } = workspace();
  writeFiles(home, { script: (await b2c(['setup', 'completion', shell])).stdout });
  const offered = async (line) => {
    const script = `source ${join(home, 'script')}; ${OFFERS[shell]}`;
    const { stdout } = await execa(shell, ['-c', script], { cwd: project, env: { ...env, LINE: line } });
    return stdout.split(/\s+/);
  };
  expect(await offered('b2c pol')).toContain('policy');
  expect(await offered('b2c audit ver')).toContain('verify');
  expect(await offered('b2c setup openshell --name x --dry')).toContain('--dry-run');
  expect(await offered('b2c agent run --safety-level READ')).toContain('READ_ONLY');
  expect(await offered('b2c agent run -- ls --saf')).not.toContain('--safety-level');
});
