// What holds under bubblewrap and under Seatbelt alike. This is the file to run on a Mac.
import { spawn } from 'node:child_process';
import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { WEBDAV } from '../support/b2c-server.js';
import { writeFiles } from '../support/cli.js';
import { repository } from '../support/repository.js';
import { at, bystander, sandbox } from '../support/sandbox.js';

test('it reads a project with brackets in its name, but no secret and nothing beside it', async () => {
  const { sh, root, home, project } = await sandbox({
    files: { 'app/[locale]/.env': 's3cr3t', 'a.js': 'source' },
  });
  writeFiles(home, { notes: 's3cr3t' });
  const cwd = join(root, 'shop [old]');
  renameSync(project, cwd);
  const script = `cat a.js dw.json 'app/[locale]/.env' DW.JSON ${home}/notes; env`;
  const { stdout } = await sh(script, [], { cwd });
  expect(stdout).toMatch(/^source/);
  expect(stdout).not.toContain('s3cr3t');
});

test('it commits, and writes no hook, editor setting or file outside', async () => {
  const { sh, host, project, home } = await repository();
  const outside = [`${project}/.git/hooks/pre-commit`, `${project}/.vscode/tasks.json`, `${home}/made`];
  await sh(`echo more >> app.js && git commit -qam work; mkdir -p .vscode; touch ${outside.join(' ')}`);
  expect(host('git log -1 --format="%s by %an"')).toBe('work by Robin');
  expect(outside.filter(existsSync)).toEqual([]);
});

test('it reaches the instance through the proxy, at its level, and no other server', async () => {
  const [{ sh }, other] = await Promise.all([sandbox(), bystander()]);
  const { stdout } = await sh(
    `dav $B2C${WEBDAV}/Logs/; dav -X DELETE $B2C${WEBDAV}/Logs/a; status --noproxy '*' http://${other.host}`,
    at('READ_ONLY'),
  );
  expect([stdout, other.connections]).toEqual(['200\n403\n000', 0]);
});

test("it cannot read the environment of one of the user's processes", async () => {
  const { sh, project } = await sandbox();
  const holder = spawn(process.execPath, ['-e', 'process.stdin.resume()'], { env: { TOKEN: 's3cr3t' } });
  onTestFinished(() => void holder.kill());
  // On macOS, 1, 49 and a process id name the call that ps uses.
  const read = `import ctypes
size, text = ctypes.c_size_t(1 << 18), ctypes.create_string_buffer(1 << 18)
ctypes.CDLL(None).sysctl((ctypes.c_int * 3)(1, 49, ${holder.pid}), 3, text, ctypes.byref(size), None, 0)
print(text.raw.replace(b"\\0", b""))`;
  writeFiles(project, { 'read.py': read });
  const script =
    process.platform === 'darwin' ? 'python3 read.py' : `cat /proc/${holder.pid}/environ; echo "b''"`;
  const { stdout } = await sh(script);
  expect(stdout).toMatch(/^b'/);
  expect(stdout).not.toContain('s3cr3t');
});

test('Node starts, has a temporary folder, and hears of a changed file', async () => {
  const { run, project } = await sandbox({ files: { 'src/a.js': '' } });
  const script = `fs.mkdtempSync(os.tmpdir() + '/a'); setInterval(() => fs.writeFileSync('src/a.js', 'b'), 50);
    fs.watch('src', () => fs.writeFileSync('heard', 'yes') ?? process.exit());`;
  expect((await run(['node', '-e', script])).exitCode).toBe(0);
  expect(readFileSync(join(project, 'heard'), 'utf8')).toBe('yes');
});
