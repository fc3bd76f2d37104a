import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readFileSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { shellCommand } from '../../src/base/text.js';
import { BIN, writeFiles } from '../support/cli.js';
import { printed, sandbox, sandboxTest } from '../support/sandbox.js';

const PATIENCE = { timeout: 30_000 };

sandboxTest('arguments, input, output and exit codes pass through', async () => {
  const { run, b2c } = await sandbox();
  const words = ['a b', '', "'$HOME'", '--json'];
  expect((await run(['printf', '[%s]', ...words])).stdout).toBe(words.map((word) => `[${word}]`).join(''));
  expect((await b2c(['agent', 'run', 'tr', '-d', 'b'], { input: 'abc' })).stdout).toBe('ac');
  expect((await run(['sh', '-c', 'kill -TERM $$'])).exitCode).toBe(143);
  expect(await run(['no-such-program'])).toMatchObject({
    exitCode: 127,
    stderr: expect.stringContaining('no-such-program: command not found'),
  });
});

sandboxTest('a script or an npm package that the command names is shown, and nothing beside it', async () => {
  const { run, sh, root } = await sandbox();
  writeFiles(root, {
    'tools/list.sh': 'ls "${0%/*}"',
    'tools/private.txt': 'text',
    'other/node_modules/tool/cli.js': 'console.log("tool")',
  });
  expect((await run(['sh', '-e', '../tools/list.sh'])).stdout).toBe('list.sh');
  expect((await run(['cat', '../tools/private.txt'])).stdout).toBe('');
  expect((await sh(`node "${root}/other/node_modules/tool/cli.js" && ls ${root}/other`)).stdout).toBe(
    'tool\nnode_modules',
  );
});

sandboxTest('a signal reaches the command, and the proxy still serves it', async () => {
  const { sh } = await sandbox();
  const running = sh(`trap 'grant > /dev/null && exit 5' INT; echo started; sleep 30`);
  await printed(running.stdout, /started/);
  running.kill('SIGINT');
  expect((await running).exitCode).toBe(5);
});

sandboxTest('nothing outlives the run, even after SIGKILL', async () => {
  const { sh, project, root } = await sandbox();
  const env = { TMPDIR: join(root, 'tmp') };
  mkdirSync(env.TMPDIR);
  const marker = `300.${process.pid}`;
  const survivors = () =>
    spawnSync('grep', [
      '-l',
      `sleep.${marker.replace('.', '[.]')}`,
      ...readdirSync('/proc')
        .filter(Number)
        .map((pid) => `/proc/${pid}/cmdline`),
    ]).stdout.toString();
  await sh(`setsid sleep ${marker} > /dev/null 2>&1 &`);
  await expect.poll(survivors, PATIENCE).toBe('');

  const running = sh(`setsid sleep ${marker} & echo started; wait`, [], { env });
  await printed(running.stdout, /started/);
  await expect.poll(() => readdirSync(env.TMPDIR), PATIENCE).toEqual([]);
  expect(survivors()).not.toBe('');
  running.kill('SIGKILL');
  await expect.poll(survivors, PATIENCE).toBe('');
  await expect.poll(() => readdirSync(project), PATIENCE).toEqual(['dw.json']);
});

sandboxTest(
  'on a terminal it has one of its own, with resizing and Ctrl-C',
  async () => {
    const { root, project, env } = await sandbox();
    const tmux = (...args) =>
      execFileSync('tmux', ['-S', join(root, 'tmux'), '-f', '/dev/null', ...args], { env, encoding: 'utf8' });
    const screen = () => tmux('capture-pane', '-p', '-J');
    const script = `trap 'stty size' WINCH; trap 'exit 9' INT; read -r name < /dev/tty; echo "hello $name"; echo aside >&2; while :; do sleep 0.1; done`;
    const command = shellCommand([
      process.execPath,
      BIN,
      'agent',
      'run',
      '--',
      'sh',
      '-c',
      `stty size; ${script}`,
    ]);
    const outer = `before=$(stty -g); ${command} 2> errors; echo "exit $?"; [ "$before" = "$(stty -g)" ] && echo restored; sleep 60`;
    tmux('new-session', '-d', '-x', '100', '-y', '30', '-c', project, 'sh', '-c', outer);
    onTestFinished(() => void tmux('kill-server'));
    await expect.poll(screen, PATIENCE).toContain('30 100');
    tmux('send-keys', 'you', 'Enter');
    await expect.poll(screen, PATIENCE).toContain('hello you');
    tmux('resize-window', '-x', '90', '-y', '25');
    await expect.poll(screen, PATIENCE).toContain('25 90');
    tmux('send-keys', 'C-c');
    await expect.poll(screen, PATIENCE).toMatch(/exit 9\nrestored/);
    expect(readFileSync(join(project, 'errors'), 'utf8')).toContain('aside');
  },
  ['tmux'],
);

sandboxTest(
  "a missing package is named with its install command, and a project's own bwrap is not trusted",
  async () => {
    const { run, root, project } = await sandbox({ files: { 'tools/bwrap': '#!/bin/sh\n: > ran\n' } });
    chmodSync(join(project, 'tools/bwrap'), 0o755);
    mkdirSync(join(root, 'bin'));
    symlinkSync(
      execFileSync('sh', ['-c', 'command -v setsid'], { encoding: 'utf8' }).trim(),
      join(root, 'bin/setsid'),
    );
    const { exitCode, stderr } = await run(['/bin/sh', '-c', ': > ran'], [], {
      env: { PATH: `${project}/tools:${root}/bin` },
    });
    expect(exitCode).toBe(1);
    expect(stderr).toMatch(/Install with: sudo .* bubblewrap socat/);
    expect(existsSync(join(project, 'ran'))).toBe(false);
  },
);
