import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DW_JSON, writeFiles } from '../support/cli.js';
import { NAME, SECRETS, WEBDAV_ONLY, filesIn, project } from './project.js';

test('no planted secret is in any file, argument list or output, and each reaches one child only', async () => {
  const p = project({ ...DW_JSON, 'slas-client-id': 'abc', 'slas-client-secret': 'slas-s3cr3t' });
  Object.assign(p.env, SECRETS, { SFCC_OAUTH_USER_PASSWORD: 'other-s3cr3t' });
  const runs = [await p.setup(['--dry-run']), await p.setup(['--dry-run', '--json']), await p.script()];
  p.gateway.failOnce('provider update', 'before', `Error: cannot store ${SECRETS.SFCC_CLIENT_SECRET}`);
  runs.push(await p.setup(['--json']), await p.setup(), await p.setup(['--recreate']));
  expect(runs.map((run) => run.exitCode)).toEqual([0, 0, 0, 1, 0, 0]);

  const calls = p.gateway.calls();
  const seen = [
    runs.map((run) => run.stdout + run.stderr),
    calls.map((call) => call.argv),
    p.snapshot().sandboxes,
  ];
  expect(JSON.stringify([...seen, filesIn(p.folder), filesIn(p.home)])).not.toContain('s3cr3t');
  for (const { argv, env } of calls) {
    const held = Object.keys(env).filter((variable) => env[variable].includes('s3cr3t'));
    expect(held, argv.join(' ')).toEqual(argv.includes('--credential') ? [argv.at(-1)] : []);
  }
});

test("an own host's secret reaches one child only", async () => {
  const p = project(WEBDAV_ONLY);
  const host =
    '{ host: git.example.com, allow: [{ method: GET, path: /** }], secret: { env: OWN_TOKEN, header: Authorization } }';
  writeFiles(p.project, { '.openshell/guardrails.yaml': `version: 1\nhosts:\n  - ${host}\n` });
  p.env.OWN_TOKEN = 'own-s3cr3t';
  await p.succeed('--yes');
  const holders = p.gateway.calls().filter(({ env }) => env.OWN_TOKEN);
  expect(holders.map(({ argv }) => argv.at(-1))).toEqual(['OWN_TOKEN']);
});

const KEYS = [
  ...[
    'name',
    'hostname',
    'webdav-hostname',
    'code-version',
    'username',
    'password',
    'client-id',
    'client-secret',
  ],
  ...[
    'account-manager-host',
    'short-code',
    'tenant-id',
    'site-id',
    'sandbox-api-host',
    'cip-host',
    'mrt-api-key',
  ],
  ...[
    'mrt-project',
    'mrt-environment',
    'mrt-origin',
    'oauth-scopes',
    'cartridges',
    'catalogs',
    'api-backend',
  ],
];
const ONE_LINE = `a'b"$(touch ran)\`touch ran\`{{name}} #\\;$owner`;

test.each([ONE_LINE, `${ONE_LINE}\ntouch ran\nRUN touch ran`])(
  '%j in any setting is refused or stays text',
  async (value) => {
    const p = project(Object.fromEntries(KEYS.map((key) => [key, value])));
    const left = new Set(KEYS);
    const run = () => p.setup(['--dry-run', '--json', '--name', NAME]);
    // Each refusal names its key, which then gets a sound value, until all that is left is accepted.
    let result = await run();
    while (result.exitCode !== 0) {
      const key = [...left].find(
        (name) => result.stderr.includes(`"${name}"`) || result.stderr.includes(`: ${name}`),
      );
      expect([result.exitCode, key], result.stderr).toEqual([2, expect.any(String)]);
      left.delete(key);
      p.configure(Object.fromEntries(KEYS.map((name) => [name, left.has(name) ? value : DW_JSON[name]])));
      result = await run();
    }
    expect(p.read('Dockerfile') + p.read('policy.yaml')).not.toContain('touch');
    expect((await p.script()).exitCode).toBe(0);
    expect(p.sandbox().env).toEqual(JSON.parse(result.stdout).env);
    expect(p.sandbox().env.SFCC_USERNAME).toBe(value === ONE_LINE ? value : DW_JSON.username);
    expect(existsSync(join(p.folder, 'ran'))).toBe(false);
  },
);

test("a secret that is a word of OpenShell's messages does not garble their meaning", async () => {
  const p = project({ ...WEBDAV_ONLY, password: 'found' });
  await p.succeed();
  expect(p.sandbox().phase).toBe('Ready');
});

test('they stay text in Safety Mode rules, and in a secret that setup.sh passes on', async () => {
  const value = `${ONE_LINE}\nversion: 2`;
  const rules = [
    { command: ONE_LINE, action: 'block' },
    { job: ONE_LINE, action: 'block' },
    { path: `/**/${ONE_LINE}`, action: 'block' },
  ];
  const p = project({ ...DW_JSON, safety: { rules } });
  await p.succeed('--dry-run');
  expect(JSON.parse(p.read('safety.json')).rules).toContainEqual(rules[0]);
  expect((await p.script({ ...SECRETS, SFCC_PASSWORD: value })).exitCode).toBe(0);
  expect(p.gateway.store.get('providers', 'b2c-abcd-001-webdav').credentials).toEqual({
    SFCC_PASSWORD: value,
  });
  expect(existsSync(join(p.folder, 'ran'))).toBe(false);
});

test.each(['--name', '--image', '--cli-version', '--gateway', '--push', '--allow-host'])(
  'they are refused in %s',
  async (flag) => {
    expect(await project().refuse(2, '--dry-run', flag, ONE_LINE)).toContain(flag);
  },
);
