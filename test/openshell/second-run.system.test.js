import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { DW_JSON } from '../support/cli.js';
import { NAME, SECRETS, WEBDAV_ONLY, applied, project, verbs } from './project.js';

const secretOf = (p, provider) => Object.values(p.gateway.store.get('providers', provider).credentials)[0];

describe('a second run', () => {
  test('changes nothing if nothing changed', async () => {
    const p = await applied(DW_JSON, '--ocsf');
    p.gateway.configure({ pageSize: 1 });
    expect(p.sandbox().settings).toEqual({ ocsf_json_enabled: 'true' });
    expect(await p.succeed()).toMatchObject({ changes: [], stdout: expect.stringContaining('unchanged') });
    expect((await p.succeed()).stdout).toMatch(
      /docker logs --follow .*supervisor.* \| b2c audit sync .*--from -/,
    );
    await p.succeed('--no-ocsf');
    expect(p.sandbox().settings).toEqual({ ocsf_json_enabled: 'false' });
  });

  test('shows a changed policy, sets it live, and names what needs a rebuild', async () => {
    const p = await applied(WEBDAV_ONLY, '--safety-level', 'READ_ONLY');
    const { changes, stderr } = await p.succeed('--safety-level', 'NO_DELETE', '--mcp');
    expect(verbs(changes)).toEqual(['policy set', 'sandbox upload']);
    expect(stderr).toMatch(/The policy of b2c-abcd-001 changes:[^]*deploy code/);
    expect(stderr).toMatch(/change of the image[^;]*--recreate/);
    expect(await p.succeed()).toMatchObject({ changes: [], stderr: expect.stringContaining('--recreate') });
  });

  test('stores a changed secret, or one that this machine has no fingerprint of', async () => {
    const p = await applied(DW_JSON);
    p.configure({ password: 'rotated-s3cr3t' });
    expect((await p.succeed()).changes).toEqual([
      `openshell provider update ${NAME}-webdav --credential SFCC_PASSWORD`,
    ]);
    expect(secretOf(p, `${NAME}-webdav`)).toBe('rotated-s3cr3t');
    rmSync(p.state, { recursive: true });
    expect(verbs((await p.succeed()).changes)).toEqual([
      ...Array(3).fill('provider update'),
      ...Array(2).fill('sandbox upload'),
    ]);
  });

  test('takes a new level without a rebuild', async () => {
    const p = await applied(WEBDAV_ONLY, '--safety-level', 'READ_ONLY');
    expect((await p.succeed('--safety-level', 'NO_DELETE')).stderr).not.toContain('--recreate');
    expect(JSON.parse(p.snapshot().sandboxes[0].files['sandbox/.b2c/safety.json']).level).toBe('NO_DELETE');
  });

  test('attaches a new secret before the policy binds it, and removes a dropped one with --recreate', async () => {
    const p = await applied(WEBDAV_ONLY);
    p.configure({ 'mrt-api-key': SECRETS.MRT_API_KEY });
    expect(await p.refuse(2)).toContain('cloud.mobify.com');
    await p.succeed('--yes');
    expect(p.sandbox().providers).toContain(`${NAME}-mrt`);
    p.configure({});
    expect((await p.succeed()).stderr).toMatch(/b2c-abcd-001-mrt, whose secret is no longer configured/);
    expect(JSON.stringify(p.sandbox().policy)).not.toContain(`${NAME}-mrt`);
    await p.succeed('--recreate');
    expect(p.gateway.store.names('providers')).toEqual([`${NAME}-webdav`]);
  });

  test('takes back what someone added to the live policy, and asks before it undoes a narrowing', async () => {
    const p = await applied(WEBDAV_ONLY);
    const sandbox = p.sandbox();
    const { b2c_docs, ...rest } = sandbox.policy.network_policies;
    const setRules = (network_policies) =>
      p.gateway.store.put('sandboxes', NAME, { ...sandbox, policy: { ...sandbox.policy, network_policies } });
    setRules({
      ...rest,
      b2c_docs,
      more: { ...b2c_docs, endpoints: [{ host: 'api.example.com', port: 443 }] },
    });
    await p.succeed();
    expect(p.sandbox().policy).toEqual(sandbox.policy);
    setRules(rest);
    expect(await p.refuse(2)).toContain('developer.salesforce.com');
  });

  test('starts a stopped sandbox, and keeps the files of a broken one', async () => {
    const p = await applied(WEBDAV_ONLY);
    p.change({ phase: 'Stopped' });
    expect(verbs((await p.succeed()).changes)).toEqual(['sandbox start']);
    p.change({ phase: 'Error' });
    expect(verbs((await p.succeed()).changes)).toEqual(['sandbox stop', 'sandbox start']);
    expect(p.sandbox().phase).toBe('Ready');
  });
});

