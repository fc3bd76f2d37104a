import { existsSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { describe, expect, test } from 'vitest';
import { DW_JSON, writeFiles } from '../support/cli.js';
import { NAME, WEBDAV_ONLY, filesIn, project } from './project.js';

const dry = async (p, ...args) => JSON.parse((await p.succeed('--dry-run', '--json', ...args)).stdout);

describe('a dry run', () => {
  test('writes the folder and prints the commands, with neither Docker nor OpenShell', async () => {
    const p = project();
    const { exitCode, stdout } = await p.setup(['--dry-run', '--safety-level', 'READ_ONLY'], {
      env: { PATH: '' },
    });
    expect(exitCode).toBe(0);
    expect(Object.keys(filesIn(p.folder))).toEqual([
      ...['.dockerignore', 'Dockerfile', 'instance.json', 'policy.yaml', 'profiles/b2c-client-secret.yaml'],
      ...[
        'profiles/b2c-mrt-api-key.yaml',
        'profiles/b2c-webdav-access-key.yaml',
        'safety.json',
        'sandbox.json',
        'setup.sh',
      ],
    ]);
    expect(statSync(join(p.folder, 'setup.sh')).mode & 0o100).toBeTruthy();
    expect(stdout).toMatch(/Safety level +READ_ONLY/);
    expect(stdout).toContain('What it could do');
    expect(stdout).toMatch(/openshell sandbox create --name b2c-abcd-001 [^]* --no-auto-providers --detach/);
    expect(existsSync(p.state)).toBe(false);
  });

  test('describes the sandbox as JSON', async () => {
    const p = project();
    expect(await dry(p, '--allow-host', 'https://api.example.com:8443/v1')).toEqual({
      name: NAME,
      directory: p.folder,
      safetyLevel: 'NONE',
      image: expect.stringMatching(/^b2c-openshell:[0-9a-f]{12}$/),
      env: expect.objectContaining({
        SFCC_SERVER: DW_JSON.hostname,
        SFCC_SAFETY_LEVEL: 'NONE',
        SFCC_SAFETY_CONFIG: '/sandbox/.b2c/safety.json',
        SFCC_DISABLE_TELEMETRY: 'true',
        B2C_SKIP_NEW_VERSION_CHECK: 'true',
      }),
      credentials: ['SFCC_CLIENT_SECRET', 'SFCC_PASSWORD', 'MRT_API_KEY'],
      hosts: expect.arrayContaining([DW_JSON.hostname, 'api.example.com:8443']),
      commands: expect.arrayContaining([expect.arrayContaining(['docker', 'build'])]),
      warnings: expect.any(Array),
    });
  });

  test('gives the same bytes for another user, folder and secret', async () => {
    const [one, other] = [project(), project({ ...DW_JSON, 'client-secret': 'a+b%20c' })];
    await dry(one);
    await other.setup(['--dry-run', '--project-directory', other.project], {
      cwd: other.home,
      env: { USER: 'ada' },
    });
    expect(filesIn(other.folder)).toEqual(filesIn(one.folder));
  });

  test('sends the client secret in a form that OpenShell encodes, so + and % survive', async () => {
    const p = project({ ...DW_JSON, 'client-secret': 'a+b%20c' });
    expect((await dry(p)).env.SFCC_CLIENT_AUTH_METHOD).toBe('body');
    const endpoints = Object.values(parse(p.read('policy.yaml')).network_policies).flatMap(
      (rule) => rule.endpoints,
    );
    const bound = endpoints.filter(
      (endpoint) => endpoint.credential_binding?.provider === `${NAME}-client-secret`,
    );
    expect(bound).toMatchObject([
      { path: '/dwsso/oauth2/access_token', request_body_credential_rewrite: true },
    ]);
  });

  test('leaves a sound folder when several run at once', async () => {
    const p = project();
    const levels = ['READ_ONLY', 'NO_UPDATE', 'NO_DELETE', 'NONE'];
    await Promise.all(levels.map((level) => dry(p, '--safety-level', level)));
    const files = filesIn(p.folder);
    expect((await dry(p)).warnings.join()).not.toContain('edited');
    expect(filesIn(p.folder)).toEqual(files);
  });
});

describe('the image', () => {
  test('has a tag that follows its content, and nothing else', async () => {
    const p = project();
    const plain = (await dry(p)).image;
    expect((await dry(p, '--safety-level', 'READ_ONLY')).image).toBe(plain);
    expect((await dry(p, '--mcp', '--cli-version', '2.0.1')).image).not.toBe(plain);
    expect(p.read('Dockerfile')).toContain('@salesforce/b2c-cli@2.0.1 @salesforce/b2c-dx-mcp');
    expect((await dry(p, '--no-mcp', '--cli-version', 'latest')).image).toBe(plain);
  });

  test('is not built with --image', async () => {
    const p = project();
    await dry(p);
    const { image, commands } = await dry(p, '--image', 'registry.example.com/agent:1');
    expect(image).toBe('registry.example.com/agent:1');
    expect(commands.map(([program]) => program)).not.toContain('docker');
    expect(existsSync(join(p.folder, 'Dockerfile'))).toBe(false);
    expect((await dry(p)).image).toBe(image);
    expect((await dry(p, '--no-image')).image).toMatch(/^b2c-openshell:/);
  });
});

describe('options', () => {
  test('are remembered, and can be taken back', async () => {
    const p = project();
    await dry(
      p,
      '--safety-level',
      'READ_ONLY',
      '--allow-host',
      'a.example.com',
      '--gateway',
      'team',
      '--ocsf',
    );
    const kept = await dry(p, '--allow-host', 'b.example.com');
    expect(kept.safetyLevel).toBe('READ_ONLY');
    expect(kept.hosts).toEqual(expect.arrayContaining(['a.example.com', 'b.example.com']));
    expect(kept.commands.at(-1).slice(0, 4)).toEqual(['openshell', '--gateway', 'team', 'settings']);
    await dry(p, '--safety-level', 'NONE', '--remove-host', 'a.example.com', '--no-gateway', '--no-ocsf');
    expect(JSON.parse(p.read('sandbox.json')).options).toEqual({
      safetyLevel: 'NONE',
      allowHosts: ['b.example.com'],
    });
  });

  test('outlive the folder once they were applied', async () => {
    const p = project(WEBDAV_ONLY);
    await p.succeed('--safety-level', 'READ_ONLY');
    rmSync(p.folder, { recursive: true });
    expect((await dry(p)).safetyLevel).toBe('READ_ONLY');
  });

  test.each([
    [{ safetyLevel: 'READONLY' }, 'options.safetyLevel'],
    [{ cliVersion: '2.0.0 && curl example.com' }, 'options.cliVersion'],
    [{ image: '--privileged' }, 'options.image'],
    [{ gateway: '$(id)' }, 'options.gateway'],
    [{ allowHosts: 'example.com' }, 'options.allowHosts'],
    [{ mcp: 'yes' }, 'options.mcp'],
  ])('in sandbox.json are checked: %j', async (options, key) => {
    const p = project();
    writeFiles(p.folder, { 'sandbox.json': { version: 1, options, policy: { level: 'NONE', sha256: [] } } });
    expect(await p.refuse(2, '--dry-run')).toContain(`sandbox.json: ${key}`);
  });

  test('are not written through a link', async () => {
    const p = project();
    mkdirSync(join(p.home, 'elsewhere'));
    symlinkSync(join(p.home, 'elsewhere'), join(p.project, '.openshell'));
    expect(await p.refuse(2, '--dry-run')).toContain('symbolic link');
    expect(readdirSync(join(p.home, 'elsewhere'))).toEqual([]);
  });
});

describe('logins', () => {
  test('that are missing are named, and get no profile', async () => {
    const p = project();
    await dry(p);
    p.configure({ 'client-id': undefined, 'client-secret': undefined, 'mrt-api-key': undefined });
    const { warnings, credentials } = await dry(p);
    expect(credentials).toEqual(['SFCC_PASSWORD']);
    expect(warnings.join()).toMatch(/No API client.*No Managed Runtime key/);
    expect(readdirSync(join(p.folder, 'profiles'))).toEqual(['b2c-webdav-access-key.yaml']);
  });

  test.each([
    ['Browser login', { 'client-id': 'abc' }],
    ['JWT login', { 'client-id': 'abc', 'jwt-cert-path': 'cert.pem', 'jwt-key-path': 'key.pem' }],
    ['mTLS', { certificate: 'client.p12' }],
    ['SLAS private client', { 'slas-client-id': 'abc', 'slas-client-secret': 'slas-s3cr3t' }],
  ])('that cannot work are a warning, and an error if no other is left: %s', async (login, keys) => {
    expect((await dry(project({ ...WEBDAV_ONLY, ...keys }))).warnings.join()).toContain(login);
    const alone = project({ hostname: DW_JSON.hostname, ...keys });
    expect(await alone.refuse(2, '--dry-run')).toContain(login);
    expect(existsSync(alone.folder)).toBe(false);
  });
});
