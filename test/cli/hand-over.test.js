import { once } from 'node:events';
import { chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, workspace, writeFiles } from '../support/cli.js';

const WRAPPER = `exec "${process.execPath}" "${BIN}" "$@"`;

/** The CLI, with a link to itself on PATH and then one `b2c` for each shell script. */
function withOnPath(...scripts) {
  const { root, b2c } = workspace();
  const folders = ['self', ...scripts.keys(), 'node'].map((name) => join(root, `bin-${name}`));
  for (const folder of folders) mkdirSync(folder);
  symlinkSync(BIN, join(folders[0], 'b2c'));
  symlinkSync(process.execPath, join(folders.at(-1), 'node'));
  scripts.forEach((script, index) => {
    writeFiles(folders[index + 1], { b2c: `#!/bin/sh\n${script}\n` });
    chmodSync(join(folders[index + 1], 'b2c'), 0o755);
  });
  return (args, options) => b2c(args, { env: { PATH: folders.join(delimiter) }, ...options });
}

test.each([
  [['code', 'list', '--json', 'a b', '']],
  [['setup', 'skills']],
  [['help', 'code']],
  [['cap', 'run']],
  [['some-plugin']],
])('%j goes to the official CLI as it is', async (args) => {
  const { stdout, stderr, exitCode } = await withOnPath(`printf '[%s]' "$@"; exit 7`)(args);
  expect([stdout, stderr, exitCode]).toEqual([args.map((arg) => `[${arg}]`).join(''), '', 7]);
});

test('standard input goes along', async () => {
  const { stdout } = await withOnPath('read -r line; echo "got $line"')(['code'], { input: 'yes\n' });
  expect(stdout).toBe('got yes');
});

test('wrappers that lead back to us are passed over', async () => {
  expect((await withOnPath(WRAPPER, WRAPPER, 'echo official')(['code'])).stdout).toBe('official');
});

test('the official CLI can run b2c again', async () => {
  const b2c = withOnPath('if [ "$1" = job ]; then b2c code list; else echo "$@"; fi');
  expect((await b2c(['job', 'run'])).stdout).toBe('code list');
});

test('without an official CLI, the error says how to get it', async () => {
  const { exitCode, stderr } = await withOnPath(WRAPPER)(['code', 'list']);
  expect(exitCode).toBe(2);
  expect(stderr).toContain('@salesforce/b2c-cli');
});

test('a signal that ends the official CLI ends us', async () => {
  expect((await withOnPath('kill -TERM $$')(['code'])).signal).toBe('SIGTERM');
});

test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])('%s reaches the official CLI', async (signal) => {
  const script = `process.on('${signal}', () => process.exit(42)); console.log('ready'); setTimeout(() => {}, 60000)`;
  const running = withOnPath(`exec node -e "${script}"`)(['code', 'watch']);
  await once(running.stdout, 'data');
  running.kill(signal);
  expect((await running).exitCode).toBe(42);
});

test.each([
  ['polcy check', 'Did you mean b2c policy check?'],
  ['setup openshel', 'Did you mean b2c setup openshell?'],
  ['setup:openshell', 'Did you mean b2c setup openshell?'],
  ['audti', 'Did you mean b2c audit?'],
  ['audit everything', 'audit verify'],
])('"%s" is a slip, and nothing runs', async (typed, hint) => {
  const { exitCode, stdout, stderr } = await withOnPath('echo official')(typed.split(' '));
  expect([exitCode, stdout]).toEqual([2, '']);
  expect(stderr).toContain(hint);
});
