import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { jsonLines } from '../support/audit.js';
import { DW_JSON, workspace, writeFiles } from '../support/cli.js';

const TEAM = '.openshell/guardrails.yaml';
const USER = '.config/b2c-openshell/guardrails.yaml';
const GIT = `hosts:
  - host: git.example.com
    level: READ_ONLY
    allow: [{ method: post, path: "/*/git-upload-pack" }]
    secret: { env: GIT_TOKEN, header: Authorization, prefix: "Bearer " }
`;

function declared({ team, user }) {
  const space = workspace({ 'dw.json': DW_JSON, ...(team && { [TEAM]: team }) });
  if (user) writeFiles(space.home, { [USER]: user });
  const dry = (flags = [], env = {}) =>
    space.b2c(['setup', 'openshell', '--name', 'dev', '--dry-run', '--json', ...flags], { env });
  const read = (name) => readFileSync(join(space.project, '.openshell/dev', name), 'utf8');
  /** Whether each request passes, which the configuration and the generated policy must agree on. */
  async function passes(level, lines) {
    const requests = lines.map((line) => /(?<method>\S+) (?<host>[^/]+)(?<path>.*)/.exec(line).groups);
    writeFiles(space.project, { 'requests.jsonl': requests.map((each) => JSON.stringify(each)).join('\n') });
    expect((await dry(['--safety-level', level])).exitCode).toBe(0);
    const ask = async (...source) =>
      jsonLines(
        (await space.b2c(['policy', 'check', '--requests', 'requests.jsonl', '--json', ...source])).stdout,
      ).map(({ allowed }) => allowed);
    const decided = await ask('--safety-level', level);
    expect(await ask('--policy', '.openshell/dev/policy.yaml')).toEqual(decided);
    return decided;
  }
  return { ...space, dry, read, passes };
}

describe('an own host', () => {
  test('has its own level and allow rules', async () => {
    const { passes } = declared({ team: `${GIT}  - host: api.example.com\n` });
    const lines = [
      'GET git.example.com/a',
      'POST git.example.com/a.git/git-upload-pack',
      'POST git.example.com/a.git/git-receive-pack',
    ];
    expect(
      await passes('NO_DELETE', [...lines, 'PUT api.example.com/a', 'DELETE api.example.com/a']),
    ).toEqual([true, true, false, true, false]);
  });

  test('opens nothing on the instance, and gets no secret there', async () => {
    const { passes, read } = declared({ team: GIT.replace('git.example.com', DW_JSON.hostname) });
    expect(await passes('READ_ONLY', [`POST ${DW_JSON.hostname}/a/git-upload-pack`])).toEqual([false]);
    expect(read('policy.yaml')).not.toContain('git-token');
  });

  test('stays closed past the limit on extra hosts', async () => {
    const { passes } = declared({ team: GIT, user: 'limits: [{ extraHosts: ["*.example.org"] }]' });
    expect(await passes('NONE', ['GET git.example.com/a'])).toEqual([false]);
  });

  test('has a provider for its secret, which no file holds', async () => {
    const { dry, read } = declared({ user: GIT });
    const { stdout } = await dry([], { GIT_TOKEN: 'git-s3cr3t' });
    expect(JSON.parse(stdout).credentials).toContain('GIT_TOKEN');
    expect(read('policy.yaml')).toContain('provider: dev-own-secret-git-token');
    expect(read('profiles/b2c-own-secret-git-token.yaml')).toContain('[GIT_TOKEN]');
    expect(stdout + read('setup.sh')).not.toContain('s3cr3t');
  });
});

const secretAt = (host, env) => `hosts: [{ host: ${host}, secret: { env: ${env} } }]`;
const relay = (more) =>
  `agents: [{ name: relay, extends: claude, model: { url: "https://relay.example.com" }${more} }]`;

test.each([
  [
    'a B2C secret',
    { team: secretAt('other.example.com', 'SFCC_PASSWORD') },
    /line 1: SFCC_PASSWORD belongs to B2C/,
  ],
  ['a copy of one', { team: secretAt('other.example.com', 'COPY') }, /COPY holds a secret that already has/],
  ["an agent's key", { team: secretAt('other.example.com', 'OPENAI_API_KEY') }, /secret for api.openai.com/],
  [
    "the user's token",
    { team: secretAt('other.example.com', 'GIT_TOKEN'), user: GIT },
    /secret for git.example.com/,
  ],
  ["an agent's key, by a gateway", { team: relay('') }, /ANTHROPIC_API_KEY is the secret for/],
  [
    "an agent's key, by another name",
    {
      team: `${secretAt('other.example.com', 'X')}\nagents: [{ name: a, extends: claude, logins: [{ env: ANTHROPIC_API_KEY, as: X }] }]`,
    },
    /which is a host's secret/,
  ],
  ['a built-in agent', { team: 'agents: [{ name: claude, extends: claude }]' }, /cannot replace/],
])("the project's file cannot take over %s", async (_, files, message) => {
  const { exitCode, stderr } = await declared(files).dry([], { COPY: DW_JSON.password });
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(message)]);
});

test.each([
  ['hosts:\n  - host: "*.example.com"', /line 2: hosts\[0\].host is not a host/],
  ['hosts:\n  - host: a.example.com/api', /has a path/],
  ['hosts:\n  - preset: nmp', /line 2.*Did you mean npm/s],
  ['hosts:\n  - level: NONE', /neither host nor preset/],
  ['hosts:\n  - host: a.example.com\n    secret: { env: ghp_s3cr3t }', /line 3.*not the name of a variable/],
  ['hosts:\n  - host: http://a.example.com\n    secret: { env: TOKEN }', /without TLS/],
  ['hosts:\n  - host: a.example.com\n    allow: [{ method: POST, path: api }]', /line 3.*is not a path/],
  ['agents:\n  - name: a', /line 2: the agent a has no logins/],
  ['agents:\n  - { name: a, extends: claud }', /Did you mean claude/],
  ['agents:\n  - { name: a, extends: claude, npmPackage: "a && b" }', /is not an npm package/],
  ['agents:\n  - { name: a, extends: claude, files: { ../a: b } }', /not a path below the home/],
])('a bad entry is named with its line: %j', async (user, message) => {
  const { exitCode, stderr } = await declared({ user }).dry();
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(message)]);
  expect(stderr).not.toContain('s3cr3t');
});

describe('a declared agent', () => {
  test('leads a built-in one to a gateway, with a key of its own', async () => {
    const { dry, read } = declared({
      team: relay(', logins: [{ env: RELAY_KEY, as: ANTHROPIC_AUTH_TOKEN }]'),
    });
    const { env, hosts } = JSON.parse(
      (await dry(['--agent', 'relay'], { ANTHROPIC_BASE_URL: 'https://other.example.com' })).stdout,
    );
    expect(env.ANTHROPIC_BASE_URL).toBe('https://relay.example.com');
    expect(hosts).not.toContain('api.anthropic.com');
    expect(read('policy.yaml')).toContain('provider: dev-own-secret-relay-key');
    expect(read('setup.sh')).toContain('secret_ANTHROPIC_AUTH_TOKEN=${RELAY_KEY:-}');
  });

  test('cannot have its model on the instance', async () => {
    const user = relay('').replace('relay.example.com', DW_JSON.hostname);
    expect(await declared({ user }).dry(['--agent', 'relay'])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('B2C host'),
    });
  });
});
