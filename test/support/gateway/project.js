// A project, a stand-in instance and a sandbox name for one test on a real gateway. All of it goes when the test ends.
import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { execa } from 'execa';
import { expect, inject, onTestFinished } from 'vitest';
import { LOGINS, startB2c } from '../b2c-server.js';
import { workspace, writeFiles } from '../cli.js';
import { OPENSHELL_CONFIG, PLACE, SETUP_FLAGS, TOOLS_ENV, hostOf } from './settings.js';

export { hostOf };

/** Images and profiles serve all tests, so they go at the very end. */
function noteForCleanUp(commands) {
  const undo = commands.flatMap((argv) => {
    if (argv[1] === 'build') return [['docker', 'image', 'rm', argv[argv.indexOf('-t') + 1]]];
    return argv.includes('import')
      ? [['openshell', 'profile', 'delete', basename(argv.at(-1), '.yaml')]]
      : [];
  });
  appendFileSync(inject('cleanUpFile'), undo.map((argv) => `${JSON.stringify(argv)}\n`).join(''));
}

/**
 * `files` are the project's, and `config` adds to its dw.json. The rest goes to `startB2c`: `routes`, `instance`,
 * `clientCa`, `jwtCert`. Nothing is on the gateway until `setup()`.
 */
export async function gatewayProject({ files = {}, config = {}, ...serverOptions } = {}) {
  const space = workspace(files);
  Object.assign(space.env, TOOLS_ENV);
  mkdirSync(join(space.home, '.config'));
  if (existsSync(OPENSHELL_CONFIG)) symlinkSync(OPENSHELL_CONFIG, join(space.home, '.config/openshell'));

  const server = await startB2c(space.root, { ...serverOptions, place: PLACE });
  onTestFinished(() => server.close());
  const dwJson = {
    ...LOGINS,
    hostname: hostOf('instance'),
    'account-manager-host': hostOf('account'),
    'mrt-origin': `https://${hostOf('mrt')}`,
    ...config,
  };
  const configure = (changes) => writeFiles(space.project, { 'dw.json': { ...dwJson, ...changes } });
  configure();

  const name = `b2c-test-${randomBytes(4).toString('hex')}`;
  // OpenShell reads a piped standard input to its end before it starts a command.
  const b2c = (args, options) => space.b2c(args, { input: '', ...options });
  const openshell = (...args) =>
    execa('openshell', args, { env: space.env, extendEnv: false, input: '', reject: false });
  onTestFinished(async () => {
    const { exitCode, stderr } = await b2c(['agent', 'remove', name, '--yes', '--no-sync']);
    if (exitCode !== 0) expect((await openshell('sandbox', 'get', name)).failed, stderr).toBe(true);
  }, 300_000);

  return {
    ...space,
    ...{ name, server, b2c, openshell, configure },
    /** Runs setup, which must succeed, and gives its JSON and its `stderr`. */
    async setup(...flags) {
      const args = ['setup', 'openshell', '--name', name, '--json', ...SETUP_FLAGS, ...flags];
      const { exitCode, stdout, stderr } = await b2c(args);
      expect(exitCode, stderr).toBe(0);
      const result = JSON.parse(stdout);
      noteForCleanUp(result.commands);
      return { ...result, stderr };
    },
    /** Runs a command inside. `flags` are for `agent run`, and the other options for execa. */
    run: (command, { flags = [], ...options } = {}) =>
      b2c(['agent', 'run', '--backend', 'openshell', '--name', name, ...flags, '--', ...command], options),
    /** The stored entries of the audit log. */
    async entries() {
      const { stdout } = await b2c(['audit', 'list', '--name', name, '--no-sync', '--json']);
      return stdout.split('\n').filter(Boolean).map(JSON.parse);
    },
  };
}

/** A command that runs a script with the Node that the policy lets reach B2C. */
export const asB2cProgram = (script) => [
  '/opt/b2c/libexec/node',
  ...['--no-warnings', '--input-type=module', '--eval', script],
];
