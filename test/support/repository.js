import { execFileSync } from 'node:child_process';
import { writeFiles } from './cli.js';
import { printed, sandbox } from './sandbox.js';

/**
 * A sandbox whose project is a repository with `files` in its first commit. Only the user's global settings name
 * an author. `host(script, cwd)` runs a script outside the sandbox, and gives its output.
 */
export async function repository(files = {}) {
  const box = await sandbox({ files: { '.gitignore': 'dw.json\n', 'app.js': 'first\n', ...files } });
  writeFiles(box.home, { '.gitconfig': '[user]\nname = Robin\nemail = robin@example.com\n' });
  const host = (script, cwd = box.project) =>
    execFileSync('sh', ['-ec', script], { cwd, env: box.env, stdio: 'pipe', encoding: 'utf8' }).trimEnd();
  host('git init -qb main; git add -A; git commit -qm first');
  return { ...box, host };
}

/** Starts `script` in the sandbox, but holds it back until `meanwhile` has been done on the host. */
export async function afterHostHas({ sh }, meanwhile, script) {
  const running = sh(`echo started; read -r _; ${script}`, [], { stdin: 'pipe' });
  await printed(running.stdout, /started/);
  await meanwhile();
  running.stdin.end('\n');
  const result = await running;
  return { ...result, stdout: result.stdout.replace(/^started\n?/, '') };
}
