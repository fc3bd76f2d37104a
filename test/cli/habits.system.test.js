import { spawnSync } from 'node:child_process';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { TOPICS } from '../../src/cli/commands.js';
import { BIN, DW_JSON, workspace } from '../support/cli.js';

const COMMANDS = Object.entries(TOPICS).flatMap(([topic, { commands }]) =>
  Object.keys(commands).map((name) => `${topic} ${name}`),
);

describe('help', () => {
  test.each(['', ...Object.keys(TOPICS), ...COMMANDS])('"b2c %s --help" has examples', async (words) => {
    const { exitCode, stdout } = await workspace().b2c([...words.split(' ').filter(Boolean), '--help']);
    expect(exitCode).toBe(0);
    expect(stdout.split('\nExamples:\n')[1]).toContain(`b2c ${words}`);
  });

  test('the examples of the root and the topics name real commands and flags', async () => {
    const { b2c } = workspace();
    const help = async (words) => (await b2c([...words, '--help'])).stdout;
    const pages = await Promise.all(Object.keys(TOPICS).map((topic) => help([topic])));
    for (const [, example] of pages.join('\n').matchAll(/^ {2}\$ b2c (.*)/gm)) {
      const words = example.split(' -- ')[0].split(' ');
      expect(COMMANDS).toContain(words.slice(0, 2).join(' '));
      for (const flag of words.filter((word) => word.startsWith('--')))
        expect(await help(words.slice(0, 2))).toContain(flag);
    }
  });

  test.each(['', 'policy', 'help', 'help policy check'])(
    '"b2c %s" prints help as its result',
    async (typed) => {
      const { exitCode, stdout } = await workspace().b2c(typed.split(' ').filter(Boolean));
      expect(exitCode).toBe(0);
      expect(stdout).toContain(`Usage: b2c ${typed.replace(/help ?/, '')}`);
    },
  );
});

describe('bad flags', () => {
  test('a slip gets a suggestion, in JSON too', async () => {
    const { exitCode, stdout, stderr } = await workspace().b2c([
      'policy',
      'show',
      '--json',
      '--instanse',
      'dev',
    ]);
    expect(exitCode).toBe(2);
    expect(stderr).toContain('Did you mean --instance?');
    expect(JSON.parse(stdout).error.exitCode).toBe(2);
  });

  test.each(['--client-secret=s3cr3t', '--password s3cr3t', '-ps3cr3t', '--token=s3cr3t'])(
    '%s is refused and not repeated',
    async (flag) => {
      const { exitCode, stdout, stderr } = await workspace({ 'dw.json': DW_JSON }).b2c([
        'policy',
        'show',
        ...flag.split(' '),
      ]);
      expect(exitCode).toBe(2);
      expect(stdout + stderr).not.toContain('s3cr3t');
    },
  );
});

describe('colour', () => {
  const ESCAPE = '\u001b[';
  const hasScript = /util-linux/.test(spawnSync('script', ['--version']).stdout);

  test('a terminal gets it, unless NO_COLOR is set', async ({ skip }) => {
    skip(!hasScript, 'needs script from util-linux');
    const { env } = workspace();
    const onTerminal = async (more) => {
      const args = ['--quiet', '--command', `"${process.execPath}" "${BIN}" audti`, '/dev/null'];
      return (
        await execa('script', args, {
          env: { ...env, TERM: 'xterm', ...more },
          extendEnv: false,
          stdin: 'ignore',
        })
      ).stdout;
    };
    expect(await onTerminal({})).toContain(ESCAPE);
    expect(await onTerminal({ NO_COLOR: '1' })).toMatch(/^Error: [\P{Cc}\r\n]+$/u);
  });

  test('a pipe gets none', async () => {
    const { stdout, stderr } = await workspace({ 'dw.json': DW_JSON }).b2c(['policy', 'show'], {
      env: { TERM: 'xterm' },
    });
    expect(stdout).toContain('NONE');
    expect(stdout + stderr).not.toContain(ESCAPE);
  });
});