describe('what belongs to others', () => {
  test('a sandbox of another tool, user or instance is not touched', async () => {
    const p = await applied(WEBDAV_ONLY);
    const ours = p.sandbox();
    for (const label of ['managed-by', 'b2c-user', 'b2c-instance']) {
      p.gateway.store.put('sandboxes', NAME, { ...ours, labels: { ...ours.labels, [label]: 'other' } });
      expect(await p.refuse(1, '--recreate', '--yes')).toContain('--name');
    }
  });

  test("a provider of the same name in someone else's sandbox never gets our secret", async () => {
    const p = project(WEBDAV_ONLY);
    const provider = {
      name: `${NAME}-webdav`,
      type: 'b2c-webdav-access-key',
      credentials: { SFCC_PASSWORD: 'theirs' },
    };
    p.gateway.store.put('providers', provider.name, provider);
    p.gateway.addSandbox('theirs', { providers: [provider.name] });
    expect(await p.setup()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('--name') });
    expect(secretOf(p, provider.name)).toBe('theirs');
  });

  test('a profile is updated only if it cannot serve', async () => {
    const p = project();
    const profile = (id, variable, endpoints) =>
      p.gateway.store.put('profiles', id, {
        id,
        credentials: [{ env_vars: [variable] }],
        endpoints,
        resource_version: 7,
      });
    profile('b2c-client-secret', 'SFCC_CLIENT_SECRET', []);
    profile('b2c-mrt-api-key', 'MRT_API_KEY', [{ host: 'api.example.com', port: 443 }]);
    await p.succeed();
    expect(p.gateway.store.all('profiles').map((each) => each.resource_version)).toEqual([7, 8, 1]);
  });

  test("a gateway's global policy is an error, as ours is then not enforced", async () => {
    const p = project(WEBDAV_ONLY);
    p.gateway.configure({ globalPolicy: true });
    expect(await p.setup()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('global policy') });
  });
});

describe('--recreate', () => {
  test.each([
    ['the image does not build', 'docker build', ['--mcp']],
    ['the image does not exist', 'docker pull', ['--image', 'agent:2']],
    ['the gateway refuses the policy', 'policy set', ['--allow-host', 'api.example.com']],
    ['the log cannot be saved', 'openshell logs', []],
  ])('deletes nothing if %s', async (_, call, flags) => {
    const p = await applied(WEBDAV_ONLY);
    const before = p.sandbox();
    p.gateway.failOnce(call);
    expect((await p.setup(['--recreate', ...flags])).exitCode).not.toBe(0);
    expect(p.sandbox()).toEqual(before);
  });

  test("saves the sandbox's log first, and each apply is in the audit log", async () => {
    const p = await applied(WEBDAV_ONLY, '--safety-level', 'READ_ONLY');
    const request =
      'HTTP:GET [INFO] ALLOWED GET http://api.example.com:443/a [policy:b2c_instance engine:l7]';
    p.gateway.log(NAME, [`[1793005201.745] [sandbox] [OCSF ] [ocsf] ${request}`]);
    await p.succeed('--recreate');
    const entries = (await p.b2c(['audit', 'list', '--name', NAME, '--json'])).stdout
      .split('\n')
      .map(JSON.parse);
    expect(entries.map(({ source }) => source)).toEqual(['setup', 'openshell', 'setup']);
    expect(JSON.parse(entries[2].params_json)).toMatchObject({
      user: entries[2].actor,
      level: 'READ_ONLY',
      policy_sha256: expect.stringMatching(/^[0-9a-f]{64}$/),
    });
  });
});
